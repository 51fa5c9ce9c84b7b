// P2L: adds one point mass to a leaf's local expansion. That costs as much as five to ten pairs, and serves
// all the leaf's particles. It holds inside the softening too, where the field is no longer harmonic but
//
//   psi(x) = H_0(x) + (x / radius)² H_1(x) + (x / radius)^4 H_2(x),
//
// with three harmonic series. For a radial function g about a point R away, the terms of order l in H_k are
// those of 1 / R times a number that depends only on |R| (Hobson 1931, The Theory of Spherical and
// Ellipsoidal Harmonics). The spline is a sum of powers of R, so these numbers are such sums too.
#pragma once

#include "sim/gravity/fmm/expansion.hpp"

namespace starling::sim::detail {

/// H_1 and H_2, each scaled like any local expansion.
template <class Real>
struct SoftenedLocal {
  Local<Real, expansion_order - 2> times_r2;
  Local<Real, expansion_order - 4> times_r4;
};

/// What g = R^e adds to the terms of order l in H_k, over what 1 / R adds to those in H_0, at R = 1.
constexpr double radial_weight(int e, int l, int k) {
  double weight = 1;
  for (int step = 1; step <= k; ++step, e -= 2) weight *= e * (e + 1.0) / (2 * step * (2 * l + 2 * step + 1));
  for (int step = 0; step < l; ++step) weight *= (e - 2 * step) / (-1.0 - 2 * step);
  return weight;
}

/// Adds the terms of one series, those of order l times `weight_of(l)`.
template <int order, class Real, class WeightOf>
STARLING_INLINE void add_by_order(Local<Real, order>& local, const Local<Real>& harmonic,
                                  const WeightOf& weight_of) {
  unrolled<0, order + 1>([&](auto l) STARLING_INLINE_LAMBDA {
    const Real weight = weight_of(l);
    unrolled<harmonic_terms(decltype(l)::value - 1), harmonic_terms(decltype(l)::value)>(
        [&](auto term) STARLING_INLINE_LAMBDA { local[term] += weight * harmonic[term]; });
  });
}

/// For a source beyond its softening.
template <class Real>
STARLING_INLINE void add_p2l(Local<Real>& local, float radius, const Vector<Real>& from_source, Real mass) {
  const Real inverse_r = inverse_sqrt(dot(from_source, from_source));
  const auto scale = powers<expansion_order - 1>(mass * inverse_r * inverse_r, radius * inverse_r);
  add_by_order<expansion_order>(
      local, green_derivatives(inverse_r * from_source),
      [&](int l) STARLING_INLINE_LAMBDA { return l == 0 ? mass * inverse_r : scale[l - 1]; });
}

/// For a source at any distance. `support` is that of its pairs with all the leaf's particles.
template <class Real>
STARLING_INLINE void add_p2l(Local<Real>& local, SoftenedLocal<Real>& softened, float radius,
                             const Vector<Real>& from_source, Real mass, Real support) {
  // At the very centre the terms that need a direction vanish, so any short vector may stand for it.
  const Real r2 = maximum(dot(from_source, from_source), 1e-8F * support * support);
  const Real inverse_r = inverse_sqrt(r2);
  const Real u = minimum(quotient(r2 * inverse_r, support), splat<Real>(1));

  // R psi is the sum of these, for the powers e = -1, 0, 2, 3, 4 and 5 (Springel 2005, MNRAS 364, 1105).
  const auto u_to = powers<6>(splat<Real>(1), u);
  const auto piece = [&](float core, float shell, float beyond) STARLING_INLINE_LAMBDA {
    return select(u < 0.5F, splat<Real>(core), select(u < 1.0F, splat<Real>(shell), splat<Real>(beyond)));
  };
  const Series<Real, 7> parts{{piece(0, -1.0F / 15, 1), piece(2.8F, 3.2F, 0) * u, Real{},
                               piece(-16.0F / 3, -32.0F / 3, 0) * u_to[3], piece(0, 16, 0) * u_to[4],
                               piece(9.6F, -9.6F, 0) * u_to[5], piece(-6.4F, 32.0F / 15, 0) * u_to[6]}};

  const auto scale = powers<expansion_order - 1>(splat<Real>(1), radius * inverse_r);
  const Real force = mass * inverse_r * inverse_r;
  const auto weight = [&](auto order, auto series) STARLING_INLINE_LAMBDA {
    constexpr int l = decltype(order)::value;
    constexpr int k = decltype(series)::value;
    Real sum = -Real{};
    unrolled<0, 7>([&](auto part) STARLING_INLINE_LAMBDA {
      constexpr int e = decltype(part)::value - 1;
      constexpr auto factor =
          static_cast<float>(radial_weight(e, decltype(order)::value, decltype(series)::value));
      if constexpr (factor != 0 && e != 1) sum += factor * parts[part];
    });
    if constexpr (l + k == 0) {
      return sum * (mass * inverse_r);
    } else {
      return (sum * scale[l + 2 * k - 1]) * (l == 0 ? radius * force : force);
    }
  };
  const Local<Real> harmonic = green_derivatives(inverse_r * from_source);
  add_by_order<expansion_order>(local, harmonic, [&](auto l) STARLING_INLINE_LAMBDA {
    return weight(l, std::integral_constant<int, 0>{});
  });
  add_by_order<expansion_order - 2>(softened.times_r2, harmonic, [&](auto l) STARLING_INLINE_LAMBDA {
    return weight(l, std::integral_constant<int, 1>{});
  });
  add_by_order<expansion_order - 4>(softened.times_r4, harmonic, [&](auto l) STARLING_INLINE_LAMBDA {
    return weight(l, std::integral_constant<int, 2>{});
  });
}

/// L2P for the part that is not harmonic.
template <class Real>
STARLING_INLINE void add_softened_l2p(GravityField<Real>& field, const SoftenedLocal<Real>& softened,
                                      float radius, const Vector<Real>& offset) {
  GravityField<Real> second{};
  GravityField<Real> fourth{};
  add_local(second, l2l<1, expansion_order - 2>(softened.times_r2, radius, offset, 0));
  add_local(fourth, l2l<1, expansion_order - 4>(softened.times_r4, radius, offset, 0));
  const auto inverse_radius = splat<Real>(quotient(1.0F, radius));
  const Vector<Real> x = inverse_radius * offset;
  const Real x2 = dot(x, x);
  field.potential += x2 * (second.potential + x2 * fourth.potential);
  field.acceleration += x2 * (second.acceleration + x2 * fourth.acceleration) -
                        inverse_radius * (2.0F * second.potential + 4.0F * x2 * fourth.potential) * x;
}

}  // namespace starling::sim::detail
