// A component whose particles come from a file: what is refused, what is assumed, and what the file decides.
// Notes leave out what the user's own assignments make moot.
#pragma once

#include <vector>

#include "sim/scene/components/component.hpp"
#include "sim/scene/scene.hpp"

namespace starling::sim::detail {

/// Gives the component its content, and the scene its sources and what keeps it from running.
void read_component(Component& component, const std::vector<Assignment>& users, Scene& scene);

/// The file's settings whose keys start with `prefix`, but for those that the user replaces.
std::vector<Assignment> stated_by_file(const Component& component, const std::vector<Assignment>& users,
                                       std::string_view prefix = {});

/// Gives the component the file's softening, or one that suits its particles.
void decide_file_softening(Component& component, const std::vector<Assignment>& users, bool are_points,
                           Scene& scene);

}  // namespace starling::sim::detail
