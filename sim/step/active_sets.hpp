// The particles that get forces in this substep, and the leaves and nodes that hold any of them. The lists
// and their lengths stay in back-end memory. With one shared step they are everything, and cost nothing.
#pragma once

#include "primitives/compact/select.hpp"
#include "sim/execution/borrowed.hpp"
#include "sim/execution/subset.hpp"
#include "sim/particles/particle_arrays.hpp"
#include "sim/tree/tree_arrays.hpp"

namespace starling::sim::detail {

class ActiveSet {
 public:
  ActiveSet() = default;

  /// With no `room`, all are always active.
  ActiveSet(const Subset& all, const Level* levels, const Gate* gate, BorrowedArena* room)
      : all_(all), is_active_{levels, gate} {
    if (room == nullptr) return;
    count_ = room->allocate<Index>(1);
    items_ = room->allocate<Index>(all.count.capacity());
  }

  [[nodiscard]] Subset subset() const {
    return count_ != nullptr ? Subset{items_, {count_, all_.count.capacity()}} : all_;
  }

  template <class Env>
  void select(const Env& env) const {
    if (count_ == nullptr) return;
    primitives::select_if(all_, all_.count, items_, primitives::stored(count_, all_.count.capacity()),
                          is_active_, env);
  }

  struct IsActive {
    const Level* levels;
    const Gate* gate;
    STARLING_INLINE bool operator()(Index item) const { return levels[item] >= gate->first_active_level; }
  };

 private:
  Subset all_;
  IsActive is_active_{};
  Index* count_ = nullptr;
  Index* items_ = nullptr;
};

struct ActiveSets {
  ActiveSet particles;
  ActiveSet leaves;
  ActiveSet nodes;

  static ActiveSets of(const ParticleArrays& particles, const TreeArrays& tree, BorrowedArena* room) {
    return {{{nullptr, simt::Count<Index>(particles.size)}, particles.level, particles.gate, room},
            {{tree.leaf_node, tree.leaves()}, tree.level, particles.gate, room},
            {{nullptr, tree.nodes()}, tree.level, particles.gate, room}};
  }
};

}  // namespace starling::sim::detail
