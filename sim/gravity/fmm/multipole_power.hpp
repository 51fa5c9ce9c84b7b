// The multipole power P_n, which measures the moments of order n whatever their orientation. The MAC uses it
// to estimate errors (Dehnen 2014, Comput. Astrophys. Cosmol. 1, 1):
//
//   P_n² = sum over pairs of  m m' r^n r'^n Legendre_n(cos angle),
//
// so a lone mass has P_n = m r^n. As a polynomial in both positions, this is a quadratic form in the moments.
#pragma once

#include "sim/gravity/fmm/expansion.hpp"

namespace starling::sim::detail {

constexpr double factorial(int n) { return n <= 1 ? 1 : n * factorial(n - 1); }
constexpr double factorial(Term t) { return factorial(t.a) * factorial(t.b) * factorial(t.c); }

/// The coefficient of the monomial `whole` in (x² + y² + z²)^k times the monomial `part`.
constexpr double radial_coefficient(Term whole, Term part, int k) {
  const Term rest = whole + Term{-part.a, -part.b, -part.c};
  if (rest.a < 0 || rest.b < 0 || rest.c < 0 || rest.a % 2 + rest.b % 2 + rest.c % 2 != 0) return 0;
  return factorial(k) / factorial(Term{rest.a / 2, rest.b / 2, rest.c / 2});
}

/// The coefficient of M_first M_second in P_n². Both terms have the order n.
constexpr double power_weight(Term first, Term second) {
  const int n = first.order();
  double weight = 0;
  for (int k = 0; 2 * k <= n; ++k) {
    const int mixed = n - 2 * k;  // the power of the dot product
    const double legendre =
        (k % 2 == 0 ? 1 : -1) * factorial(2 * n - 2 * k) /
        (factorial(k) * factorial(n - k) * factorial(mixed) * (1U << static_cast<unsigned>(n)));
    for (int index = full_terms(mixed - 1); index < full_terms(mixed); ++index) {
      const Term shared = full_term(index);
      weight += legendre * factorial(mixed) / factorial(shared) * radial_coefficient(first, shared, k) *
                radial_coefficient(second, shared, k);
    }
  }
  return weight * factorial(first) * factorial(second);
}

/// P_n / (mass radius^n), from 0 to 1.
template <int n>
STARLING_INLINE float relative_power(const Multipole<float>& multipole) {
  const float per_mass = multipole[0] > 0 ? quotient(1.0F, multipole[0]) : 0;
  float sum = 0;
  unrolled<harmonic_terms(n - 1), harmonic_terms(n)>([&](auto i) STARLING_INLINE_LAMBDA {
    constexpr int first = decltype(i)::value;
    unrolled<first, harmonic_terms(n)>([&](auto j) STARLING_INLINE_LAMBDA {
      constexpr int second = decltype(j)::value;
      constexpr auto weight = static_cast<float>((first == second ? 1 : 2) *
                                                 power_weight(harmonic_term(first), harmonic_term(second)));
      if constexpr (weight != 0)
        sum += weight * (per_mass * multipole[first]) * (per_mass * multipole[second]);
    });
  });
  return quick_sqrt(maximum(sum, 0.0F));
}

}  // namespace starling::sim::detail
