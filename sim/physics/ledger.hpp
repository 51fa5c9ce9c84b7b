// The energy and the mass that cooling and stars have moved, by which the total energy still closes.
#pragma once

#include <cmath>
#include <cstdint>

#include "primitives/core/portability.hpp"

namespace starling::sim::detail {

template <class Number>
struct Accounts {
  Number radiated;  ///< Net of heating, and with the heat of gas that has become stars.
  Number supernova_energy;
  Number stars_formed;
  Number star_formation_rate;

  STARLING_INLINE Accounts operator+(const Accounts& other) const {
    return {radiated + other.radiated, supernova_energy + other.supernova_energy,
            stars_formed + other.stars_formed, star_formation_rate + other.star_formation_rate};
  }
};

/// In fixed point, so that the sum is the same in any order and on any number of ranks. It holds 2^31 terms
/// of 2^-56 to 2^38 in all.
struct ExactSum {
  std::int64_t coarse;
  std::int64_t fine;

  STARLING_INLINE static ExactSum of(float term) {
    const float whole = std::rint(term * 0x1p24F);
    return {static_cast<std::int64_t>(whole),
            static_cast<std::int64_t>(std::rint((term * 0x1p24F - whole) * 0x1p32F))};
  }
  STARLING_INLINE ExactSum operator+(const ExactSum& other) const {
    return {coarse + other.coarse, fine + other.fine};
  }
  [[nodiscard]] STARLING_INLINE double value() const {
    return static_cast<double>(coarse) * 0x1p-24 + static_cast<double>(fine) * 0x1p-56;
  }
};

struct Ledger {
  Accounts<double> running;
  Accounts<double> settled;  ///< At the end of the latest whole step, when all gas told its rate.

  STARLING_INLINE void enter(const Accounts<ExactSum>& substep, bool ends_step) {
    running.star_formation_rate = 0;
    running = running + Accounts<double>{substep.radiated.value(), substep.supernova_energy.value(),
                                         substep.stars_formed.value(), substep.star_formation_rate.value()};
    if (ends_step) settled = running;
  }
};

}  // namespace starling::sim::detail
