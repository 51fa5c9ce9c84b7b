#include "sim/scene/components/common_physics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "sim/particles/slices.hpp"
#include "sim/scene/components/file_scene.hpp"

namespace starling::sim::detail {

std::optional<double> value_of_files(const std::vector<Component>& components, const char* key,
                                     const std::function<std::optional<double>(const Component&)>& value_of) {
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

std::optional<Settings> settings_stating(const char* key, const Component& component) {
  if (!component.content.keys.contains(key)) {
    return std::nullopt;
  }
  SceneConfig config;
  assign(stated_by_file(component, {}, key), config);
  return config.settings;
}

std::vector<Assignment> stated_gamma(const std::vector<Component>& components,
                                     const std::vector<Assignment>& users) {
  if (find_assignment(users, "gas.gamma") != nullptr) {
    return {};
  }
  const auto gamma = value_of_files(components, "gas.gamma", [](const Component& component) {
    const auto settings = settings_stating("gas.gamma", component);
    const bool has_gas = has_energies(component.content.particles);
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
    const TypeSet present = component.types();
    for (std::size_t type = 0; type < particle_types; ++type) {
      if (present[type]) {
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
    if (smallest < 0.99 * largest && find_assignment(users, key) == nullptr &&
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
