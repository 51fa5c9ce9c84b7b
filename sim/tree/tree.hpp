// Finds the octree's shape from sorted keys. No count visits the host; if the nodes do not fit, the gate
// closes.
#pragma once

#include <algorithm>
#include <stdexcept>

#include "primitives/compact/reduce_by_key.hpp"
#include "primitives/core/operators.hpp"
#include "primitives/sort/sort.hpp"
#include "sim/execution/borrowed.hpp"
#include "sim/particles/particle_arrays.hpp"
#include "sim/tree/topology.hpp"

namespace starling::sim::detail {

template <class Env>
class Tree {
 public:
  /// `spent` must last from the sort to the end of a rebuild.
  Tree(const Env& env, const ParticleArrays& particles, const Key* sorted_keys, BorrowedArena& spent,
       Index leaf_capacity)
      : env_(env),
        gate_(particles.gate),
        counters_(env.executor().memory()),
        shape_(env.executor().memory()) {
    topology_.particle_count = particles.size;
    topology_.paths = {sorted_keys, nullptr};
    topology_.lacks_fine_keys = counters_.allocate_zeroed<Index>(1);
    topology_.split_depth = spent.allocate<DepthRun>(depth_runs());
    topology_.leaf_depth = spent.allocate<DepthRun>(depth_runs());
    topology_.tree.counts = counters_.allocate_zeroed<TreeCounts>(1);
    reserve(leaf_capacity);
  }

  [[nodiscard]] const TreeArrays& arrays() const { return topology_.tree; }

  void use_fine_keys(const Key* fine_keys) { topology_.paths.fine_keys = fine_keys; }

  /// Discards the tree and makes room for this many leaves and half as many parents.
  void reserve(Index leaves) {
    TreeArrays& tree = topology_.tree;
    const Index nodes = leaves + leaves / 2;
    if (nodes > Children::most_nodes) throw std::runtime_error("the tree needs more than 2^29 nodes");
    shape_.release_all();
    tree.leaf_capacity = leaves;
    tree.node_capacity = nodes;
    tree.leaf_node = shape_.allocate<Index>(leaves);
    tree.node = shape_.allocate<Node>(nodes);
    tree.particles = shape_.allocate<Range>(nodes);
    tree.parent = shape_.allocate<Index>(nodes);
    tree.arrivals = shape_.allocate_zeroed<Index>(nodes);
  }

  /// For what is found anew in every step. Must follow `reserve`.
  void take_room(BorrowedArena& room) {
    TreeArrays& tree = topology_.tree;
    tree.body = room.allocate<Body>(topology_.particle_count);
    tree.box = room.allocate<Box<float>>(tree.node_capacity);
    tree.mass = room.allocate<float>(tree.node_capacity);
    tree.level = room.allocate<Level>(tree.node_capacity);
    topology_.leaf_first = room.allocate<Index>(tree.leaf_capacity);
    topology_.seam_level = room.allocate<Depth>(tree.leaf_capacity);
    topology_.sorted_level = room.allocate<Depth>(tree.leaf_capacity);
    topology_.sorted_seam = room.allocate<Index>(tree.leaf_capacity);
    topology_.parent_first = room.allocate<Index>(tree.leaf_capacity);
    topology_.node_after = room.allocate<Index>(tree.leaf_capacity);
  }

  void rebuild() {
    using namespace primitives;
    auto& executor = env_.executor();
    const Topology topology = topology_;
    const TreeArrays tree = topology.tree;
    const auto leaves = stored(&tree.counts->leaves, tree.leaf_capacity);
    const auto parents = stored(&tree.counts->parents, tree.leaf_capacity);

    // The first particle of each leaf.
    executor.for_each(depth_runs() * DepthRun::size,
                      [=] STARLING_DEVICE(Index i) { topology.find_split_depth(i); });
    executor.for_each(depth_runs(), [=] STARLING_DEVICE(Index run) { topology.find_leaf_depths(run); });
    reduce_by_key(LeafOfParticle{topology}, counting<Index>(0), topology.particle_count, discard(),
                  topology.leaf_first, leaves, Min{}, env_);

    // The first seam of each parent.
    executor.for_each(leaves, [=] STARLING_DEVICE(Index seam) { topology.find_level(seam); });
    sort_pairs(topology.seam_level, counting<Index>(0), leaves, topology.sorted_level, topology.sorted_seam,
               env_, primitives::SortOrder{0, seam_level_bits});
    reduce_by_key(OwnerOfSeam{topology}, counting<Index>(0), leaves, discard(), topology.parent_first,
                  parents, Min{}, env_);

    Gate* gate = gate_;
    executor.for_each(1, [=] STARLING_DEVICE(Index /*only*/) {
      TreeCounts& counts = *tree.counts;
      counts.nodes = counts.leaves == 0 ? 0 : counts.leaves + counts.parents - 1;
      if (*topology.lacks_fine_keys != 0) {
        *topology.lacks_fine_keys = 0;
        gate->close(Shortage::fine_keys, 0);
      } else if (counts.leaves > tree.leaf_capacity || counts.nodes > tree.node_capacity) {
        gate->close(Shortage::tree_nodes, maximum(counts.leaves, counts.nodes / 3 * 2 + 2));
      }
    });

    executor.for_each(parents, [=] STARLING_DEVICE(Index parent) { topology.number_children(parent); });
    executor.for_each(leaves, [=] STARLING_DEVICE(Index item) {
      topology.place_leaf(item);
      if (item < tree.counts->parents) topology.place_parent(item);
    });
  }

 private:
  [[nodiscard]] Index depth_runs() const { return simt::divide_up(topology_.particle_count, DepthRun::size); }

  Env env_;
  Gate* gate_;
  simt::Arena counters_;
  simt::Arena shape_;
  Topology topology_{};
};

}  // namespace starling::sim::detail
