#include "sim/scene/common_physics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "sim/scene/file_scene.hpp"

namespace starling::sim::detail {
namespace {

/// Codes differ by a few digits on G, the parsec and the solar mass.
bool agree(double a, double b) { return std::abs(a - b) <= 1e-3 * b; }

bool agree(const Units& a, const Units& b) {
  return agree(a.length, b.length) && agree(a.mass, b.mass) && agree(a.velocity, b.velocity);
}

std::optional<Units> units_of_files(const std::vector<Component>& components) {
  const Component* first = nullptr;
  for (const Component& component : components) {
    if (!component.content.units) {
      continue;
    }
    first = first != nullptr ? first : &component;
    if (!agree(*component.content.units, *first->content.units)) {
      component.refuse(
          "input.file",
          fmt::format("has other units ({}) than {} ({}), and Starling converts nothing",
                      component.content.units->describe(), first->label(), first->content.units->describe()));
    }
  }
  return first != nullptr ? first->content.units : std::nullopt;
}

/// The one value of `key` among the files for which `value_of` gives any.
template <class ValueOf>
std::optional<double> value_of_files(const std::vector<Component>& components, const char* key,
                                     const ValueOf& value_of) {
  std::optional<double> common;
  for (const Component& component : components) {
    const std::optional<double> value = value_of(component);
    if (value && common && !agree(*value, *common)) {
      component.refuse(
          "input.file",
          fmt::format("has {} = {:g}, but an earlier file has {:g}; choose one with --set {}=VALUE", key,
                      *value, *common, key));
    }
    common = common ? common : value;
  }
  return common;
}

/// Checked as if the user had written it.
std::optional<Settings> settings_stating(const char* key, const Component& component) {
  if (!component.content.keys.contains(key)) {
    return std::nullopt;
  }
  Recipe recipe;
  assign(stated_by_file(component, {}, key), recipe);
  return recipe.settings;
}

std::optional<double> constant_of_file(const Component& component) {
  if (const auto settings = settings_stating("units.G", component)) {
    return settings->gravity.constant;
  }
  const std::optional<Units>& units = component.content.units;
  return units ? std::optional(units->gravitational_constant()) : component.content.customary_constant;
}

/// Why a component has the scene's G, or nothing if that goes without saying.
std::string_view reason_for_constant(const Component& component, double constant, bool is_from_files) {
  if (component.model != nullptr) {
    return component.model->is_galactic || constant == 1
               ? ""
               : "the model's mass and radius are in the units of the other components, so";
  }
  if (component.content.keys.contains("units.G")) {
    return "";
  }
  if (component.content.units) {
    return "the file's units give";
  }
  if (component.content.customary_constant) {
    return "the file states no units: assumed its format's usual";
  }
  return is_from_files ? "the file states no units: assumed those of the other files, so"
                       : "the file states no units: assumed kpc, 1e10 Msun and km/s, so";
}

void require_galactic_where_needed(const std::vector<Component>& components, double constant) {
  for (const Component& component : components) {
    if (component.model != nullptr && component.model->is_galactic &&
        !agree(constant, Units{}.gravitational_constant())) {
      component.refuse(
          "generate.model",
          fmt::format(
              "is in kpc, 1e10 Msun and km/s, but the scene has G = {0:g}; give the galaxy's masses and "
              "lengths in the scene's units, and set units.G = {0:g}",
              constant));
    }
  }
}

double constant_of_components(const std::vector<Component>& components, Scene& scene) {
  const std::optional<double> of_files = value_of_files(components, "units.G", constant_of_file);
  const bool all_suit_any_units = std::ranges::all_of(components, [](const Component& component) {
    return component.model != nullptr && !component.model->is_galactic;
  });
  const double galactic = Units{}.gravitational_constant();
  const double constant = of_files.value_or(all_suit_any_units ? 1 : galactic);

  require_galactic_where_needed(components, constant);
  for (const Component& component : components) {
    if (const std::string_view reason = reason_for_constant(component, constant, of_files.has_value());
        !reason.empty()) {
      scene.notes.push_back(
          component.note(fmt::format("{} G = {:g}; change it with --set units.G=VALUE", reason, constant)));
    }
  }
  return constant;
}

}  // namespace

double decide_units(const std::vector<Component>& components, const std::vector<Assignment>& users,
                    Scene& scene) {
  const auto gives = [&](const char* key) { return find_assignment(users, key) != nullptr; };
  std::optional<Units> units = units_of_files(components);
  Recipe recipe;
  recipe.units = units.value_or(Units{});
  assign(users, recipe);
  const bool gives_units = gives("units.length") || gives("units.mass") || gives("units.velocity");
  if (gives_units) units = recipe.units;

  double constant = recipe.settings.gravity.constant;
  if (!gives("units.G") && gives_units) {
    constant = recipe.units.gravitational_constant();
    require_galactic_where_needed(components, constant);
    scene.notes.push_back(fmt::format("the units {} give G = {:g}", recipe.units.describe(), constant));
  } else if (!gives("units.G")) {
    constant = constant_of_components(components, scene);
  }
  scene.units = units.value_or(Units::with_gravitational_constant(constant));
  return constant;
}

std::vector<Assignment> stated_gamma(const std::vector<Component>& components,
                                     const std::vector<Assignment>& users) {
  if (find_assignment(users, "gas.gamma") != nullptr) {
    return {};
  }
  const auto gamma = value_of_files(components, "gas.gamma", [](const Component& component) {
    const auto settings = settings_stating("gas.gamma", component);
    const bool has_gas = !component.content.particles.internal_energy.empty();
    return settings && has_gas ? std::optional(settings->gas.gamma) : std::nullopt;
  });
  if (!gamma) {
    return {};
  }
  return {{.key = "gas.gamma", .value = std::vector{*gamma}, .origin = "the files"}};
}

PerType<double> common_softening(const std::vector<Component>& components,
                                 const std::vector<Assignment>& users, Scene& scene) {
  PerType<std::vector<double>> wanted;
  for (const Component& component : components) {
    const PerType<std::uint64_t> counts = count_by_type(component.content.particles);
    for (std::size_t type = 0; type < particle_types; ++type) {
      if (counts[type] > 0) {
        wanted[type].push_back(component.softening[type]);
      }
    }
  }

  PerType<double> softening = components.front().softening;
  for (std::size_t type = 0; type < particle_types; ++type) {
    if (wanted[type].empty()) {
      continue;
    }
    const auto [smallest, largest] = std::ranges::minmax(wanted[type]);
    softening[type] = smallest;
    const std::string key = fmt::format("gravity.softening.{}", type_names[type]);
    if (smallest < largest && find_assignment(users, key) == nullptr &&
        find_assignment(users, "gravity.softening") == nullptr) {
      scene.notes.push_back(
          fmt::format("the components' {} particles would have softenings from {:.3g} to {:.3g}, and share "
                      "the smallest; change it with --set {}=VALUE",
                      type_names[type], smallest, largest, key));
    }
  }
  return softening;
}

}  // namespace starling::sim::detail
