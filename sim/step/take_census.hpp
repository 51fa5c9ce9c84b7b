// Samples the steps that the active particles ask for, from which the next depth of levels is chosen.
#pragma once

#include "sim/step/step_state.hpp"

namespace starling::sim::detail {

/// Each sample stands for an equal stretch of the active particles. The census must start empty.
struct TakeCensus {
  const StepBound* bounds;
  Subset active;
  const Totals* totals;
  StepCensus* census;
  std::uint64_t before = 0;  ///< This and the next are the numbers that are active on other ranks.
  std::uint64_t after = 0;

  STARLING_DEVICE void operator()(Index sample) const {
    const std::uint64_t count = before + active.count.value() + after;
    const std::uint64_t first = sample * count / StepCensus::samples;
    const std::uint64_t size = (sample + 1) * count / StepCensus::samples - first;
    const std::uint64_t place = first + size / 2 - before;
    if (size == 0 || place >= active.count.value()) return;
    const float ratio = step_of(bounds[active[static_cast<Index>(place)]]) / step_of(totals->tightest);
    const int octave =
        ratio < 1U << (StepCensus::octaves - 1) ? std::ilogb(maximum(ratio, 1.0F)) : StepCensus::octaves - 1;
    simt::atomic_add(&census->in_octave[octave], size);
  }
};

}  // namespace starling::sim::detail
