// Copies some of the items, in order. The output must not overlap the input.
#pragma once

#include "primitives/compact/compact.hpp"

namespace starling::primitives {
namespace detail {

template <class T, class Predicate>
STARLING_INLINE unsigned marks_of(const Run<T, scan_run>& run, const Predicate& predicate) {
  unsigned marks = 0;
  STARLING_UNROLL
  for (unsigned place = 0; place < scan_run; ++place) marks |= predicate(run[place]) ? 1U << place : 0;
  return marks;
}

template <class Input, class Predicate>
struct PredicateMarker {
  struct Loaded {
    Run<ValueOf<Input>, scan_run> keys;
  };

  Input keys;
  Predicate predicate;

  [[nodiscard]] STARLING_INLINE bool is_aligned() const { return detail::is_aligned<scan_run>(keys, 0); }

  template <bool whole, class Offset>
  [[nodiscard]] STARLING_INLINE Loaded load(Offset first, Offset end) const {
    return {load_run<scan_run, whole>(keys, first, end)};
  }

  [[nodiscard]] STARLING_INLINE unsigned marks(const Loaded& loaded, std::uint64_t /*first*/) const {
    return marks_of(loaded.keys, predicate);
  }
};

template <class Input, class Flags>
struct FlagMarker {
  struct Loaded {
    Run<ValueOf<Input>, scan_run> keys;
    Run<ValueOf<Flags>, scan_run> flags;
  };

  Input keys;
  Flags flags;

  [[nodiscard]] STARLING_INLINE bool is_aligned() const {
    return detail::is_aligned<scan_run>(keys, 0) && detail::is_aligned<scan_run>(flags, 0);
  }

  template <bool whole, class Offset>
  [[nodiscard]] STARLING_INLINE Loaded load(Offset first, Offset end) const {
    return {load_run<scan_run, whole>(keys, first, end), load_run<scan_run, whole>(flags, first, end)};
  }

  STARLING_INLINE static unsigned marks(const Loaded& loaded, std::uint64_t /*first*/) {
    return marks_of(loaded.flags, [](const auto& flag) { return static_cast<bool>(flag); });
  }
};

}  // namespace detail

/// Copies the items for which predicate(item) is true, and stores how many there are.
template <class Input, class Size, class Output, class Integer, class Predicate, class Env>
void select_if(Input input, Size count, Output output, StoredCount<Integer> selected, Predicate predicate,
               const Env& env) {
  detail::compact(detail::PredicateMarker<Input, Predicate>{input, predicate}, constant(detail::NoValue{}),
                  detail::count_in(count, env), output, discard(), selected, Sum{}, env);
}

/// Copies the items whose flags are not zero.
template <class Input, class Flags, class Size, class Output, class Integer, class Env>
void select_flagged(Input input, Flags flags, Size count, Output output, StoredCount<Integer> selected,
                    const Env& env) {
  detail::compact(detail::FlagMarker<Input, Flags>{input, flags}, constant(detail::NoValue{}),
                  detail::count_in(count, env), output, discard(), selected, Sum{}, env);
}

}  // namespace starling::primitives
