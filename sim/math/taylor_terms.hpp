// Compile-time bookkeeping for Cartesian Taylor series in three variables.
//
// A term x^a y^b z^c also stands for the derivative of the same powers. The potential is harmonic, so
// d²/dz² = -d²/dx² - d²/dy² removes every term with c > 1: order n keeps 2n + 1 "harmonic" terms of its
// (n + 1)(n + 2)/2. Series are stored in harmonic terms only.
#pragma once

#include <utility>

#include "sim/math/vector.hpp"

namespace starling::sim::detail {

struct Term {
  int a, b, c;

  [[nodiscard]] constexpr int order() const { return a + b + c; }
  constexpr Term operator+(Term other) const { return {a + other.a, b + other.b, c + other.c}; }
};

constexpr int full_terms(int order) { return (order + 1) * (order + 2) * (order + 3) / 6; }
constexpr int harmonic_terms(int order) { return (order + 1) * (order + 1); }

/// Within one order, terms go by c and then by b, so the harmonic ones come first.
constexpr int place_in_order(Term t) { return t.c * (2 * t.order() + 3 - t.c) / 2 + t.b; }
constexpr int full_index(Term t) { return full_terms(t.order() - 1) + place_in_order(t); }
constexpr int harmonic_index(Term t) { return harmonic_terms(t.order() - 1) + place_in_order(t); }

constexpr Term term_in_order(int order, int place) {
  int c = 0;
  for (; place > order - c; ++c) place -= order - c + 1;
  return {order - c - place, place, c};
}

constexpr Term full_term(int index) {
  int order = 0;
  while (full_terms(order) <= index) ++order;
  return term_in_order(order, index - full_terms(order - 1));
}

constexpr Term harmonic_term(int index) {
  int order = 0;
  while (harmonic_terms(order) <= index) ++order;
  return term_in_order(order, index - harmonic_terms(order - 1));
}

template <int begin, class Body, int... steps>
STARLING_INLINE void unrolled_steps(Body& body, std::integer_sequence<int, steps...> /*steps*/) {
  (body(std::integral_constant<int, begin + steps>{}), ...);
}

/// A loop whose index is a constant in each round, so that arrays stay in registers.
template <int begin, int end, class Body>
STARLING_INLINE void unrolled(Body body) {
  unrolled_steps<begin>(body, std::make_integer_sequence<int, (end > begin ? end - begin : 0)>{});
}

/// Forces a constant expression to be evaluated while compiling.
template <auto value>
inline constexpr auto fixed = value;

template <class Real, int size>
struct Series {
  Real terms[size];

  STARLING_INLINE Real& operator[](int index) { return terms[index]; }
  STARLING_INLINE const Real& operator[](int index) const { return terms[index]; }
};

template <class Real, int order>
using FullSeries = Series<Real, full_terms(order)>;
template <class Real, int order>
using HarmonicSeries = Series<Real, harmonic_terms(order)>;

/// first, first x, first x², ... up to x^order.
template <int order, class Real>
STARLING_INLINE Series<Real, order + 1> powers(Real first, Real x) {
  Series<Real, order + 1> result;
  result[0] = first;
  unrolled<0, order>([&](auto n) STARLING_INLINE_LAMBDA { result[n + 1] = result[n] * x; });
  return result;
}

/// weight x^a y^b z^c / (a! b! c!) for every term.
template <int order, class Real>
STARLING_INLINE FullSeries<Real, order> monomials(const Vector<Real>& v, float weight) {
  FullSeries<Real, order> result;
  result[0] = splat<Real>(weight);
  unrolled<1, full_terms(order)>([&](auto index) STARLING_INLINE_LAMBDA {
    constexpr Term t = full_term(decltype(index)::value);
    if constexpr (t.a > 0) {
      result[index] = result[fixed<full_index(t + Term{-1, 0, 0})>] * (v.x * (1.0F / t.a));
    } else if constexpr (t.b > 0) {
      result[index] = result[fixed<full_index(t + Term{0, -1, 0})>] * (v.y * (1.0F / t.b));
    } else {
      result[index] = result[fixed<full_index(t + Term{0, 0, -1})>] * (v.z * (1.0F / t.c));
    }
  });
  return result;
}

/// Recovers all the derivatives of a harmonic function from those with c <= 1, by Laplace's equation. The
/// compiler drops those that the caller does not use.
template <int order, class Real>
STARLING_INLINE FullSeries<Real, order> unfold(const HarmonicSeries<Real, order>& derivatives) {
  FullSeries<Real, order> full;
  unrolled<0, full_terms(order)>([&](auto index) STARLING_INLINE_LAMBDA {
    constexpr Term t = full_term(decltype(index)::value);
    if constexpr (t.c <= 1) {
      full[index] = derivatives[fixed<harmonic_index(t)>];
    } else {
      full[index] =
          -full[fixed<full_index(t + Term{2, 0, -2})>] - full[fixed<full_index(t + Term{0, 2, -2})>];
    }
  });
  return full;
}

/// The transpose of `unfold`: reduces moments to those with c <= 1. Contracted with the derivatives of a
/// harmonic function, they give the same sum as the full moments do.
template <int order>
STARLING_INLINE HarmonicSeries<float, order> fold(FullSeries<float, order> full) {
  HarmonicSeries<float, order> folded;
  unrolled<0, full_terms(order)>([&](auto step) STARLING_INLINE_LAMBDA {
    constexpr int index = full_terms(order) - 1 - decltype(step)::value;
    constexpr Term t = full_term(index);
    if constexpr (t.c <= 1) {
      folded[fixed<harmonic_index(t)>] = full[index];
    } else {
      full[fixed<full_index(t + Term{2, 0, -2})>] -= full[index];
      full[fixed<full_index(t + Term{0, 2, -2})>] -= full[index];
    }
  });
  return folded;
}

}  // namespace starling::sim::detail
