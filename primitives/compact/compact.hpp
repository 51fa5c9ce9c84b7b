// Runs a CompactJob on either back end.
#pragma once

#include "primitives/compact/compact_kernel.hpp"
#include "primitives/scan/cpu_prefix.hpp"

namespace starling::primitives::detail {

/// Compacts one row of 128 items on the CPU, combining values in the same order as a warp does on the GPU.
template <class Job, class Offset>
class CompactRow {
 public:
  using Total = typename Job::Total;

  CompactRow(const Job& job, Offset first, Offset end) : job_(job), has_end_(end - first < scan_row) {
    for (unsigned run = 0; run < warp_size; ++run) {
      const Offset item = first + run * scan_run;
      items_[run] = job.template mark<false>(job.template load<false>(item, end), item, end);
    }
    unsigned reach[warp_size];
    for (unsigned run = 0; run < warp_size; ++run) {
      total_.marks += count_ones(items_[run].marks);
      reach[run] = run == 0 || items_[run].marks != 0 ? 0 : reach[run - 1] + 1;
      through_[run] = items_[run].totals[scan_run - 1];
    }
    if constexpr (Job::has_values) {
      for (unsigned distance = 1; distance < warp_size; distance *= 2) {
        for (unsigned run = warp_size - 1; run >= distance; --run) {
          if (distance <= reach[run]) through_[run] = job.combine(through_[run - distance], through_[run]);
        }
      }
      total_.total = through_[warp_size - 1];
    }
  }

  [[nodiscard]] Total total() const { return total_; }

  void write(const Maybe<Total>& before) const {
    typename Job::Key keys[scan_row];
    typename Job::Value totals[scan_row];
    unsigned size = 0;
    for (unsigned run = 0; run < warp_size; ++run) {
      for (unsigned marks = items_[run].marks; marks != 0; marks &= marks - 1, ++size) {
        keys[size] = items_[run].keys[lowest_one(marks)];
        if constexpr (Job::has_values) {
          totals[size] =
              job_.closed_by(items_[run], lowest_one(marks), through_[at_least(run, 1) - 1], run == 0);
          if (size == 0 && before.exists)
            totals[0] = job_.with_earlier_rows(before.value.total, totals[0], items_[0].is_marked(0));
        }
      }
    }
    job_.write(keys, totals, before.exists ? before.value.marks : 0, size, has_end_, 0, 1);
  }

 private:
  const Job& job_;
  bool has_end_;
  Total total_{};
  typename Job::Items items_[warp_size];
  typename Job::Value through_[warp_size];
};

template <class Job, class Offset, class Env>
void compact_on_cpu(const Job& job, Count<Offset> count, const Env& env) {
  using Total = typename Job::Total;
  const Temporaries<Maybe<Total>> room(env.resource(), Chunks<Offset>{count.capacity() + 1}.count());
  if (room.is_size_query()) return;
  const Offset end = count.value();
  if (end == 0) return job.found.set(0);
  const auto row_at = [&](Offset row) { return CompactRow<Job, Offset>(job, row * scan_row, end); };
  const auto finish = [&](Offset number, const Maybe<Total>& before) {
    const auto row = row_at(number);
    row.write(before);
    return row.total();
  };
  scan_units<scan_row>(
      Chunks<Offset>{end + 1}, std::get<0>(room.arrays()), Maybe<Total>{}, job,
      [&](Offset row) { return row_at(row).total(); }, finish, env.executor());
}

template <class Marker, class Values, class Offset, class KeyOutput, class TotalOutput, class Integer,
          class Operator, class Env>
void compact(Marker marker, Values values, Count<Offset> count, KeyOutput keys, TotalOutput totals,
             StoredCount<Integer> found, Operator combine, const Env& env) {
  using Job = CompactJob<Offset, Marker, Values, KeyOutput, TotalOutput, Integer, Operator>;
  const Job job{marker, values, keys, totals, {found, env.executor().overflow()}, combine};
  if constexpr (Env::cooperative) {
    launch_in_one_pass<CompactKernel<typename Env::Tuning, Job, Offset>>(job, count, env);
  } else {
    compact_on_cpu(job, count, env);
  }
}

}  // namespace starling::primitives::detail
