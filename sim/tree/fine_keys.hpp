// Orders crowded particles by a second key, which divides their cell as finely as the first divides the root.
// Without it, one distant particle could leave all the others in one cell, and the cost would be quadratic.
//
// Particles are crowded if more than a leaf's worth have the same key. No others are touched, so a step with
// none has the same result with or without this stage, and it can be left out until first needed.
#pragma once

#include "primitives/compact/select.hpp"
#include "primitives/memory/arena.hpp"
#include "primitives/sort/sort.hpp"
#include "sim/tree/keys.hpp"
#include "sim/tree/tree_arrays.hpp"

namespace starling::sim::detail {

struct IsCrowded {
  const Key* sorted_keys;
  Index count;

  STARLING_INLINE bool operator()(Index place) const {
    const Key key = sorted_keys[place];
    Index first = place;
    while (first > 0 && place - first < leaf_size && sorted_keys[first - 1] == key) --first;
    return first + leaf_size < count && sorted_keys[first + leaf_size] == key;
  }
};

class FineKeys {
 public:
  FineKeys(primitives::Memory& memory, Index particles) : storage_(memory), capacity_(particles) {}

  /// By sorted place; undefined where the particle is not crowded.
  [[nodiscard]] const Key* keys() const { return keys_; }

  /// Changes `order` where it is crowded. fine_key_of(i) is for the particle that `order` calls i.
  template <class FineKeyOf, class Env>
  void refine(const Key* sorted_keys, Index* order, FineKeyOf fine_key_of, Key* scratch,
              const Env& env) const {
    using namespace primitives;
    auto& executor = env.executor();
    const simt::Count<Index> crowded(crowded_count_, capacity_);
    select_if(counting<Index>(0), capacity_, places_, stored(crowded_count_, capacity_),
              IsCrowded{sorted_keys, capacity_}, env);

    // Two stable sorts: by the second key, then by the first.
    executor.for_each(crowded, [=, places = places_]
                      STARLING_DEVICE(Index i) { scratch[i] = fine_key_of(order[places[i]]); });
    sort_pairs(scratch, counting<Index>(0), crowded, sorted_, by_second_, env,
               primitives::SortOrder{0, key_bits});
    executor.for_each(crowded, [=, places = places_, by_second = by_second_]
                      STARLING_DEVICE(Index i) { scratch[i] = sorted_keys[places[by_second[i]]]; });
    sort_pairs(scratch, counting<Index>(0), crowded, keys_, by_both_, env,
               primitives::SortOrder{0, key_bits});

    executor.for_each(crowded, [=, places = places_, by_second = by_second_, by_both = by_both_, keys = keys_,
                                sorted = sorted_] STARLING_DEVICE(Index i) {
      keys[places[i]] = sorted[by_both[i]];
      by_both[i] = order[places[by_second[by_both[i]]]];
    });
    executor.for_each(crowded, [=, places = places_, moved = by_both_]
                      STARLING_DEVICE(Index i) { order[places[i]] = moved[i]; });
  }

 private:
  simt::Arena storage_;
  Index capacity_;
  Index* crowded_count_ = storage_.allocate<Index>(1);
  Index* places_ = storage_.allocate<Index>(capacity_);
  Index* by_second_ = storage_.allocate<Index>(capacity_);
  Index* by_both_ = storage_.allocate<Index>(capacity_);
  Key* sorted_ = storage_.allocate<Key>(capacity_);
  Key* keys_ = storage_.allocate<Key>(capacity_);
};

}  // namespace starling::sim::detail
