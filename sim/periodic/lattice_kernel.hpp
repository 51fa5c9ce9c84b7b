// The potential of all but the nearby images of a periodic box, less that of the mean density. Inside the box
// it is smooth in both the source's and the target's position, so a short Chebyshev series in each holds it.
#pragma once

#include <vector>

#include "primitives/core/count.hpp"
#include "sim/particles/periodic_box.hpp"

namespace starling::sim::detail {

/// Per axis. The nearest image left out is a box away, so each term gains a factor of about four.
inline constexpr Index lattice_order = 12;
inline constexpr Index lattice_terms = lattice_order * lattice_order * lattice_order;

/// The kernel is even on each axis, so a term meets only those of its own parity on all three.
inline constexpr Index lattice_partners = lattice_terms / 8;

struct LatticeTerm {
  Index x, y, z;

  STARLING_INLINE static LatticeTerm at(Index index, Index order = lattice_order) {
    return {index / (order * order), index / order % order, index % order};
  }
  [[nodiscard]] STARLING_INLINE Index index() const { return (x * lattice_order + y) * lattice_order + z; }

  [[nodiscard]] STARLING_INLINE LatticeTerm partner(Index number) const {
    const LatticeTerm half = at(number, lattice_order / 2);
    return {2 * half.x + x % 2, 2 * half.y + y % 2, 2 * half.z + z % 2};
  }
};

/// [partner][term]: what each moment of the masses adds to each coefficient of sum m / r. The images within
/// the longest period are left out.
std::vector<double> lattice_kernel(const PeriodicBox& box);

}  // namespace starling::sim::detail
