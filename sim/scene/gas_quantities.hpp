// What colours can show: the named values of `GasQuantity`, and after them every other field of the table
// that is one number.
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

constexpr bool can_colour(const Field& field) { return field.is_shown() && field.columns == 1; }

inline constexpr std::size_t colouring_fields = std::count_if(fields.begin(), fields.end(), can_colour);

inline constexpr std::array gas_quantities = [] {
  // Files store a place in this order.
  constexpr std::array<std::string_view, 9> first{"column",          "density",     "temperature",
                                                  "pressure",        "speed",       "smoothing_length",
                                                  "internal_energy", "sound_speed", "viscosity_alpha"};
  std::array<QuantityChoice, 2 + colouring_fields> all;  // two of the first are no fields
  std::size_t size = 0;
  for (const std::string_view name : first) all[size++] = QuantityChoice::of(name);
  for (const Field& field : fields) {
    if (can_colour(field) && std::find(first.begin(), first.end(), field.name) == first.end())
      all[size++] = QuantityChoice::of(field.name);
  }
  return all;
}();

inline constexpr std::array gas_quantity_names = [] {
  std::array<std::string_view, gas_quantities.size()> names{};
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = gas_quantities[i].spelling.data();
  return names;
}();

inline GasQuantity quantity_named(std::string_view name) {
  return static_cast<GasQuantity>(std::ranges::find(gas_quantities, name, &QuantityChoice::name) -
                                  gas_quantities.begin());
}

/// Null for the column and the speed.
inline const Field* field_shown_by(GasQuantity quantity) {
  return find_field(gas_quantities.at(static_cast<std::size_t>(quantity)).name);
}

/// Such as the component: its values are labels, which have no mean.
inline bool is_a_label(GasQuantity quantity) {
  const Field* field = field_shown_by(quantity);
  return field != nullptr && is_integer(field->element) && field->bytes() <= 2;
}

inline TypeMask types_that_have(GasQuantity quantity) {
  const Field* field = field_shown_by(quantity);
  return field != nullptr ? field->carriers : quantity == GasQuantity::speed ? all_types : only_gas;
}

inline constexpr TypeMask only_halo = 1U << static_cast<unsigned>(ParticleType::halo);

inline TypeMask types_named_by(Coloured coloured) {
  if (coloured == Coloured::automatic || coloured == Coloured::all) return all_types;
  if (coloured == Coloured::stars) return static_cast<TypeMask>(all_types & ~(only_gas | only_halo));
  return static_cast<TypeMask>(1U << (static_cast<unsigned>(coloured) - 1));
}

}  // namespace starling::sim::detail
