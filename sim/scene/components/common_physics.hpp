// What the components of a scene must share beside units: the adiabatic index, and a softening for each type.
#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include "sim/scene/components/component.hpp"
#include "sim/scene/scene.hpp"

namespace starling::sim::detail {

/// Codes differ by a few digits on G, the parsec and the solar mass.
inline bool agree(double a, double b) { return std::abs(a - b) <= 1e-3 * b; }

/// The one value of `key` among the files for which `value_of` gives any. Throws if they disagree.
std::optional<double> value_of_files(const std::vector<Component>& components, const char* key,
                                     const std::function<std::optional<double>(const Component&)>& value_of);

/// With the value that the component's file states for `key`, checked as if the user had written it.
std::optional<Settings> settings_stating(const char* key, const Component& component);

/// The adiabatic index that the files with gas state, if any do and the user does not.
std::vector<Assignment> stated_gamma(const std::vector<Component>& components,
                                     const std::vector<Assignment>& users);

/// For each type, the smallest softening of the components that have such particles.
PerType<double> common_softening(const std::vector<Component>& components,
                                 const std::vector<Assignment>& users, Scene& scene);

}  // namespace starling::sim::detail
