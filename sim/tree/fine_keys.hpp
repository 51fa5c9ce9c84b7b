// Orders crowded particles by a second key, which divides their cell as finely as the first divides the root.
// Without it, one distant particle could leave all the others in one cell, and the cost would be quadratic.
//
// Particles are crowded if more than a leaf's worth have the same key. No others are touched, so a step with
// none has the same result with or without this stage, and it can be left out until first needed.
#pragma once

#include "primitives/compact/select.hpp"
#include "primitives/sort/sort.hpp"
#include "sim/stages/stage.hpp"
#include "sim/tree/keys.hpp"
#include "sim/tree/tree_arrays.hpp"

namespace starling::sim::detail {

struct IsCrowded {
  const Key* sorted_keys;
  simt::Count<Index> count;

  STARLING_INLINE bool operator()(Index place) const {
    const Key key = sorted_keys[place];
    Index first = place;
    while (first > 0 && place - first < leaf_size && sorted_keys[first - 1] == key) --first;
    return first + leaf_size < count.value() && sorted_keys[first + leaf_size] == key;
  }
};

class FineKeys {
 public:
  Room room_for_keys(Index particles) { return room_for(keys_, particles); }

  std::vector<Room> room_for_work(Index particles) {
    return {room_for(crowded_count_, 1), room_for(places_, particles), room_for(by_second_, particles),
            room_for(by_both_, particles), room_for(sorted_, particles)};
  }

  /// By sorted place; undefined where the particle is not crowded.
  [[nodiscard]] const Key* keys() const { return keys_; }

  /// Changes `order` where it is crowded. fine_key_of(i) is for the particle that `order` calls i.
  template <class FineKeyOf, class Env>
  void refine(const Key* sorted_keys, Index* order, simt::Count<Index> particles, FineKeyOf fine_key_of,
              Key* scratch, const Env& env, primitives::MemoryResource& for_sorts) const {
    using namespace primitives;
    auto& executor = env.executor();
    const simt::Count<Index> crowded(crowded_count_, particles.capacity());
    select_if(counting<Index>(0), particles, places_, stored(crowded_count_, particles.capacity()),
              IsCrowded{sorted_keys, particles}, env);

    // Two stable sorts: by the second key, then by the first.
    executor.for_each(crowded, [=, places = places_]
                      STARLING_DEVICE(Index i) { scratch[i] = fine_key_of(order[places[i]]); });
    sort_pairs(scratch, counting<Index>(0), crowded, sorted_, by_second_, env.with(for_sorts),
               primitives::SortOrder{0, key_bits});
    executor.for_each(crowded, [=, places = places_, by_second = by_second_]
                      STARLING_DEVICE(Index i) { scratch[i] = sorted_keys[places[by_second[i]]]; });
    sort_pairs(scratch, counting<Index>(0), crowded, keys_, by_both_, env.with(for_sorts),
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
  Index* crowded_count_ = nullptr;
  Index* places_ = nullptr;
  Index* by_second_ = nullptr;
  Index* by_both_ = nullptr;
  Key* sorted_ = nullptr;
  Key* keys_ = nullptr;
};

}  // namespace starling::sim::detail
