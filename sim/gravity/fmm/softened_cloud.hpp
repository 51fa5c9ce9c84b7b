// Softened M2P: the field of a node that is small beside the softening length, expanded up to its quadrupole.
// Without it, all the particles within one softening length of each other would need P2P.
#pragma once

#include "sim/gravity/fmm/expansion.hpp"
#include "sim/gravity/pairs/pair_force.hpp"

namespace starling::sim::detail {

struct SoftenedCloud {
  float mass;
  Vector3f second_moments[3];  ///< The rows of sum m y y, with y in units of the radius.
  float radius;

  /// A softened potential is not harmonic, so it depends on the trace of the second moments too. The
  /// multipole lacks the trace, and `zz_moment` restores it.
  STARLING_INLINE static SoftenedCloud of(const Multipole<float>& multipole, float zz_moment, float radius) {
    const float xx = 2 * (multipole[fixed<harmonic_index({2, 0, 0})>] + zz_moment);
    const float yy = 2 * (multipole[fixed<harmonic_index({0, 2, 0})>] + zz_moment);
    const float xy = multipole[fixed<harmonic_index({1, 1, 0})>];
    const float xz = multipole[fixed<harmonic_index({1, 0, 1})>];
    const float yz = multipole[fixed<harmonic_index({0, 1, 1})>];
    return {multipole[0], {{xx, xy, xz}, {xy, yy, yz}, {xz, yz, 2 * zz_moment}}, radius};
  }

  /// Adds psi = mass g + (1/2) sum over i, j of Q_ij d_i d_j g, and its gradient. Here g is the psi of
  /// `softened_point`, and Q is the second moments times radius².
  template <class Real>
  STARLING_INLINE void add_to(GravityField<Real>& field, const Vector<Real>& to_source,
                              Real inverse_h) const {
    const Real r2 = dot(to_source, to_source);
    const auto [psi, force_factor] = softened_point(r2, inverse_h);
    const Real inverse_r = select(r2 > 0, inverse_sqrt(r2), Real{});
    const Vector<Real> direction = inverse_r * to_source;
    const Real u = r2 * inverse_r * inverse_h;
    const Real w = quotient(inverse_r, inverse_h);  // 1 / u
    const Real w4 = (w * w) * (w * w);

    // u D² g and u³ D³ g for h = 1, where u = r / h and D = d / (u du).
    const Real second = select(u < 0.5F, u * (76.8F - 96.0F * u),
                               select(u < 1.0F, 48.0F + u * (32.0F * u - 76.8F) - 0.2F * w4, 3.0F * w4));
    const Real third =
        select(u < 0.5F, -96.0F * u * u, select(u < 1.0F, 32.0F * u * u - 48.0F + w4, -15.0F * w4));

    const Vector<Real> turned{dot(splat<Real>(second_moments[0]), direction),
                              dot(splat<Real>(second_moments[1]), direction),
                              dot(splat<Real>(second_moments[2]), direction)};
    const Real along = dot(turned, direction);
    const float trace = second_moments[0].x + second_moments[1].y + second_moments[2].z;
    const Real size = radius * inverse_h;
    const Real weight = 0.5F * size * size * inverse_h;
    field.potential -=
        mass * psi + weight * second * u * along - 0.5F * trace * radius * (radius * force_factor);
    field.acceleration +=
        mass * force_factor * to_source -
        weight * inverse_h * ((trace * second + third * along) * direction + 2.0F * second * turned);
  }
};

}  // namespace starling::sim::detail
