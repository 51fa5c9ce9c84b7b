// From particles in the sort buffer to their gravity: all that a simulation shares with gravity called alone.
#pragma once

#include "sim/gravity/self_gravity.hpp"
#include "sim/tree/capacities.hpp"

namespace starling::sim::detail {

template <class Env>
struct TreeCode {
  TreeCode(const Env& env, const RootCube* cube, SystemScale scale, Capacities room)
      : sort(env, cube),
        tree(env, sort, room.leaves),
        active(env, tree.arrays()),
        gravity(env, tree, active, scale, room.list_chunks) {}

  void add_stages(StageList& list, const ParticleArrays& particles, const Settings& settings) {
    sort.add_stages(list, particles);
    tree.add_stage(list, particles);
    gravity.add_stages(list, particles, settings);
  }

  /// The stages must then be listed anew.
  void make_room(const Gate& closed) {
    if (closed.shortage == Shortage::fine_keys) sort.use_fine_keys();
    if (closed.shortage == Shortage::tree_nodes) tree.reserve(closed.needed + closed.needed / 4);
    if (closed.shortage == Shortage::interaction_lists)
      gravity.reserve_lists(std::size_t{closed.needed} * 3 / 2);
  }

  SpatialSort<Env> sort;
  Tree<Env> tree;
  ActiveSets<Env> active;
  SelfGravity<Env> gravity;
};

}  // namespace starling::sim::detail
