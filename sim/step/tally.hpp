// The census of time steps, and how several ranks add up that and their totals.
#pragma once

#include "primitives/reduce/reduce.hpp"
#include "sim/domains/domain.hpp"
#include "sim/step/exact_totals.hpp"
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

template <class Env>
class Tally {
 public:
  Tally(const Env& env, Sharing<Env>& all) : env_(env), all_(all), part_(all.courier.memory(), 1) {}

  /// Of all ranks, on the device.
  [[nodiscard]] const Findings* findings() const { return &part_.data()->findings; }

  /// Finds the totals of all ranks.
  void add_up(const TotalsOfParticle& terms, Totals* totals, const TreeArrays& tree) {
    const ExactTotals none{Totals::none(), {}};
    Part* const part = part_.data();
    primitives::reduce(ExactTotalsOfBatch{terms},
                       ExactTotalsOfBatch::batches_for(all_.migration.holding().particles), &part->exact,
                       none, primitives::Sum{}, env_);
    env_.executor().for_each(1, [=, common = all_.top.common_nodes(),
                                 is_first = all_.ranks.rank() == 0] STARLING_DEVICE(Index /*only*/) {
      part->findings = Findings::of(part->exact.totals, terms.dynamics.particles(), *tree.counts);
      part->active = terms.active.count.value();
      if (!is_first) part->findings.tree.nodes -= *common;
    });
    ExactTotals exact = none;
    Findings sum{none.totals, {unbounded(), 0, 0}, {}, 0};
    before_ = after_ = 0;
    const std::vector<Part> parts = all_.ranks.gather(downloaded(all_.courier.memory(), part));
    for (unsigned rank = 0; const Part& other : parts) {
      const Findings& found = other.findings;
      // Of equals, the first in the order of the keys.
      if (found.updates > 0 && (sum.updates == 0 || found.slowest.bound < sum.slowest.bound))
        sum.slowest = found.slowest;
      exact = exact + other.exact;
      sum.updates += found.updates;
      sum.tree.leaves += found.tree.leaves;
      sum.tree.nodes += found.tree.nodes;
      before_ += rank < all_.ranks.rank() ? other.active : 0;
      after_ += rank++ > all_.ranks.rank() ? other.active : 0;
    }
    active_ = parts[all_.ranks.rank()].active;
    sum.totals = exact.rounded();
    env_.executor().for_each(1, [=] STARLING_DEVICE(Index /*only*/) {
      part->findings = sum;
      *totals = sum.totals;
    });
  }

  void take_census(TakeCensus take) const {
    primitives::Memory& memory = all_.courier.memory();
    // As on a single rank, a substep in which none is active keeps the last.
    if (before_ + active_ + after_ == 0) return;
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
    ExactTotals exact;
    Findings findings;
    Index active;
  };

 private:
  Env env_;
  Sharing<Env>& all_;
  primitives::Buffer<Part> part_;
  std::uint64_t before_ = 0;
  Index active_ = 0;
  std::uint64_t after_ = 0;
};

}  // namespace starling::sim::detail
