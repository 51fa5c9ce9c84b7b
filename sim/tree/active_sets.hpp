// The particles that get forces in this substep, and the leaves and nodes that hold any of them. The lists
// and their lengths stay in back-end memory. With one shared step they are everything, and cost nothing.
#pragma once

#include "primitives/compact/select.hpp"
#include "sim/execution/subset.hpp"
#include "sim/stages/stage.hpp"
#include "sim/tree/tree_arrays.hpp"

namespace starling::sim::detail {

struct IsActive {
  const Level* levels;
  const Gate* gate;

  STARLING_INLINE bool operator()(Index item) const {
    return item != no_node && levels[item] >= gate->first_active_level;
  }
};

struct IsActiveHere {
  TreeArrays tree;
  const Gate* gate;

  STARLING_INLINE bool operator()(Index node) const {
    return tree.level[node] >= gate->first_active_level && tree.is_here(node);
  }
};

/// The 32 slots of each of some leaves, as particles. A slot that is not in use is `no_node`.
struct ParticlesOfLeaves {
  const Index* leaves;
  const Range* particles_of;

  STARLING_INLINE Index operator[](Index slot) const {
    const Range range = particles_of[leaves[slot / leaf_size]];
    return slot % leaf_size < range.count ? range.first + slot % leaf_size : no_node;
  }
};

class ActiveSet {
 public:
  /// With `is_selected` false, all are always active.
  std::vector<Room> rooms(const Subset& all, bool is_selected) {
    *this = {};
    all_ = all;
    if (!is_selected) return {};
    return {room_for(count_, 1), room_for(items_, all.count.capacity())};
  }

  [[nodiscard]] const Index* count() const { return count_; }
  [[nodiscard]] Subset subset() const {
    return count_ != nullptr ? Subset{items_, {count_, all_.count.capacity()}} : all_;
  }

  template <class Candidates, class Test, class Env>
  void select(const Candidates& candidates, simt::Count<Index> count, const Test& is_active,
              const Env& env) const {
    if (count_ == nullptr) return;
    primitives::select_if(candidates, count, items_, primitives::stored(count_, all_.count.capacity()),
                          is_active, env);
  }

 private:
  Subset all_;
  Index* count_ = nullptr;
  Index* items_ = nullptr;
};

/// The particles of the live leaves, with gaps of `no_node`. Unless the substep is sparse they are all.
struct LiveParticles {
  TreeArrays tree;
  simt::Count<Index> slots;

  STARLING_INLINE Index operator[](Index slot) const {
    return tree.is_sparse() ? ParticlesOfLeaves{tree.coasting.live_leaves, tree.particles}[slot] : slot;
  }
};

/// How many the selects and the passes over live particles must look at.
struct CandidateCounts {
  Index active_slots;
  Index nodes;
  Index live_slots;
};

struct CountCandidates {
  static constexpr Index few = 2048;  // leaves

  TreeArrays tree;
  Subset leaves;
  const Population* population;
  CandidateCounts* counts;

  STARLING_DEVICE void operator()(Index /*only*/) const {
    const Index active = leaves.count.value();
    // The FMM then walks from the root for each leaf, and needs no nodes.
    const Index all_active = active + tree.elsewhere.active_leaves;
    const bool are_few = tree.is_sparse() ||
                         (all_active <= few && 8 * all_active <= tree.counts->leaves + tree.elsewhere.leaves);
    *counts = {active * leaf_size, are_few ? 0 : tree.counts->nodes,
               tree.is_sparse() ? tree.counts->live_leaves * leaf_size : population->owned};
  }
};

template <class Env>
class ActiveSets {
 public:
  ActiveSets(const Env& env, const TreeArrays& tree) : env_(env), tree_(tree) {}

  /// Where there are other ranks, it hears of the number of active leaves, and must set theirs.
  std::function<void(const Index* on_device)> share_count;

  [[nodiscard]] Subset particles() const { return particles_.subset(); }
  /// Of the particles. Null with one shared step.
  [[nodiscard]] const Index* count() const { return particles_.count(); }
  [[nodiscard]] Subset leaves() const { return leaves_.subset(); }
  [[nodiscard]] Subset nodes() const { return nodes_.subset(); }

  /// Whoever uses it must read "numbers of candidates".
  [[nodiscard]] LiveParticles live(const ParticleArrays& particles) const {
    return {tree_, tree_.coasting.gate != nullptr ? simt::Count<Index>{&candidates_->live_slots, most_slots()}
                                                  : particles.owned()};
  }

  /// In place of `add_stage`, in a step that has no tree.
  void takes_all_in(Stage& stage, const ParticleArrays& particles) {
    stage.borrows("active particles", particles_.rooms({nullptr, particles.owned()}, false));
  }

  /// The CPU's walks test each node as they come to it, and need no lists of nodes.
  void add_stage(StageList& list, const ParticleArrays& particles, bool has_levels, bool walks_nodes) {
    const bool lists_nodes = (has_levels || share_count) && Env::cooperative && walks_nodes;
    list.add("select active", &StageTimes::moments,
             [this, has_levels, lists_nodes](const ParticleArrays& p) {
               if (has_levels || lists_nodes) select(p);
             })
        .reads({"level", "geometry"})
        .borrows("numbers of candidates", {room_for(candidates_, 1)})
        .borrows("active particles", particles_.rooms({nullptr, particles.owned()}, has_levels))
        .borrows("active nodes", nodes_.rooms({nullptr, tree_.nodes()}, lists_nodes))
        .borrows("active leaves", leaves_.rooms({tree_.leaf_node, tree_.leaves()}, has_levels));
  }

 private:
  [[nodiscard]] Index most_slots() const {
    return static_cast<Index>(
        minimum<std::uint64_t>(std::uint64_t{tree_.leaf_capacity} * leaf_size, 1U << 31U));
  }

  /// Particles are sought only in the active leaves.
  void select(const ParticleArrays& particles) const {
    const IsActiveHere node_is_active{tree_, particles.gate};
    leaves_.select(tree_.leaf_node, tree_.leaves(), node_is_active, env_);
    if (share_count && leaves_.count() != nullptr) share_count(leaves_.count());
    env_.executor().for_each(1, CountCandidates{tree_, leaves(), particles.population, candidates_});
    particles_.select(ParticlesOfLeaves{leaves().items, tree_.particles},
                      {&candidates_->active_slots, most_slots()}, IsActive{particles.level, particles.gate},
                      env_);
    nodes_.select(primitives::counting<Index>(0), {&candidates_->nodes, tree_.node_capacity}, node_is_active,
                  env_);
  }

  Env env_;
  const TreeArrays& tree_;
  CandidateCounts* candidates_ = nullptr;
  ActiveSet particles_;
  ActiveSet leaves_;
  ActiveSet nodes_;
};

}  // namespace starling::sim::detail
