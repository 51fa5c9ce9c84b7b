// What the colour of gas can show: the named values of `GasQuantity`, and after them every other field of the
// table that is one real number.
#pragma once

#include <algorithm>
#include <array>

#include "sim/particles/field_table.hpp"
#include "sim/scene/picture_settings.hpp"

namespace starling::sim::detail {

struct QuantityChoice {
  std::array<char, 32> spelling;  ///< In scenes, with hyphens.
  std::string_view name;

  static constexpr QuantityChoice of(std::string_view name) {
    QuantityChoice choice{{}, name};
    for (std::size_t i = 0; i < name.size(); ++i) choice.spelling[i] = name[i] == '_' ? '-' : name[i];
    return choice;
  }
};

/// The mass is the weight of every mean, and so is no quantity itself.
constexpr bool can_colour_gas(const Field& field) {
  return field.is_shown() && field.columns == 1 && !is_integer(field.element) && field.name != "mass" &&
         includes(field.carriers, ParticleType::gas);
}

inline constexpr std::size_t colouring_fields = std::count_if(fields.begin(), fields.end(), can_colour_gas);

inline constexpr std::array gas_quantities = [] {
  constexpr std::array<std::string_view, 6> named{"column",   "density", "temperature",
                                                  "pressure", "speed",   "smoothing_length"};
  std::array<QuantityChoice, 3 + colouring_fields> all;  // three of the named ones are no fields
  std::size_t size = 0;
  for (const std::string_view name : named) all[size++] = QuantityChoice::of(name);
  for (const Field& field : fields) {
    if (can_colour_gas(field) && std::find(named.begin(), named.end(), field.name) == named.end())
      all[size++] = QuantityChoice::of(field.name);
  }
  return all;
}();

inline constexpr std::array gas_quantity_names = [] {
  std::array<std::string_view, gas_quantities.size()> names{};
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = gas_quantities[i].spelling.data();
  return names;
}();

/// Null for the column, the temperature and the speed.
inline const Field* field_shown_by(GasQuantity quantity) {
  return find_field(gas_quantities.at(static_cast<std::size_t>(quantity)).name);
}

}  // namespace starling::sim::detail
