// The potential of the distant periodic images, less that of the mean density. It takes the place of an Ewald
// sum; the tree walk covers the nearby images. Inside the box it is smooth in both the source's and the
// target's position, so a short Chebyshev series in each represents it.
#pragma once

#include <vector>

#include "primitives/core/count.hpp"
#include "sim/particles/periodic_box.hpp"

namespace starling::sim::detail {

/// Chebyshev terms per axis. The nearest of the distant images is a box length away, so each further term
/// cuts the error by a factor of about four.
inline constexpr Index far_image_order = 12;
inline constexpr Index far_image_terms = far_image_order * far_image_order * far_image_order;

/// The kernel is even on each axis, so a target's term couples only to the source's terms that have the same
/// parity on all three axes. Those are its partners.
inline constexpr Index far_image_partners = far_image_terms / 8;

struct FarImageTerm {
  Index x, y, z;

  STARLING_INLINE static FarImageTerm at(Index index, Index order = far_image_order) {
    return {index / (order * order), index / order % order, index % order};
  }
  [[nodiscard]] STARLING_INLINE Index index() const {
    return (x * far_image_order + y) * far_image_order + z;
  }

  [[nodiscard]] STARLING_INLINE FarImageTerm partner(Index number) const {
    const FarImageTerm half = at(number, far_image_order / 2);
    return {2 * half.x + x % 2, 2 * half.y + y % 2, 2 * half.z + z % 2};
  }
};

/// The matrix, indexed [partner][term], from the Chebyshev moments of the masses to the Chebyshev
/// coefficients of psi = sum m / r. It leaves out the images that lie within the longest period of the box.
std::vector<double> far_image_kernel(const PeriodicBox& box);

}  // namespace starling::sim::detail
