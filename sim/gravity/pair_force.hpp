// The field of one point mass, with G = 1.
#pragma once

#include "sim/particles/particle_arrays.hpp"
#include "sim/settings.hpp"

namespace starling::sim::detail {

/// The radius beyond which each type of particle is Newtonian.
template <class T>
struct Supports {
  T of_type[particle_types];
  T inverse_of_type[particle_types];

  static Supports from(const GravitySettings& settings) {
    constexpr double per_plummer_length = 2.8;  // gives both the same central potential
    Supports supports{};
    for (std::size_t type = 0; type < particle_types; ++type) {
      supports.of_type[type] = static_cast<T>(per_plummer_length * settings.softening[type]);
      supports.inverse_of_type[type] = supports.of_type[type] > 0 ? 1 / supports.of_type[type] : infinity;
    }
    return supports;
  }

  [[nodiscard]] STARLING_INLINE T of(ParticleType type) const { return of_type[static_cast<int>(type)]; }
  [[nodiscard]] STARLING_INLINE T inverse_of(ParticleType type) const {
    return inverse_of_type[static_cast<int>(type)];
  }
};

/// An infinite `r2` adds nothing, which is how a particle skips itself.
template <class Real>
STARLING_INLINE void add_newtonian(Field<Real>& field, const Vector<Real>& to_source, Real r2, Real mass) {
  const Real inverse_r = inverse_sqrt(r2);
  const Real depth = mass * inverse_r;
  field.potential -= depth;
  field.acceleration += depth * (inverse_r * inverse_r) * to_source;
}

/// The field of a unit mass: the potential is -depth, and the acceleration is pull times the separation.
template <class Real>
struct PointField {
  Real depth;
  Real pull;
};

/// The mass is spread as a cubic spline of radius h (Springel 2005, MNRAS 364, 1105, eq. 4); the polynomials
/// are that density's enclosed mass and potential. With h = 0, coincident particles give a field that is not
/// finite.
template <class Real>
STARLING_INLINE PointField<Real> softened_point(Real r2, Real inverse_h) {
  using S = Scalar<Real>;
  const Real inverse_r = inverse_sqrt(r2);
  const Real inverse_r3 = inverse_r * inverse_r * inverse_r;
  const Real inverse_h3 = inverse_h * inverse_h * inverse_h;
  const Real u = select(r2 > 0, r2 * inverse_r, Real{}) * inverse_h;
  const Real u2 = u * u;

  const Real core_pull = inverse_h3 * (S(32.0 / 3) + u2 * (32 * u - S(38.4)));
  const Real core_depth = inverse_h * (S(2.8) - u2 * (S(16.0 / 3) + u2 * (S(6.4) * u - S(9.6))));
  const Real shell_pull =
      inverse_h3 * (S(64.0 / 3) + u * (u * (S(38.4) - S(32.0 / 3) * u) - 48)) - S(1.0 / 15) * inverse_r3;
  const Real shell_depth =
      inverse_h * (S(3.2) - u2 * (S(32.0 / 3) + u * (u * (S(9.6) - S(32.0 / 15) * u) - 16))) -
      S(1.0 / 15) * inverse_r;

  return {select(u < S(0.5), core_depth, select(u < 1, shell_depth, inverse_r)),
          select(u < S(0.5), core_pull, select(u < 1, shell_pull, inverse_r3))};
}

template <class Real>
STARLING_INLINE void add_softened(Field<Real>& field, const Vector<Real>& to_source, Real r2, Real mass,
                                  Real inverse_h) {
  const PointField<Real> point = softened_point(r2, inverse_h);
  field.potential -= mass * point.depth;
  field.acceleration += mass * point.pull * to_source;
}

}  // namespace starling::sim::detail
