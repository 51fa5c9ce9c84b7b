// Colliding planets for the tests of the solver.
#pragma once

#include <fmt/format.h>

#include "sim/scene/scene.hpp"

namespace starling::tests {

/// The Moon's impact at the moment of contact, unsettled.
inline sim::Scene touching_planets(std::size_t count, std::vector<std::string> keys = {}) {
  keys.insert(keys.begin(), {fmt::format("generate.count={}", count), "component.target.settle=0",
                             "component.impactor.settle=0", "component.impactor.mass=0.6 Mearth",
                             "component.impactor.impact.time=0", "component.impactor.impact.angle=20"});
  return sim::load_scene("moon-impact", keys);
}

}  // namespace starling::tests
