// Softening between gas particles that follows their smoothing lengths (Price & Monaghan 2007, MNRAS 374,
// 1347). A pair's potential is the mean of those for its two lengths. The tree has summed the pair with the
// gas's fixed softening, so the gas passes add the difference, which is zero beyond both smoothing lengths.
#pragma once

#include "sim/gravity/pairs/pair_force.hpp"

namespace starling::sim::detail {

/// h² times the derivative with h of a unit mass's softened potential, at q = r / h.
template <class Real>
STARLING_INLINE Real potential_growth(Real q) {
  const Real outer = maximum(1.0F - q, Real{});
  const Real inner = maximum(0.5F - q, Real{});
  return 3.2F * (outer * outer) * (outer * outer) * (1.0F + 4.0F * q) -
         6.4F * (inner * inner) * (inner * inner) * (1.0F + 8.0F * q);
}

/// Adds nothing at r = 0, where a particle meets itself.
template <class Real>
STARLING_INLINE void add_adaptation(GravityField<Real>& field, const Vector<Real>& to_source, Real r2,
                                    Real mass, Real own_inverse_h, Real other_inverse_h, Real inverse_least) {
  const PointField<Real> fixed = softened_point(r2, inverse_least);
  const PointField<Real> own = softened_point(r2, minimum(own_inverse_h, inverse_least));
  const PointField<Real> other = softened_point(r2, minimum(other_inverse_h, inverse_least));
  field.potential -= select(r2 > 0, mass * (0.5F * (own.psi + other.psi) - fixed.psi), Real{});
  field.acceleration +=
      select(r2 > 0, mass * (0.5F * (own.force_factor + other.force_factor) - fixed.force_factor), Real{}) *
      to_source;
}

}  // namespace starling::sim::detail
