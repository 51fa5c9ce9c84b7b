// From particles in the sort buffer to their gravity: all that a simulation shares with gravity called alone.
#pragma once

#include "sim/gravity/self_gravity.hpp"
#include "sim/particles/system_scale.hpp"
#include "sim/tree/capacities.hpp"

namespace starling::sim::detail {

template <class Env>
struct TreeCode {
  /// `ranks` is null for a single one.
  TreeCode(const Env& env, const RootCube* cube, SystemScale system, Capacities room, Ranks* ranks = nullptr)
      : scale(system),
        sort(env, cube),
        tree(env, sort, room.leaves),
        domain(env, ranks, scale.particles, sort, tree, cube),
        active(env, tree.arrays()),
        gravity(env, tree, domain, active, scale, room.list_chunks) {
    if (ranks == nullptr) return;
    active.share_count = [this, ranks, &memory = env.executor().memory()](const Index* count) {
      const Index own = downloaded(memory, count);
      const std::vector<Index> all = ranks->gather(own);
      tree.elsewhere().active_leaves = std::reduce(all.begin(), all.end()) - own;
    };
  }

  void add_stages(StageList& list, const ParticleArrays& particles, const Settings& settings) {
    domain.configure(PeriodicBox::from(settings.box), particles.capacity);
    Sharing<Env>* const all = domain.sharing();
    if (all != nullptr) all->migration.add_stage(list, particles);
    sort.add_stages(list, particles, all != nullptr ? all->top.most_branches() : 0);
    Stage& building = tree.add_stage(list, particles);
    if (all != nullptr) all->take_over(building);
    gravity.add_stages(list, particles, settings);
  }

  /// The stages must then be listed anew.
  void make_room(const Gate& closed) {
    if (closed.shortage == Shortage::fine_keys) sort.use_fine_keys();
    if (closed.shortage == Shortage::tree_nodes) tree.reserve(closed.needed + closed.needed / 4);
    if (closed.shortage == Shortage::interaction_lists)
      gravity.reserve_lists(std::size_t{closed.needed} * 3 / 2);
  }

  SystemScale scale;  ///< If it changes, the stages must be listed anew.
  SpatialSort<Env> sort;
  Tree<Env> tree;
  Domain<Env> domain;
  ActiveSets<Env> active;
  SelfGravity<Env> gravity;
};

}  // namespace starling::sim::detail
