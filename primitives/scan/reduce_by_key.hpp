// Reduce-by-key is a scan over pairs: the number of runs begun so far, and the total of the latest run.
#pragma once

#include "primitives/core/iterators.hpp"
#include "primitives/scan/scan_engine.hpp"

namespace starling::primitives {
namespace detail {

template <class T>
struct RunTotal {
  Index runs;
  T total;
};

template <class Keys, class Values>
struct RunInput {
  Keys keys;
  Values values;

  STARLING_INLINE RunTotal<ValueOf<Values>> operator[](Index index) const {
    const bool continues = index > 0 && keys[index - 1] == keys[index];
    return {continues ? 0U : 1U, values[index]};
  }
};

template <class Operator>
struct CombineWithinRun {
  Operator combine;

  template <class T>
  STARLING_INLINE RunTotal<T> operator()(const RunTotal<T>& a, const RunTotal<T>& b) const {
    return {a.runs + b.runs, b.runs > 0 ? b.total : combine(a.total, b.total)};
  }
};

template <class Keys, class RunKeys, class RunTotals>
struct RunSink {
  Keys keys;
  RunKeys run_keys;
  RunTotals run_totals;
  CountOutput run_count;

  STARLING_INLINE void no_items() const { *run_count.stored = 0; }

  template <class T>
  STARLING_INLINE void put(Index index, Index count, const RunTotal<T>& before,
                           const RunTotal<T>& through) const {
    if (index > 0 && before.runs != through.runs) close(index - 1, before);
    if (index + 1 == count) {
      close(index, through);
      *run_count.stored = through.runs;
    }
  }

  template <class T>
  STARLING_INLINE void close(Index last_item, const RunTotal<T>& run) const {
    if (run.runs > run_count.capacity) return;
    run_keys[run.runs - 1] = keys[last_item];
    run_totals[run.runs - 1] = run.total;
  }
};

}  // namespace detail

/// For each run of equal neighbouring keys, writes the key and its values combined in order. The outputs must
/// not overlap the inputs. For a given back end floating-point results repeat.
template <class Keys, class Values, class RunKeys, class RunTotals, class Operator, class Env>
void reduce_by_key(Keys keys, Values values, Count count, RunKeys run_keys, RunTotals run_totals,
                   CountOutput run_count, Operator combine, Env& env) {
  detail::scan_into<detail::RunTotal<ValueOf<Values>>>(
      detail::RunInput<Keys, Values>{keys, values}, count, detail::CombineWithinRun<Operator>{combine},
      detail::RunSink<Keys, RunKeys, RunTotals>{keys, run_keys, run_totals, run_count}, env);
}

}  // namespace starling::primitives
