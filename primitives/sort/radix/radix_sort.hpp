// A stable least-significant-digit radix sort, on either back end.
#pragma once

#include <algorithm>

#include "primitives/executor/chunks.hpp"
#include "primitives/executor/environment.hpp"
#include "primitives/sort/radix/histogram_kernel.hpp"
#include "primitives/sort/radix/scatter_kernel.hpp"

namespace starling::primitives::detail {

template <class T>
struct Zero {
  T* items;
  STARLING_INLINE void operator()(std::uint64_t item) const { items[item] = {}; }
};

template <unsigned rows, class Task, class Offset, class Env>
void radix_sort_in_tiles(const Task& task, Count<Offset> count, const Env& env) {
  using Tuning = typename Env::Tuning;
  using Histogram = HistogramKernel<Tuning, decltype(task.input.keys), Offset>;
  using Scatter = ScatterKernel<Tuning, rows, Task, Offset>;
  const PassPlan<Tuning::radix_bits, Task> plan(task, count.capacity());
  const unsigned passes = plan.passes();
  const Offset tiles = divide_up(count.capacity(), Scatter::tile_size);
  const std::size_t board_size = std::size_t{tiles} * Scatter::radix;
  const Index counters = passes * (Scatter::radix + 1);  // the histograms, then the tickets

  const Temporaries<typename Task::Key, typename Task::Value, Offset, Offset> room(
      env.resource(), plan.spare_keys(), plan.spare_values(), counters, board_size * at_most(passes, 2));
  if (room.is_size_query()) return;
  const auto [keys, values, histograms, boards] = room.arrays();
  auto* tickets = reinterpret_cast<Index*>(histograms + passes * Scatter::radix);

  auto& executor = env.executor();
  executor.for_each(counters, Zero<Offset>{histograms});
  executor.launch(Histogram{task.input.keys, task.order, count, histograms, boards, Scatter::tile_size},
                  divide_up(count.capacity(), Histogram::tile_size));
  for (unsigned pass = 0; pass < passes; ++pass) {
    Offset* next_board = pass + 1 < passes ? boards + (pass + 1) % 2 * board_size : nullptr;
    executor.launch(Scatter{task, plan.pass(pass, keys, values), count, histograms + pass * Scatter::radix,
                            boards + pass % 2 * board_size, next_board, tickets + pass},
                    tiles);
  }
}

template <class Task, class Offset, class Env>
  requires(Env::cooperative)
void radix_sort(const Task& task, Count<Offset> count, const Env& env) {
  using Tuning = typename Env::Tuning;
  constexpr unsigned item_bytes =
      at_least(at_least(sizeof(typename Task::Key), sizeof(typename Task::Value)), 4);
  constexpr unsigned rows = at_least(Tuning::radix_bytes / item_bytes, 1);
  if (count.capacity() <= Tuning::short_radix_limit) {
    radix_sort_in_tiles<divide_up(rows, 4)>(task, count, env);
  } else {
    radix_sort_in_tiles<rows>(task, count, env);
  }
}

/// One pass on the CPU: count each chunk's digits, scan the counts, scatter. `starts` is [chunk][digit].
template <unsigned radix, class From, class To, class Order, class Offset, class Executor>
void radix_pass_in_chunks(const From& from, const To& to, const Order& order, Digit digit,
                          Chunks<Offset> chunks, Offset* starts, Executor& executor) {
  executor.for_each_task(chunks.count(), [&](Offset chunk) {
    Offset counts[radix] = {};
    for (Offset item = chunks.begin(chunk); item < chunks.end(chunk); ++item) {
      ++counts[digit.of(order.encode(read(from.keys, item)))];
    }
    std::copy_n(counts, radix, starts + chunk * radix);
  });
  Offset total = 0;
  for (unsigned bin = 0; bin < radix; ++bin) {
    for (Offset chunk = 0; chunk < chunks.count(); ++chunk)
      total += std::exchange(starts[chunk * radix + bin], total);
  }
  executor.for_each_task(chunks.count(), [&](Offset chunk) {
    Offset next[radix];
    std::copy_n(starts + chunk * radix, radix, next);
    for (Offset item = chunks.begin(chunk); item < chunks.end(chunk); ++item) {
      const auto key = read(from.keys, item);
      const Offset place = next[digit.of(order.encode(key))]++;
      to.keys[place] = key;
      if constexpr (!std::is_same_v<ValueOf<decltype(from.values)>, NoValue>)
        to.values[place] = read(from.values, item);
    }
  });
}

template <class Task, class Offset, class Env>
  requires(!Env::cooperative)
void radix_sort(const Task& task, Count<Offset> count, const Env& env) {
  constexpr unsigned digit_bits = 8;
  constexpr unsigned radix = 1U << digit_bits;
  const PassPlan<digit_bits, Task> plan(task, count.capacity());
  const Temporaries<typename Task::Key, typename Task::Value, Offset> room(
      env.resource(), plan.spare_keys(), plan.spare_values(),
      Chunks<Offset>{count.capacity()}.count() * radix);
  if (room.is_size_query()) return;
  const auto [keys, values, starts] = room.arrays();
  const Chunks<Offset> chunks{count.value()};
  for (unsigned number = 0; number < plan.passes(); ++number) {
    const Pass<Task> pass = plan.pass(number, keys, values);
    const auto move_from = [&, starts = starts](const auto& from) {
      const auto move_to = [&](const auto& to) {
        radix_pass_in_chunks<radix>(from, to, task.order, pass.digit, chunks, starts, env.executor());
      };
      pass.to.keys == nullptr ? move_to(task.output) : move_to(pass.to);
    };
    pass.from.keys == nullptr ? move_from(task.input) : move_from(pass.from);
  }
}

}  // namespace starling::primitives::detail
