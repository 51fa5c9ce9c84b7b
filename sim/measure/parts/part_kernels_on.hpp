// The passes over the parts, written once for every executor.
#pragma once

#include <algorithm>
#include <tuple>

#include "sim/courier/growing.hpp"
#include "sim/execution/download.hpp"
#include "sim/measure/parts/part_terms.hpp"

namespace starling::sim::detail {

/// Each item takes several particles and holds back its sums while their bin stays the same. Those go to one
/// of several copies of the table, so that few threads meet.
template <class Terms>
struct Accumulate {
  static constexpr Index lanes = 32;
  static constexpr Index each = 16;
  static constexpr Index copies = 32;

  Terms terms;
  std::uint64_t* table;
  Index size;

  STARLING_DEVICE void operator()(Index item) const {
    std::uint64_t* const own = table + std::size_t{item / lanes % copies} * size;
    std::uint64_t sums[Terms::width] = {};
    Index bin = no_bin;
    const auto hand_in = [&] {
      for (int k = 0; k < Terms::width && bin != no_bin; ++k) {
        simt::atomic_add(&own[bin * Terms::width + k], sums[k]);
        sums[k] = 0;
      }
    };
    for (Index turn = 0; turn < each; ++turn) {
      const Index i = (item / lanes * each + turn) * lanes + item % lanes;
      if (i >= terms.view.count || terms.view.type[i] == removed_type) continue;
      const auto term = terms(i);
      if (term.bin == no_bin) continue;
      if (term.bin != bin) hand_in();
      bin = term.bin;
      for (int k = 0; k < Terms::width; ++k)
        sums[k] += static_cast<std::uint64_t>(std::llrint(term.values[k] * (1 / Terms::resolution)));
    }
    hand_in();
  }
};

template <class Executor>
class PartKernelsOn final : public PartKernels {
 public:
  [[nodiscard]] primitives::Memory& memory() override { return executor_; }

  std::vector<PartCensus> take_census(const ParticleView& view) override {
    const std::vector<double> counts =
        sums_of(CountTerms{view, lightness_.upload(std::vector(most_parts + 1, ~0U))}, most_parts + 1);
    const std::vector<std::uint32_t> lightness =
        view.ranks.joined(downloaded(executor_, lightness_.data(), counts.size()));
    std::vector<PartCensus> census(counts.size());
    for (std::size_t k = 0; k < lightness.size(); ++k) {
      PartCensus& part = census[k % counts.size()];
      part = {static_cast<std::uint64_t>(counts[k % counts.size()]),
              maximum(part.heaviest, float_of(~lightness[k]))};
    }
    return census;
  }

  std::vector<PartMember> sample(const ParticleView& view, std::span<const PartFrame> frames,
                                 Index most) override {
    executor_.clear(count_.data(), count_.bytes());
    executor_.clear(members_.hold(most), most * sizeof(PartMember));  // for their padding
    executor_.for_each(view.count,
                       SampleParticle{view, frames_.upload(frames), members_.data(), count_.data(), most});
    std::vector<PartMember> all =
        view.ranks.joined(downloaded(executor_, members_.data(), minimum(most, count_.download().front())));
    std::ranges::sort(all, {}, [](const PartMember& one) {
      return std::tuple{one.row, one.id, one.position.x, one.position.y, one.position.z};
    });
    return all;
  }

  std::vector<float> find_elbow_room(std::span<const PartMember> sample, const PeriodicBox& box) override {
    const auto count = static_cast<Index>(sample.size());
    executor_.for_each(count, FindElbowRoom{members_.upload(sample), count, box, floats_.hold(count)});
    return downloaded(executor_, floats_.data(), count);
  }

  std::vector<double> add_up(PartPass pass, const ParticleView& view, std::span<const PartFrame> frames,
                             Index rows, std::span<const float> depths) override {
    const auto run = [&]<PartPass which>() {
      return sums_of(PartTerms<which>{view, frames_.upload(frames), floats_.upload(depths)},
                     rows * PartTerms<which>::bins);
    };
    if (pass == PartPass::mass) return run.template operator()<PartPass::mass>();
    if (pass == PartPass::sphere) return run.template operator()<PartPass::sphere>();
    if (pass == PartPass::shells) return run.template operator()<PartPass::shells>();
    if (pass == PartPass::bound) return run.template operator()<PartPass::bound>();
    if (pass == PartPass::annuli) return run.template operator()<PartPass::annuli>();
    return run.template operator()<PartPass::pattern>();
  }

  template <class Terms>
  std::vector<double> sums_of(const Terms& terms, Index bins) {
    using Pass = Accumulate<Terms>;
    const Index size = bins * Terms::width;
    std::uint64_t* const table = table_.hold(std::size_t{size} * Pass::copies);
    executor_.clear(table, sizeof(*table) * size * Pass::copies);
    executor_.for_each(simt::divide_up(terms.view.count, Pass::lanes * Pass::each) * Pass::lanes,
                       Pass{terms, table, size});
    executor_.for_each(size, [table, size] STARLING_DEVICE(Index k) {
      std::uint64_t sum = 0;
      for (std::size_t copy = 0; copy < Pass::copies; ++copy) sum += table[copy * size + k];
      table[k] = sum;
    });
    std::vector<double> sums;
    sums.reserve(size);
    for (const std::uint64_t sum : terms.view.ranks.sums(downloaded(executor_, table, size)))
      sums.push_back(Terms::resolution * static_cast<double>(static_cast<std::int64_t>(sum)));
    return sums;
  }

 private:
  Executor executor_;
  primitives::Buffer<Index> count_{executor_, 1};
  Growing<std::uint64_t> table_{executor_};
  Growing<std::uint32_t> lightness_{executor_};
  Growing<PartFrame> frames_{executor_};
  Growing<PartMember> members_{executor_};
  Growing<float> floats_{executor_};
};

}  // namespace starling::sim::detail
