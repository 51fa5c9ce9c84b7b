// The particle-to-particle (P2P) interaction: the gravity of one point mass, with G = 1.
#pragma once

#include "sim/particles/particle_arrays.hpp"
#include "sim/settings.hpp"

namespace starling::sim::detail {

/// The spline's support over the Plummer length that gives the same central potential.
inline constexpr double support_per_softening = 2.8;

/// The radius beyond which each type of particle is Newtonian.
template <class T>
struct Supports {
  /// With one for `removed_type`. It has no mass, so any value is right; the gas's spoils the fewest nodes.
  static constexpr std::size_t types = particle_types + 1;

  T of_type[types];
  T inverse_of_type[types];

  static Supports from(const GravitySettings& settings) {
    Supports supports{};
    for (std::size_t type = 0; type < types; ++type) {
      supports.of_type[type] =
          static_cast<T>(support_per_softening * settings.softening[type % particle_types]);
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
STARLING_INLINE void add_newtonian(GravityField<Real>& field, const Vector<Real>& to_source, Real r2,
                                   Real mass) {
  const Real inverse_r = inverse_sqrt(r2);
  const Real psi = mass * inverse_r;
  field.potential -= psi;
  field.acceleration += psi * (inverse_r * inverse_r) * to_source;
}

/// The field of a unit mass: the potential is -psi, and the acceleration is force_factor times the
/// separation.
template <class Real>
struct PointField {
  Real psi;
  Real force_factor;
};

/// The spline's field over Newton's from r = h / 2 on, where w is 1 - r / h, or zero beyond h.
template <class Real>
STARLING_INLINE PointField<Real> shell_factors(Real w) {
  using S = Scalar<Real>;
  const Real w4 = (w * w) * (w * w);
  return {1 - w4 * w * (S(3.2) - S(32.0 / 15) * w), 1 - w4 * (16 + w * (S(32.0 / 3) * w - S(25.6)))};
}

/// For a pair that is at least half its support apart.
template <class Real>
STARLING_INLINE void add_outside_core(GravityField<Real>& field, const Vector<Real>& to_source, Real mass,
                                      Real inverse_h) {
  const Real r2 = dot(to_source, to_source);
  const Real inverse_r = inverse_sqrt(r2);
  const PointField<Real> factors = shell_factors(short_of_one(r2 * inverse_r, inverse_h));
  const Real psi = mass * inverse_r;
  field.potential -= psi * factors.psi;
  field.acceleration += psi * (inverse_r * inverse_r) * factors.force_factor * to_source;
}

/// The mass is spread as a cubic spline of radius h (Springel 2005, MNRAS 364, 1105, eq. 4); the polynomials
/// are that density's enclosed mass and potential. With h = 0, coincident particles give a field that is not
/// finite.
template <class Real>
STARLING_INLINE PointField<Real> softened_point(Real r2, Real inverse_h) {
  using S = Scalar<Real>;
  constexpr S tiny = std::is_same_v<S, double> ? 1e-300 : 1e-37;
  const Real inverse_r = inverse_sqrt(maximum(r2, splat<Real>(tiny)));
  const Real w = short_of_one(r2 * inverse_r, inverse_h);  // zero for an infinite r2 too
  const PointField<Real> shell = shell_factors(w);
  const Real u = 1 - w;
  const Real u2 = u * u;

  const auto is_core = w > S(0.5);
  const Real unit = select(is_core, inverse_h, inverse_r);
  const Real psi = select(is_core, S(2.8) - u2 * (S(16.0 / 3) + u2 * (S(6.4) * u - S(9.6))), shell.psi);
  const Real force_factor = select(is_core, S(32.0 / 3) + u2 * (32 * u - S(38.4)), shell.force_factor);
  return {unit * psi, unit * unit * unit * force_factor};
}

template <class Real>
STARLING_INLINE void add_softened(GravityField<Real>& field, const Vector<Real>& to_source, Real r2,
                                  Real mass, Real inverse_h) {
  const PointField<Real> point = softened_point(r2, inverse_h);
  field.potential -= mass * point.psi;
  field.acceleration += mass * point.force_factor * to_source;
}

struct ExactPoint {
  Vector3d position;
  float mass;
  float inverse_support;
};

/// The same field, from the difference of the positions in double precision, and in an order of factors that
/// cannot overflow before the result does.
STARLING_INLINE void add_close_pair(GravityField<float>& field, const ExactPoint& target,
                                    const ExactPoint& source) {
  const float mass = source.mass;
  if (mass == 0) return;
  const Vector3f to_source = vector_cast<float>(source.position - target.position);
  const float inverse_h = minimum(target.inverse_support, source.inverse_support);
  const float inverse_r = inverse_sqrt(dot(to_source, to_source));
  const float inverse_unit = minimum(inverse_r, inverse_h);
  const Vector3f scaled = inverse_unit * to_source;
  const PointField<float> point =
      inverse_h < inverse_r ? softened_point(dot(scaled, scaled), 1.0F) : PointField<float>{1, 1};
  field.potential -= mass * inverse_unit * point.psi;
  field.acceleration += mass * inverse_unit * inverse_unit * point.force_factor * scaled;
}

}  // namespace starling::sim::detail
