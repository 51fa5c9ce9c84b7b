// The passes of a least-significant-digit radix sort: which digit each takes, and where it reads and writes.
#pragma once

#include "primitives/sort/key_order.hpp"

namespace starling::primitives::detail {

struct Digit {
  unsigned shift;
  unsigned mask;

  template <class Word>
  [[nodiscard]] STARLING_INLINE unsigned of(Word word) const {
    return static_cast<unsigned>(word >> shift) & mask;
  }
};

template <unsigned digit_bits, class Key>
STARLING_INLINE unsigned passes_for(const KeyOrder<Key>& order) {
  return at_least(divide_up(order.bits(), digit_bits), 1);  // with no bits, one pass copies the input
}

template <unsigned digit_bits, class Key>
STARLING_INLINE Digit digit_of_pass(const KeyOrder<Key>& order, unsigned pass) {
  const unsigned bits = at_most(order.bits() - pass * digit_bits, digit_bits);
  return {bits == 0 ? 0 : order.begin() + pass * digit_bits, (1U << bits) - 1};
}

/// The first pass reads the task's input and the last writes its output; a null array stands for those.
template <class Task>
struct Pass {
  using Arrays = Pairs<typename Task::Key*, typename Task::Value*>;
  Digit digit;
  Arrays from;
  Arrays to;
};

/// Passes alternate between two pairs of arrays. An output that is a plain array serves as one of them.
template <unsigned digit_bits, class Task>
class PassPlan {
 public:
  using Key = typename Task::Key;
  using Value = typename Task::Value;

  PassPlan(const Task& task, std::uint64_t capacity) : task_(task), capacity_(capacity) {}

  [[nodiscard]] unsigned passes() const { return passes_for<digit_bits>(task_.order); }
  [[nodiscard]] std::uint64_t spare_keys() const { return spare_arrays(reuses_keys) * capacity_; }
  [[nodiscard]] std::uint64_t spare_values() const {
    return Task::has_values ? spare_arrays(reuses_values) * capacity_ : 0;
  }

  [[nodiscard]] Pass<Task> pass(unsigned number, Key* keys, Value* values) const {
    using Arrays = typename Pass<Task>::Arrays;
    const auto written_by = [&](unsigned writer) {
      if (writer >= passes() - 1) return Arrays{};
      if ((passes() - writer) % 2 == 0) return Arrays{keys, values};
      return Arrays{second(keys, task_.output.keys),
                    Task::has_values ? second(values, task_.output.values) : values};
    };
    return {digit_of_pass<digit_bits>(task_.order, number), written_by(number - 1), written_by(number)};
  }

 private:
  static constexpr bool reuses_keys = std::is_same_v<decltype(Task::output.keys), Key*>;
  static constexpr bool reuses_values = std::is_same_v<decltype(Task::output.values), Value*>;

  [[nodiscard]] unsigned spare_arrays(bool reuses) const { return at_most(passes() - 1, reuses ? 1 : 2); }

  template <class T, class Output>
  [[nodiscard]] T* second(T* spare, const Output& output) const {
    if constexpr (std::is_same_v<Output, T*>) {
      return output;
    } else {
      return spare + capacity_;
    }
  }

  Task task_;
  std::uint64_t capacity_;
};

}  // namespace starling::primitives::detail
