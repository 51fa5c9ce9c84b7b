// Reads, checks and spells the value of one row of the table of keys.
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <stdexcept>
#include <type_traits>

#include "sim/scene/keys/parameters.hpp"
#include "sim/units/quantity.hpp"

namespace starling::sim {
namespace {

/// Calls `visit` with a reference to each number of a field, in its own type.
template <class Visit>
void for_each_number(const KeyValue& field, const Visit& visit) {
  std::visit(
      [&]<class T>(T* place) {
        if constexpr (std::is_scalar_v<T>) {
          visit(*place);
        } else if constexpr (std::is_same_v<T, Vector3d>) {
          visit(place->x);
          visit(place->y);
          visit(place->z);
        } else if constexpr (!std::is_same_v<T, std::string>) {
          for (auto& element : *place) {
            visit(element);
          }
        }
      },
      field);
}

}  // namespace

bool ValueRange::contains(double value) const {
  return std::isfinite(value) && value >= lowest && value <= highest;
}

std::string ValueRange::describe() const {
  if (lowest == std::numeric_limits<double>::min()) {
    return "above 0";
  }
  if (std::isfinite(highest)) {
    return fmt::format("from {:.10g} to {:.10g}", lowest, highest);
  }
  return std::isfinite(lowest) ? fmt::format("{:.10g} or more", lowest) : "finite";
}

bool Parameter::is_of_component() const {
  return key.starts_with("input.") || key.starts_with("generate.") || key.starts_with("place.");
}

bool Parameter::is_for_the_eye() const {
  return key.starts_with("picture.") || key.starts_with("keyframe.") || key.starts_with("about.");
}

std::optional<Measure> Parameter::measure() const {
  constexpr std::array<std::pair<std::string_view, Dimension>, 7> of_scenes{
      {{"length", dimension::length},
       {"mass", dimension::mass},
       {"time", dimension::time},
       {"velocity", dimension::velocity},
       {"velocity / length", {-1, 0, 1}},
       {"mass / length^3", dimension::density},
       {"velocity^2 / length", dimension::acceleration}}};
  for (const auto& [name, powers] : of_scenes) {
    if (name == unit) return Measure{.dimension = powers, .is_cgs = false};
  }
  const std::optional<Unit> fixed = parse_unit(unit);
  return fixed
             ? std::optional(Measure{.dimension = fixed->dimension, .is_cgs = true, .in_cgs = fixed->in_cgs})
             : std::nullopt;
}

std::string Parameter::allowed() const {
  if (!word_for_zero.empty())
    return fmt::format("{}, or {}", ValueRange{.lowest = 1, .highest = range.highest}.describe(),
                       word_for_zero);
  if (names.empty()) {
    return holds<std::string>() ? "text" : range.describe();
  }
  std::string list = spell(range.lowest);
  const auto last = static_cast<std::size_t>(range.highest);
  for (auto i = static_cast<std::size_t>(range.lowest) + 1; i <= last; ++i) {
    list += fmt::format("{}{}", i == last ? " or " : ", ", names[i]);
  }
  return list;
}

std::string Parameter::spell(double value) const {
  if (value == 0 && !word_for_zero.empty()) return std::string(word_for_zero);
  const bool is_named = !names.empty() && range.contains(value) && value == std::floor(value);
  return is_named ? std::string(names[static_cast<std::size_t>(value)]) : fmt::format("{}", value);
}

std::vector<double> Parameter::numbers(SceneConfig& config) const {
  std::vector<double> values;
  for_each_number(field(config), [&](auto number) { values.push_back(static_cast<double>(number)); });
  return values;
}

void Parameter::set(SceneConfig& config, std::size_t index, double value) const {
  if (!range.contains(value)) {
    throw std::runtime_error(fmt::format("{} must be {}, not {}", key, allowed(), value));
  }
  const KeyValue target = field(config);
  if (const auto* list = std::get_if<std::vector<double>*>(&target))
    (*list)->resize(std::max((*list)->size(), index + 1));
  std::size_t place = 0;
  for_each_number(target, [&]<class T>(T& number) {
    if (!std::is_same_v<T, double> && value != std::floor(value)) {
      throw std::runtime_error(fmt::format("{} must be a whole number, not {}", key, value));
    }
    if (place++ == index) {
      number = static_cast<T>(value);
    }
  });
}

std::vector<double> Parameter::read(const Settings& settings) const {
  SceneConfig config;
  config.settings = settings;
  return numbers(config);
}

}  // namespace starling::sim
