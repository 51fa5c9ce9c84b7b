// Stable sorts of integer and floating-point keys. The outputs must not overlap the inputs.
#pragma once

#include "primitives/sort/radix/radix_sort.hpp"
#include "primitives/sort/sample/sample_sort.hpp"

namespace starling::primitives {
namespace detail {

template <class Task, class Offset, class Env>
void run_sort(const Task& task, Count<Offset> count, const Env& env) {
  if constexpr (Env::cooperative && sizeof(typename Task::Key) == 8) {
    if (task.order.bits() > 32 && count.capacity() <= most_sample_sorted<typename Env::Tuning>) {
      sample_sort(task, count, env);
      return;
    }
  }
  radix_sort(task, count, env);
}

}  // namespace detail

template <class Keys, class Values, class Size, class SortedKeys, class SortedValues, class Env>
void sort_pairs(Keys keys, Values values, Size count, SortedKeys sorted_keys, SortedValues sorted_values,
                const Env& env, const SortOrder& order = {}) {
  using Task = detail::SortTask<Keys, Values, SortedKeys, SortedValues>;
  detail::run_sort(
      Task{{keys, values}, {sorted_keys, sorted_values}, detail::KeyOrder<typename Task::Key>(order)},
      detail::count_in(count, env), env);
}

template <class Keys, class Size, class SortedKeys, class Env>
void sort_keys(Keys keys, Size count, SortedKeys sorted_keys, const Env& env, const SortOrder& order = {}) {
  primitives::sort_pairs(keys, constant(detail::NoValue{}), count, sorted_keys, discard(), env, order);
}

}  // namespace starling::primitives
