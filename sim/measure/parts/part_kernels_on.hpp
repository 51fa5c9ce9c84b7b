// The passes over the parts, written once for every executor.
#pragma once

#include <algorithm>
#include <tuple>

#include "primitives/reduce/reduce.hpp"
#include "sim/courier/growing.hpp"
#include "sim/execution/download.hpp"
#include "sim/measure/parts/part_terms.hpp"

namespace starling::sim::detail {

template <int width>
struct WholeSums {
  std::uint64_t of[width];

  template <class Terms>
  STARLING_INLINE static WholeSums from(const Term<width>& term) {
    WholeSums sums{};
    for (int k = 0; k < width; ++k)
      sums.of[k] = static_cast<std::uint64_t>(std::llrint(term.values[k] * (1 / Terms::resolution)));
    return sums;
  }

  STARLING_INLINE friend WholeSums operator+(WholeSums a, const WholeSums& b) {
    for (int k = 0; k < width; ++k) a.of[k] += b.of[k];
    return a;
  }
};

/// For a pass that has one bin for each part.
template <class Terms>
struct SumsOfOnePart {
  using Sums = WholeSums<Terms::width>;

  Terms terms;
  Index part;

  STARLING_INLINE Sums operator[](Index i) const {
    if (terms.view.type[i] == removed_type || part_of(terms.view, i) != part) return {};
    const auto term = terms(i);
    return term.bin != no_bin ? Sums::template from<Terms>(term) : Sums{};
  }
};

/// Each item takes several particles and holds back its sums while their bin stays the same. Those go to one
/// of several copies of the table, so that few threads meet.
template <class Terms>
struct Accumulate {
  static constexpr Index lanes = 32;
  static constexpr Index each = 8;
  static constexpr Index copies = 32;

  Terms terms;
  std::uint64_t* table;
  Index size;

  STARLING_DEVICE void operator()(Index item) const {
    std::uint64_t* const own = table + std::size_t{item / lanes % copies} * size;
    WholeSums<Terms::width> sums{};
    Index bin = no_bin;
    const auto hand_in = [&] {
      for (int k = 0; k < Terms::width && bin != no_bin; ++k) {
        simt::atomic_add(&own[bin * Terms::width + k], sums.of[k]);
        sums.of[k] = 0;
      }
    };
    for (Index turn = 0; turn < each; ++turn) {
      const Index i = (item / lanes * each + turn) * lanes + item % lanes;
      if (i >= terms.view.count || terms.view.type[i] == removed_type) continue;
      const auto term = terms(i);
      if (term.bin == no_bin) continue;
      if (term.bin != bin) hand_in();
      bin = term.bin;
      sums = sums + WholeSums<Terms::width>::template from<Terms>(term);
    }
    hand_in();
  }
};

template <class Executor>
class PartKernelsOn final : public PartKernels {
 public:
  [[nodiscard]] primitives::Memory& memory() override { return executor_; }

  std::vector<PartCensus> take_census(const ParticleView& view) override {
    constexpr std::size_t parts = most_parts + 1;
    const std::vector<double> counts =
        sums_of(CountTerms{view, extremes_.upload(std::vector(2 * parts, ~0U))}, parts);
    std::vector<std::uint32_t> extremes =
        view.ranks.joined(downloaded(executor_, extremes_.data(), 2 * parts));
    for (std::size_t k = 2 * parts; k < extremes.size(); ++k)
      extremes[k % (2 * parts)] = minimum(extremes[k % (2 * parts)], extremes[k]);
    std::vector<PartCensus> census;
    for (std::size_t part = 0; part < parts; ++part)
      census.push_back({static_cast<std::uint64_t>(counts[part]), float_of(extremes[2 * part]),
                        float_of(~extremes[2 * part + 1])});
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
      const PartTerms<which> terms{view, frames_.upload(frames), floats_.upload(depths)};
      if constexpr (PartTerms<which>::bins > 1) {
        return sums_of(terms, rows * terms.bins);
      } else {
        return sums_of_each(terms, frames, rows);
      }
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
    std::uint64_t* const table = cleared_table(std::size_t{size} * Pass::copies);
    executor_.for_each(simt::divide_up(terms.view.count, Pass::lanes * Pass::each) * Pass::lanes,
                       Pass{terms, table, size});
    executor_.for_each(size, [table, size] STARLING_DEVICE(Index k) {
      std::uint64_t sum = 0;
      for (std::size_t copy = 0; copy < Pass::copies; ++copy) sum += table[copy * size + k];
      table[k] = sum;
    });
    return table_of_all(terms, size);
  }

 private:
  std::uint64_t* cleared_table(std::size_t size) {
    executor_.clear(table_.hold(size), size * sizeof(std::uint64_t));
    return table_.data();
  }

  template <class Terms>
  std::vector<double> sums_of_each(const Terms& terms, std::span<const PartFrame> frames, Index rows) {
    using Sums = WholeSums<Terms::width>;
    auto* const table = reinterpret_cast<Sums*>(cleared_table(std::size_t{rows} * Terms::width));
    for (Index part = 0; part < frames.size(); ++part) {
      if (frames[part].is_wanted)
        primitives::reduce(SumsOfOnePart<Terms>{terms, part}, terms.view.count, table + frames[part].row,
                           Sums{}, primitives::Sum{}, env_);
    }
    return table_of_all(terms, rows * Terms::width);
  }

  template <class Terms>
  std::vector<double> table_of_all(const Terms& terms, Index size) {
    std::vector<double> sums;
    sums.reserve(size);
    for (const std::uint64_t sum : terms.view.ranks.sums(downloaded(executor_, table_.data(), size)))
      sums.push_back(Terms::resolution * static_cast<double>(static_cast<std::int64_t>(sum)));
    return sums;
  }

  Executor executor_;
  primitives::Environment<Executor> env_{executor_};
  primitives::Buffer<Index> count_{executor_, 1};
  Growing<std::uint64_t> table_{executor_};
  Growing<std::uint32_t> extremes_{executor_};
  Growing<PartFrame> frames_{executor_};
  Growing<PartMember> members_{executor_};
  Growing<float> floats_{executor_};
};

}  // namespace starling::sim::detail
