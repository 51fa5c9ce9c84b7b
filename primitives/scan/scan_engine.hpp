// The scan under every scan-like algorithm. They differ in their sink, which has two members:
//
//   put(index, count, before, through)   the sums without and with an item; `before` is undefined for item 0
//   no_items()                           called once in place of `put` when the count is zero
#pragma once

#include "primitives/core/environment.hpp"
#include "primitives/executor/chunks.hpp"
#include "primitives/scan/scan_kernel.hpp"

namespace starling::primitives::detail {

template <class T, class Input, class Operator, class Sink, class Env>
  requires(Env::cooperative)
void scan_into(Input input, Count count, Operator combine, Sink sink, Env& env) {
  using Kernel = ScanKernel<typename Env::Tuning, T, Input, Operator, Sink>;
  const Index tiles = divide_up(count.capacity(), Kernel::tile_size);
  auto [words, totals, prefixes] = env.template temporaries<Index, T, T>(tiles + 1, tiles, tiles);
  env.executor().clear(words, (tiles + 1) * sizeof(Index));
  env.executor().launch(Kernel{input, count, combine, sink, {words + 1, totals, prefixes}, words}, tiles);
}

template <class T, class Input, class Operator, class Sink, class Env>
  requires(!Env::cooperative)
void scan_into(Input input, Count count, Operator combine, Sink sink, Env& env) {
  const Chunks chunks{count.value()};
  T* prefixes = std::get<0>(env.template temporaries<T>(Chunks{count.capacity()}.count()));
  if (chunks.items == 0) {
    sink.no_items();
    return;
  }
  const Index earlier_chunks = chunks.count() - 1;
  env.executor().for_each_task(
      earlier_chunks, [&](Index chunk) { prefixes[chunk] = fold_chunk<T>(input, chunks, chunk, combine); });
  for (Index chunk = 1; chunk < earlier_chunks; ++chunk) {
    prefixes[chunk] = combine(prefixes[chunk - 1], prefixes[chunk]);
  }
  env.executor().for_each_task(chunks.count(), [&](Index chunk) {
    T before = chunk > 0 ? prefixes[chunk - 1] : T{};
    for (Index item = Chunks::begin(chunk); item < chunks.end(chunk); ++item) {
      const T value = input[item];
      const T through = item == 0 ? value : combine(before, value);
      sink.put(item, chunks.items, before, through);
      before = through;
    }
  });
}

}  // namespace starling::primitives::detail
