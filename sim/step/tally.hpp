// The census of time steps, and how several ranks add up that and their totals.
#pragma once

#include "sim/domains/domain.hpp"
#include "sim/step/step_state.hpp"

namespace starling::sim::detail {

/// Each sample stands for an equal stretch of the active particles. The census must start empty.
struct TakeCensus {
  const StepBound* bounds;
  Subset active;
  const Totals* totals;
  StepCensus* census;
  Index before = 0;  ///< This and the next are the numbers that are active on other ranks.
  Index after = 0;

  STARLING_DEVICE void operator()(Index sample) const {
    const std::uint64_t count = before + active.count.value() + after;
    const auto first = static_cast<Index>(sample * count / StepCensus::samples);
    const auto size = static_cast<Index>((sample + 1) * count / StepCensus::samples) - first;
    const Index place = first + size / 2 - before;
    if (size == 0 || place >= active.count.value()) return;
    const float ratio = step_of(bounds[active[place]]) / step_of(totals->tightest);
    const int octave =
        ratio < 1U << (StepCensus::octaves - 1) ? std::ilogb(maximum(ratio, 1.0F)) : StepCensus::octaves - 1;
    simt::atomic_add(&census->in_octave[octave], size);
  }
};

template <class Env>
class Tally {
 public:
  Tally(const Env& env, Sharing<Env>& all) : env_(env), all_(all), part_(all.courier.memory(), 1) {}

  /// Of all ranks, on the device.
  [[nodiscard]] const Findings* findings() const { return &part_.data()->findings; }

  /// Turns this rank's totals into those of all.
  void add_up(Totals* totals, const ParticleArrays& particles, const TreeArrays& tree, const Subset& active) {
    env_.executor().for_each(1, [=, part = part_.data(), common = all_.top.common_nodes(),
                                 is_first = all_.ranks.rank() == 0] STARLING_DEVICE(Index /*only*/) {
      *part = {Findings::of(*totals, particles, *tree.counts), active.count.value()};
      if (!is_first) part->findings.tree.nodes -= *common;
    });
    primitives::Memory& memory = all_.courier.memory();
    Findings sum{Totals::none(), {unbounded(), 0, 0}, {}};
    before_ = after_ = 0;
    for (unsigned rank = 0;
         const auto& [findings, count] : all_.ranks.gather(downloaded(memory, part_.data()))) {
      // Of equals, the first in the order of the keys.
      if (findings.totals.particles > 0 &&
          (sum.totals.particles == 0 || findings.slowest.bound < sum.slowest.bound))
        sum.slowest = findings.slowest;
      sum.totals = sum.totals + findings.totals;
      sum.tree.leaves += findings.tree.leaves;
      sum.tree.nodes += findings.tree.nodes;
      before_ += rank < all_.ranks.rank() ? count : 0;
      after_ += rank++ > all_.ranks.rank() ? count : 0;
    }
    env_.executor().for_each(1, [=, part = part_.data()] STARLING_DEVICE(Index /*only*/) {
      part->findings = sum;
      *totals = sum.totals;
    });
  }

  void take_census(TakeCensus take) const {
    primitives::Memory& memory = all_.courier.memory();
    // As on a single rank, a substep in which none is active keeps the last.
    if (before_ + downloaded(memory, &part_.data()->active) + after_ == 0) return;
    take.before = before_;
    take.after = after_;
    memory.clear(take.census, sizeof(StepCensus));
    env_.executor().for_each(StepCensus::samples, take);
    StepCensus sum{};
    for (const StepCensus& part : all_.ranks.gather(downloaded(memory, take.census))) {
      for (int octave = 0; octave < StepCensus::octaves; ++octave)
        sum.in_octave[octave] += part.in_octave[octave];
    }
    memory.upload(take.census, &sum, sizeof(sum));
  }

  struct Part {
    Findings findings;
    Index active;
  };

 private:
  Env env_;
  Sharing<Env>& all_;
  primitives::Buffer<Part> part_;
  Index before_ = 0;
  Index after_ = 0;
};

}  // namespace starling::sim::detail
