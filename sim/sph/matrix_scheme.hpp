// What `gas.scheme = "matrix"` changes in the force between two particles.
//
// The kernel's gradient at each is multiplied by a matrix, which makes it exact for linear fields however the
// neighbours lie (Bonet & Lok 1999, Comput. Methods Appl. Mech. Eng. 180, 97; García-Senz et al. 2012, A&A
// 538, A9). The pair's force is still antisymmetric, but not along their line, so angular momentum is not
// conserved to round-off.
//
// The viscosity sees only the part of their approach that the flow's own gradient does not explain (Frontiere
// et al. 2017, J. Comput. Phys. 332, 160; Rosswog 2020, MNRAS 498, 4230). A little of it can then always be
// on, and damp the particles' noise.
#pragma once

#include "sim/sph/viscosity_switch.hpp"

namespace starling::sim::detail {

/// It fades to the identity where the neighbours lie nearly in a plane.
STARLING_INLINE SymmetricMatrix<float> gradient_correction(const GradientSums<float>& sums) {
  using Matrix = SymmetricMatrix<float>;
  if (!(sums.trace() < -1e-20F)) return Matrix::isotropic(1);
  const Matrix moments = 3 / sums.trace() * sums.moments;
  const float determinant = moments.determinant();
  const float trust = minimum(4 * (determinant - 0.25F), 1.0F);
  if (!(trust > 0)) return Matrix::isotropic(1);
  return trust / determinant * moments.cofactors() + Matrix::isotropic(1 - trust);
}

/// The speed at which a pair at this unit separation would recede in the smooth flow, over its distance. As
/// in van Leer's limiter it is the harmonic mean of the two sides', and zero if they disagree.
template <class Real>
STARLING_INLINE Real smooth_recession(const SymmetricMatrix<Real>& own_strain,
                                      const SymmetricMatrix<float>& other_strain, const Vector<Real>& e) {
  const Vector<Real> squares = product(e, e);
  const Vector<Real> products = {2.0F * e.y * e.z, 2.0F * e.z * e.x, 2.0F * e.x * e.y};
  const Real own = own_strain.form(squares, products);
  const Real other = other_strain.form(squares, products);
  return select(own * other > 0, quotient(2.0F * own * other, own + other), Real{});
}

}  // namespace starling::sim::detail
