// The operators of the fast multipole method (FMM), as Cartesian Taylor series (Dehnen 2002, J. Comput. Phys.
// 179, 27) of psi = -potential = sum m / r. With target and source at offsets x and y from centres that are R
// apart, and multi-indices n and m,
//
//   psi = sum over n, m of  x^n / n!  M_m  D_(n+m)(R),   M_m = sum mass (-y)^m / m!,   D_k = d^k (1 / R),
//
// cut off at |n| + |m| <= order. Powers of lengths would overflow single precision, so they are scaled by the
// node's radius. A multipole holds M_m / radius^|m|. A local expansion holds psi itself for n = 0, and
// otherwise d^n psi times radius^(|n| - 1).
#pragma once

#include "sim/math/taylor_terms.hpp"
#include "sim/particles/particle_arrays.hpp"

namespace starling::sim::detail {

inline constexpr int expansion_order = 5;
/// Moments of order `expansion_order` would improve only the potential, not the force, so they are left out.
inline constexpr int multipole_order = expansion_order - 1;

/// About the centre of mass, so the three dipole terms are zero and never read.
template <class Real>
using Multipole = HarmonicSeries<Real, multipole_order>;
inline constexpr int first_quadrupole_term = harmonic_terms(1);

template <class Real, int order = expansion_order>
using Local = HarmonicSeries<Real, order>;

/// Builds a node's multipole from its particles or its children. Lengths are in units of the node's radius.
class MultipoleSum {
 public:
  /// P2M: adds a particle at `offset` from the centre, M_m += mass (-offset)^m / m!.
  STARLING_INLINE void add_p2m(const Vector3f& offset, float mass) {
    const auto terms = monomials<multipole_order>(-offset, mass);
    unrolled<0, full_terms(multipole_order)>([&](auto k) STARLING_INLINE_LAMBDA { sum_[k] += terms[k]; });
  }

  STARLING_INLINE MultipoleSum operator+(MultipoleSum other) const {
    unrolled<0, full_terms(multipole_order)>([&](auto k)
                                                 STARLING_INLINE_LAMBDA { other.sum_[k] += sum_[k]; });
    return other;
  }

  /// M2M: adds the multipole `part` of a child at `offset`, M_(m+k) += part_m (-offset)^k / k!. `radius` is
  /// the child's, and `part_zz` is its `zz_moment`.
  STARLING_INLINE void add_m2m(const Vector3f& offset, float radius, const Multipole<float>& part,
                               float part_zz) {
    // Restores the trace of the child's second moments. `fold` cancels it, so it affects only `zz_moment` and
    // `fullness`, not the multipole.
    sum_[fixed<full_index({2, 0, 0})>] += part_zz * radius * radius;
    sum_[fixed<full_index({0, 2, 0})>] += part_zz * radius * radius;
    sum_[fixed<full_index({0, 0, 2})>] += part_zz * radius * radius;
    const auto shift = monomials<multipole_order>(-offset, 1);
    const auto scale = powers<multipole_order>(1.0F, radius);
    unrolled<0, harmonic_terms(multipole_order)>([&](auto m) STARLING_INLINE_LAMBDA {
      constexpr int index = decltype(m)::value;
      constexpr int order = harmonic_term(index).order();
      if constexpr (order != 1) {
        const float moment = part[index] * scale[order];
        unrolled<0, full_terms(multipole_order - order)>([&](auto k) STARLING_INLINE_LAMBDA {
          sum_[fixed<full_index(harmonic_term(index) + full_term(decltype(k)::value))>] += moment * shift[k];
        });
      }
    });
  }

  [[nodiscard]] STARLING_INLINE Multipole<float> result() const { return fold<multipole_order>(sum_); }

  /// M_(0,0,2), which `result` eliminates but a softened field needs.
  [[nodiscard]] STARLING_INLINE float zz_moment() const { return moment<0, 0, 2>(); }

  /// How far the masses are from lying on a line or a plane. These are invariants of the tensor of second
  /// moments, scaled to a trace of 3: the mean of its principal 2 by 2 minors, and its determinant. Both are
  /// one for masses that fill a ball or a cube.
  struct Fullness {
    float area;    ///< Zero on a line.
    float volume;  ///< Zero on a plane, too.
  };

  [[nodiscard]] STARLING_INLINE Fullness fullness() const {
    const float trace = 2 * (moment<2, 0, 0>() + moment<0, 2, 0>() + moment<0, 0, 2>());
    const float scale = trace > 0 ? quotient(3.0F, trace) : 0;
    const Vector3f x = scale * Vector3f{2 * moment<2, 0, 0>(), moment<1, 1, 0>(), moment<1, 0, 1>()};
    const Vector3f y = scale * Vector3f{moment<1, 1, 0>(), 2 * moment<0, 2, 0>(), moment<0, 1, 1>()};
    const Vector3f z = scale * Vector3f{moment<1, 0, 1>(), moment<0, 1, 1>(), 2 * moment<0, 0, 2>()};
    return {(1.0F / 3) * (cross(y, z).x + cross(z, x).y + cross(x, y).z), dot(x, cross(y, z))};
  }

 private:
  template <int a, int b, int c>
  [[nodiscard]] STARLING_INLINE float moment() const {
    return sum_[fixed<full_index(Term{a, b, c})>];
  }

  FullSeries<float, multipole_order> sum_{};
};

/// The derivative d^a/dx^a d^b/dy^b d^c/dz^c of (d / (R dR))^j (1 / R) at the unit vector `u`, for c <= 1. It
/// uses the recurrence of McMurchie & Davidson (1978, J. Comput. Phys. 26, 218), which along x is
///
///   G(j, a) = x G(j + 1, a - 1) + (a - 1) G(j + 1, a - 2).
///
/// An index of 1 is lowered first, since its second term is zero.
template <int j, int a, int b, int c, class Real>
STARLING_INLINE Real green_derivative(const Vector<Real>& u) {
  if constexpr (a + b + c == 0) {
    if constexpr (j == 0) {
      return splat<Real>(1);
    } else {
      return static_cast<float>(1 - 2 * j) * green_derivative<j - 1, 0, 0, 0>(u);
    }
  } else if constexpr (c == 1) {
    return u.z * green_derivative<j + 1, a, b, 0>(u);
  } else if constexpr (b == 1) {
    return u.y * green_derivative<j + 1, a, 0, 0>(u);
  } else if constexpr (a == 1) {
    return u.x * green_derivative<j + 1, 0, b, 0>(u);
  } else if constexpr (a > 1) {
    return u.x * green_derivative<j + 1, a - 1, b, 0>(u) +
           static_cast<float>(a - 1) * green_derivative<j + 1, a - 2, b, 0>(u);
  } else {
    return u.y * green_derivative<j + 1, 0, b - 1, 0>(u) +
           static_cast<float>(b - 1) * green_derivative<j + 1, 0, b - 2, 0>(u);
  }
}

template <class Real>
STARLING_INLINE Local<Real> green_derivatives(const Vector<Real>& direction) {
  Local<Real> harmonic;
  unrolled<0, harmonic_terms(expansion_order)>([&](auto k) STARLING_INLINE_LAMBDA {
    constexpr Term t = harmonic_term(decltype(k)::value);
    harmonic[k] = green_derivative<0, t.a, t.b, t.c>(direction);
  });
  return harmonic;
}

/// M2L: adds a distant multipole to a local expansion, d^n psi += sum over m of M_m D_(n+m)(R), where R is
/// `from_source`. At order 1 this is M2P: it gives psi and its gradient at a point.
template <int order, class Real>
STARLING_INLINE void add_m2l(Local<Real, order>& local, Real target_radius, const Multipole<Real>& multipole,
                             Real source_radius, const Vector<Real>& from_source) {
  const Real inverse_r = inverse_sqrt(dot(from_source, from_source));
  const Local<Real> harmonic = green_derivatives(inverse_r * from_source);
  const auto derivatives = unfold<expansion_order>(harmonic);

  const auto source_scale = powers<multipole_order>(splat<Real>(1), source_radius * inverse_r);
  const auto target_scale = powers<order - 1>(inverse_r * inverse_r, target_radius * inverse_r);
  Multipole<Real> moments;
  unrolled<first_quadrupole_term, harmonic_terms(multipole_order)>([&](auto m) STARLING_INLINE_LAMBDA {
    moments[m] = multipole[m] * source_scale[fixed<harmonic_term(decltype(m)::value).order()>];
  });

  unrolled<0, harmonic_terms(order)>([&](auto n) STARLING_INLINE_LAMBDA {
    constexpr int index = decltype(n)::value;
    constexpr int term_order = harmonic_term(index).order();
    constexpr int last_order = term_order == 0 ? multipole_order : expansion_order - term_order;
    if constexpr (last_order < 2) {
      local[index] += (target_scale[term_order - 1] * multipole[0]) * harmonic[index];
    } else {
      Real sum = multipole[0] * harmonic[index];
      unrolled<first_quadrupole_term, harmonic_terms(last_order)>([&](auto m) STARLING_INLINE_LAMBDA {
        sum += moments[m] *
               derivatives[fixed<full_index(harmonic_term(index) + harmonic_term(decltype(m)::value))>];
      });
      if constexpr (term_order == 0) {
        local[0] += inverse_r * sum;
      } else {
        local[index] += target_scale[term_order - 1] * sum;
      }
    }
  });
}

/// L2L: shifts a local expansion to a node of `new_radius` at `offset`, where d^n psi is the sum over k of
/// offset^k / k! d^(n+k) psi. At order 1 this is L2P: it gives psi and its gradient at a point.
template <int order, int from = expansion_order, class Real>
STARLING_INLINE Local<Real, order> l2l(const Local<Real, from>& local, float radius,
                                       const Vector<Real>& offset, float new_radius) {
  const float inverse_radius = quotient(1.0F, radius);
  const auto derivatives = unfold<from>(local);
  const auto shift = monomials<from>(splat<Real>(inverse_radius) * offset, 1);
  const auto scale = powers<order - 1>(1.0F, new_radius * inverse_radius);
  Local<Real, order> result;
  unrolled<0, harmonic_terms(order)>([&](auto n) STARLING_INLINE_LAMBDA {
    constexpr int index = decltype(n)::value;
    constexpr int term_order = harmonic_term(index).order();
    Real change{};
    unrolled<1, full_terms(from - term_order)>([&](auto k) STARLING_INLINE_LAMBDA {
      change +=
          shift[k] * derivatives[fixed<full_index(harmonic_term(index) + full_term(decltype(k)::value))>];
    });
    if constexpr (term_order == 0) {
      result[0] = local[0] + radius * change;
    } else {
      result[index] = scale[term_order - 1] * (local[index] + change);
    }
  });
  return result;
}

/// Adds the result of M2P or L2P to a particle's field: the potential is -psi, and the acceleration grad psi.
template <class Real>
STARLING_INLINE void add_local(GravityField<Real>& field, const Local<Real, 1>& at_point) {
  field.potential -= at_point[0];
  field.acceleration += Vector<Real>{at_point[1], at_point[2], at_point[3]};
}

}  // namespace starling::sim::detail
