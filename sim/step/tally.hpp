// How several ranks add up their totals and their census of time steps.
#pragma once

#include "primitives/reduce/segmented_reduce.hpp"
#include "sim/domains/domain.hpp"
#include "sim/ranks/pairwise_total.hpp"
#include "sim/step/step_state.hpp"
#include "sim/step/take_census.hpp"

namespace starling::sim::detail {

/// Of equally slow particles, the first in the order of the keys counts.
inline Findings operator+(const Findings& a, const Findings& b) {
  return {a.totals + b.totals,
          a.updates == 0 || (b.updates > 0 && b.slowest.bound < a.slowest.bound) ? b.slowest : a.slowest,
          a.tree, a.updates + b.updates};
}

template <class Env>
class Tally {
 public:
  Tally(const Env& env, Sharing<Env>& all)
      : env_(env), all_(all), bounds_(memory()), totals_(memory()), found_(memory()), of_all_(memory(), 1) {}

  /// Of all ranks, on the device.
  [[nodiscard]] const Findings* findings() const { return of_all_.data(); }

  /// Finds the totals of all ranks, with the bits of a single one's.
  void add_up(const TotalsOfParticle& terms, Totals* totals, const TreeArrays& tree, bool has_tree) {
    const Communicator ranks(all_.ranks);
    find_active(terms.active, has_tree);
    constexpr std::uint64_t about = Env::cooperative ? 1024 : 4096;  // subtrees, to keep the device busy
    const std::vector<Stretch> subtrees = subtrees_of(active_, std::bit_ceil(active_.size() / about + 1));
    const std::vector<Findings> found = reduce_each(subtrees, terms, tree);

    struct Part {
      PairwiseTotal<Findings> total;
      TreeCounts tree;
    } own{{}, found.back().tree};
    for (std::size_t i = 0; i < subtrees.size(); ++i) own.total.add(subtrees[i], found[i]);
    Part all{};
    if (!has_tree) own.tree = {};
    for (const Part& part : ranks.gather(own)) {
      all.total.add(part.total);
      all.tree.leaves += part.tree.leaves;
      all.tree.nodes += part.tree.nodes;
    }
    const Findings sum = all.total.added_to({Totals::none(), {unbounded(), 0, 0}, all.tree, 0});
    env_.executor().for_each(1, [=, of_all = of_all_.data()] STARLING_DEVICE(Index /*only*/) {
      *of_all = sum;
      *totals = sum.totals;
    });
  }

  /// One more entry ends the list, so that a rank with none active still learns of its tree.
  std::vector<Findings> reduce_each(const std::vector<Stretch>& subtrees, const TotalsOfParticle& terms,
                                    const TreeArrays& tree) {
    const auto count = static_cast<Index>(subtrees.size() + 1);
    std::vector<Index> bounds(count + 1, static_cast<Index>(active_.size()));
    for (std::size_t i = 0; i < subtrees.size(); ++i)
      bounds[i] = static_cast<Index>(subtrees[i].first - active_.first);
    const Index* const begins = bounds_.upload(bounds);
    primitives::segmented_reduce(terms, begins, begins + 1, count, totals_.hold(count), Totals::none(),
                                 primitives::Sum{}, env_);
    env_.executor().for_each(
        count, [=, totals = totals_.data(), found = found_.hold(count), common = all_.top.common_nodes(),
                is_first = all_.ranks.rank() == 0] STARLING_DEVICE(Index i) {
          found[i] = Findings::of(totals[i], terms.dynamics.particles(), *tree.counts);
          if (!is_first) found[i].tree.nodes -= *common;
        });
    return downloaded(memory(), found_.data(), count);
  }

  [[nodiscard]] Index count_of(const Subset& active) {
    env_.executor().for_each(1, [active, count = bounds_.hold(1)]
                             STARLING_DEVICE(Index /*only*/) { *count = active.count.value(); });
    return downloaded(memory(), bounds_.data());
  }

  void take_census(TakeCensus take) const {
    // As on a single rank, a substep in which none is active keeps the last.
    if (all_active_ == 0) return;
    take.before = active_.first;
    take.after = all_active_ - active_.end;
    memory().clear(take.census, sizeof(StepCensus));
    env_.executor().for_each(StepCensus::samples, take);
    StepCensus sum{};
    for (const StepCensus& part : all_.ranks.gather(downloaded(memory(), take.census))) {
      for (int octave = 0; octave < StepCensus::octaves; ++octave)
        sum.in_octave[octave] += part.in_octave[octave];
    }
    memory().upload(take.census, &sum, sizeof(sum));
  }

 private:
  [[nodiscard]] primitives::Memory& memory() const { return all_.courier.memory(); }

  void find_active(const Subset& active, bool has_migrated) {
    const Holding& holding = all_.migration.holding();
    if (has_migrated && all_.gate.first_active_level == 0) {
      active_ = {holding.before, holding.before + holding.particles};
      all_active_ = holding.of_all;
      return;
    }
    const Slices slices = Communicator(all_.ranks).slices_with(count_of(active));
    active_ = slices.own();
    all_active_ = slices.total();
  }

  Env env_;
  Sharing<Env>& all_;
  Growing<Index> bounds_;
  Growing<Totals> totals_;
  Growing<Findings> found_;
  primitives::Buffer<Findings> of_all_;
  Stretch active_{};  ///< This rank's, among those of all.
  std::uint64_t all_active_ = 0;
};

}  // namespace starling::sim::detail
