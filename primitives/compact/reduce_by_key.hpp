// One output for each group of equal neighbouring keys. The outputs must not overlap the inputs.
#pragma once

#include "primitives/compact/compact.hpp"

namespace starling::primitives {
namespace detail {

template <class Keys>
struct GroupMarker {
  struct Loaded {
    Run<ValueOf<Keys>, scan_run> keys;
    ValueOf<Keys> previous;
  };

  Keys keys;

  [[nodiscard]] STARLING_INLINE bool is_aligned() const { return detail::is_aligned<scan_run>(keys, 0); }

  template <bool whole, class Offset>
  [[nodiscard]] STARLING_INLINE Loaded load(Offset first, Offset end) const {
    return {load_run<scan_run, whole>(keys, first, end),
            read(keys, at_least(whole ? first : at_most(first, end), 1) - 1)};
  }

  template <class Offset>
  STARLING_INLINE static unsigned marks(const Loaded& loaded, Offset first) {
    unsigned marks = loaded.previous == loaded.keys[0] && first > 0 ? 0 : 1;
    STARLING_UNROLL
    for (unsigned place = 1; place < scan_run; ++place)
      marks |= loaded.keys[place - 1] == loaded.keys[place] ? 0 : 1U << place;
    return marks;
  }
};

}  // namespace detail

/// Writes each group's first key and its values combined in order, and stores how many groups there are.
template <class Keys, class Values, class Size, class GroupKeys, class GroupTotals, class Integer,
          class Operator, class Env>
void reduce_by_key(Keys keys, Values values, Size count, GroupKeys group_keys, GroupTotals group_totals,
                   StoredCount<Integer> groups, Operator combine, const Env& env) {
  detail::compact(detail::GroupMarker<Keys>{keys}, values, detail::count_in(count, env), group_keys,
                  group_totals, groups,
                  detail::operator_for<Env::determinism, detail::ValueOf<Values>>(combine), env);
}

/// Writes each group's first key and its length, and stores how many groups there are.
template <class Keys, class Size, class GroupKeys, class Lengths, class Integer, class Env>
void run_length_encode(Keys keys, Size count, GroupKeys group_keys, Lengths lengths,
                       StoredCount<Integer> groups, const Env& env) {
  using Offset = typename decltype(detail::count_in(count, env))::Offset;
  primitives::reduce_by_key(keys, constant(Offset{1}), count, group_keys, lengths, groups, Sum{}, env);
}

}  // namespace starling::primitives
