// Reduce-then-scan on the CPU: gives each unit of work its exclusive prefix, in the pairwise order.
#pragma once

#include <utility>

#include "primitives/core/pairwise.hpp"
#include "primitives/executor/chunks.hpp"
#include "primitives/executor/environment.hpp"

namespace starling::primitives::detail {

/// Calls visit(i, exclusive prefix of i) over a span, and returns its total. `visit` returns the total of i.
template <class T, class Offset, class Operator, class Visit>
T spread_span(Offset first, Offset size, const Maybe<T>& before, const Operator& combine,
              const Visit& visit) {
  if (size == 1) return visit(first, before);
  const Offset left = left_part(size);
  const T total = spread_span(first, left, before, combine, visit);
  return combine(
      total, spread_span<T, Offset>(first + left, size - left, before.then(total, combine), combine, visit));
}

/// A unit is `unit_size` items. total_of(unit) and finish(unit, exclusive prefix) both return the unit's
/// total. `of_chunk` is scratch, with an entry for each chunk.
template <unsigned unit_size, class T, class Offset, class Operator, class TotalOf, class Finish,
          class Executor>
void scan_units(Chunks<Offset> chunks, Maybe<T>* of_chunk, const Maybe<T>& start, const Operator& combine,
                const TotalOf& total_of, const Finish& finish, Executor& executor) {
  if (chunks.items == 0) return;
  const auto units_in = [&](Offset chunk) { return divide_up(chunks.size(chunk), unit_size); };
  // Reduce each chunk, replace the totals by their exclusive prefixes, then scan within each chunk. No prefix
  // depends on the last chunk's total, so any value stands in for it.
  executor.for_each_task(chunks.count() - 1, [&](Offset chunk) {
    of_chunk[chunk] = {
        fold_span<T, Offset>(total_of, chunks.begin(chunk) / unit_size, units_in(chunk), combine), true};
  });
  of_chunk[chunks.count() - 1] = {total_of(0), true};
  spread_span<T, Offset>(0, chunks.count(), start, combine, [&](Offset chunk, const Maybe<T>& before) {
    return std::exchange(of_chunk[chunk], before).value;
  });
  executor.for_each_task(chunks.count(), [&](Offset chunk) {
    spread_span<T, Offset>(chunks.begin(chunk) / unit_size, units_in(chunk), of_chunk[chunk], combine,
                           finish);
  });
}

}  // namespace starling::primitives::detail
