// Totals whose sums are also kept as wide integers. Those do not depend on their order, and so not on where
// the cuts between ranks happen to lie.
#pragma once

#include "sim/step/totals.hpp"

namespace starling::sim::detail {

/// In units of 2^-79. Energies and momenta are near 1 in internal units.
struct FixedPoint {
  std::uint64_t low;
  std::uint64_t high;  ///< In two's complement.

  STARLING_INLINE static FixedPoint of(double value) {
    const double size = minimum(std::fabs(value), largest) * 0x1p15;
    const auto whole = static_cast<std::uint64_t>(size);
    const FixedPoint positive{static_cast<std::uint64_t>((size - static_cast<double>(whole)) * 0x1p64),
                              whole};
    return value < 0 ? -positive : positive;
  }

  STARLING_INLINE FixedPoint operator+(const FixedPoint& other) const {
    return {low + other.low, high + other.high + (low + other.low < low ? 1 : 0)};
  }
  STARLING_INLINE FixedPoint operator-() const { return FixedPoint{~low, ~high} + FixedPoint{1, 0}; }

  [[nodiscard]] STARLING_INLINE double value() const {
    const bool is_negative = high >> 63U != 0;
    const FixedPoint size = is_negative ? -*this : *this;
    return (is_negative ? -0x1p-15 : 0x1p-15) *
           (static_cast<double>(size.high) + 0x1p-64 * static_cast<double>(size.low));
  }

  static constexpr double largest = 0x1p40;
};

struct ExactTotals {
  static constexpr int count = 10;

  Totals totals;
  FixedPoint sums[count];

  template <class Visit>
  STARLING_INLINE static void for_each_sum(Totals& of, const Visit& visit) {
    double* const all[count] = {&of.kinetic,           &of.potential,          &of.thermal,
                                &of.floor_energy,      &of.momentum.x,         &of.momentum.y,
                                &of.momentum.z,        &of.angular_momentum.x, &of.angular_momentum.y,
                                &of.angular_momentum.z};
    STARLING_UNROLL
    for (int k = 0; k < count; ++k) visit(k, *all[k]);
  }

  STARLING_INLINE static ExactTotals of(Totals part) {
    ExactTotals exact{part, {}};
    if (part.all_finite())
      for_each_sum(part,
                   [&](int k, double sum) STARLING_INLINE_LAMBDA { exact.sums[k] = FixedPoint::of(sum); });
    return exact;
  }

  STARLING_INLINE friend ExactTotals operator+(ExactTotals a, const ExactTotals& b) {
    a.totals = a.totals + b.totals;
    STARLING_UNROLL
    for (int k = 0; k < count; ++k) a.sums[k] = a.sums[k] + b.sums[k];
    return a;
  }

  /// A sum that is out of the integers' range keeps its plain value.
  [[nodiscard]] STARLING_INLINE Totals rounded() const {
    Totals result = totals;
    for_each_sum(result, [&](int k, double& sum) {
      if (totals.all_finite() && std::fabs(sum) < FixedPoint::largest / 1024) sum = sums[k].value();
    });
    return result;
  }
};

/// These are too wide to pass between threads for each particle, so a thread first adds up a batch. Those of
/// a warp are interleaved.
struct ExactTotalsOfBatch {
  static constexpr Index lanes = 32;
  static constexpr Index tile = 32 * lanes;

  TotalsOfParticle plain;

  static Index batches_for(Index particles) { return (particles / tile + 1) * lanes; }

  STARLING_INLINE ExactTotals operator[](Index batch) const {
    const Index start = batch / lanes * tile;
    const Index end = minimum(start + tile, plain.active.count.value());
    ExactTotals sum{Totals::none(), {}};
    for (Index place = start + batch % lanes; place < end; place += lanes)
      sum = sum + ExactTotals::of(plain[place]);
    return sum;
  }
};

}  // namespace starling::sim::detail
