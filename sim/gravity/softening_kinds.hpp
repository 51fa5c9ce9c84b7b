// Groups the particle types by their softening, so that the tree can keep the groups apart. One widely
// softened particle in a node would otherwise force its neighbours to sum all that node's particles pair by
// pair.
#pragma once

#include <algorithm>
#include <cstdint>

#include "sim/gravity/pairs/pair_force.hpp"
#include "sim/particles/types.hpp"

namespace starling::sim::detail {

struct SofteningKinds {
  std::uint8_t of_type[Supports<double>::types] = {};
  double apart_below = 0;  ///< A cell size: the widest support, or zero if there is only one kind.

  static SofteningKinds of(const GravitySettings& gravity, const TypeSet& is_present) {
    const auto supports = Supports<double>::from(gravity);
    SofteningKinds kinds;
    double narrowest = infinity;
    for (std::size_t type = 0; type < particle_types; ++type) {
      kinds.of_type[type] = static_cast<std::uint8_t>(
          std::ranges::find(supports.of_type, supports.of_type[type]) - supports.of_type);
      if (!is_present[type]) continue;
      narrowest = minimum(narrowest, supports.of_type[type]);
      kinds.apart_below = maximum(kinds.apart_below, supports.of_type[type]);
    }
    return gravity.is_mutual() && narrowest < kinds.apart_below ? kinds : SofteningKinds{};
  }
};

}  // namespace starling::sim::detail
