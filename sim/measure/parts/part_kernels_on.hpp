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
  STARLING_INLINE static WholeSums from(const BinnedTerm<width>& term) {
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
  PartFrame frame;

  STARLING_INLINE Sums operator[](Index i) const {
    if (terms.view.type[i] == removed_type || part_of(terms.view, i) != part) return {};
    const auto term = terms.in_frame(i, frame);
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
        if (sums.of[k] != 0) simt::atomic_add(&own[bin * Terms::width + k], sums.of[k]);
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
    const std::vector<double> sums = sums_of(CountTerms{view}, most_parts + 1);
    std::vector<PartCensus> census;
    for (std::size_t first = 0; first < sums.size(); first += CountTerms::width)
      census.push_back(CountTerms::census_from(&sums[first]));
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

  std::vector<float> find_neighbour_distances(std::span<const PartMember> sample,
                                              const PeriodicBox& box) override {
    std::vector<SamplePoint> points;
    while (points.size() < sample.size()) {
      const auto first = static_cast<Index>(points.size());
      const auto end = static_cast<Index>(
          std::ranges::upper_bound(sample, sample[first].row, {}, &PartMember::row) - sample.begin());
      for (Index k = first; k < end; ++k)
        points.push_back({vector_cast<float>(sample[k].position - sample[first].position), first, end});
    }
    const auto items = static_cast<Index>(points.size() * FindElbowRoom::quarters);
    executor_.for_each(
        items, FindElbowRoom{points_.upload(points), vector_cast<float>(box.period), floats_.hold(items)});
    std::vector<float> room(points.size());
    for (std::size_t item = 0; const float distance : downloaded(executor_, floats_.data(), items))
      room[item++ / FindElbowRoom::quarters] += distance;
    return room;
  }

  std::vector<double> add_up(PartPass pass, const ParticleView& view, std::span<const PartFrame> frames,
                             Index rows, std::span<const float> depths) override {
    const auto run = [&]<PartPass which>() {
      using Terms = PartTerms<which>;
      if constexpr (Terms::bins > 1) {
        return sums_of(Terms{view, frames_.upload(frames), floats_.upload(depths)}, rows * Terms::bins);
      } else {
        return sums_of_each(Terms{view, nullptr, nullptr}, frames, rows);
      }
    };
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
        primitives::reduce(SumsOfOnePart<Terms>{terms, part, frames[part]}, terms.view.count,
                           table + frames[part].row, Sums{}, primitives::Sum{}, env_);
    }
    return table_of_all(terms, rows * Terms::width);
  }

  template <class Terms>
  std::vector<double> table_of_all(const Terms& terms, Index size) {
    const auto mailbox = executor_.idle_mailbox(size * sizeof(std::uint64_t));  // Pinned memory is quicker.
    mailbox->request(table_.data());
    const auto* const own = static_cast<const std::uint64_t*>(mailbox->wait());
    std::vector<double> sums;
    sums.reserve(size);
    for (const std::uint64_t sum : terms.view.ranks.sums(std::vector(own, own + size)))
      sums.push_back(Terms::resolution * static_cast<double>(static_cast<std::int64_t>(sum)));
    return sums;
  }

  Executor executor_;
  primitives::Environment<Executor> env_{executor_};
  primitives::Buffer<Index> count_{executor_, 1};
  Growing<std::uint64_t> table_{executor_};
  Growing<SamplePoint> points_{executor_};
  Growing<PartFrame> frames_{executor_};
  Growing<PartMember> members_{executor_};
  Growing<float> floats_{executor_};
};

}  // namespace starling::sim::detail
