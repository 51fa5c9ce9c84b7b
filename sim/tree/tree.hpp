// Builds the octree from sorted particles. No count visits the host; if the nodes do not fit, the gate
// closes.
#pragma once

#include <algorithm>
#include <stdexcept>

#include "primitives/compact/reduce_by_key.hpp"
#include "primitives/core/operators.hpp"
#include "primitives/memory/arena.hpp"
#include "primitives/sort/sort.hpp"
#include "sim/particles/particle_arrays.hpp"
#include "sim/tree/climb.hpp"
#include "sim/tree/geometry.hpp"
#include "sim/tree/topology.hpp"

namespace starling::sim::detail {

template <class Env>
class Tree {
 public:
  Tree(Env& env, const ParticleArrays& particles, const Key* sorted_keys, Index leaf_capacity)
      : env_(env), particles_(particles), per_particle_(env.executor()), per_node_(env.executor()) {
    topology_.particle_count = &particles.gate->particles;
    topology_.paths = {sorted_keys, nullptr};
    topology_.lacks_fine_keys = per_particle_.allocate_zeroed<Index>(1);
    topology_.split_depth = per_particle_.allocate<Depth>(particles.size);
    topology_.leaf_depth = per_particle_.allocate<Depth>(particles.size);
    topology_.tree.body = per_particle_.allocate<Body>(particles.size);
    topology_.tree.counts = per_particle_.allocate_zeroed<TreeCounts>(1);
    reserve(leaf_capacity);
  }

  [[nodiscard]] const TreeArrays& arrays() const { return topology_.tree; }

  void use_fine_keys(const Key* fine_keys) { topology_.paths.fine_keys = fine_keys; }

  /// Discards the tree and makes room for this many leaves and half as many parents.
  void reserve(Index leaves) {
    TreeArrays& tree = topology_.tree;
    const Index nodes = leaves + leaves / 2;
    if (nodes > Children::most_nodes) throw std::runtime_error("the tree needs more than 2^29 nodes");
    per_node_.release_all();
    tree.leaf_capacity = leaves;
    tree.node_capacity = nodes;
    tree.leaf_node = per_node_.allocate<Index>(leaves);
    tree.node = per_node_.allocate<Node>(nodes);
    tree.particles = per_node_.allocate<Range>(nodes);
    tree.parent = per_node_.allocate<Index>(nodes);
    tree.box = per_node_.allocate<Box<float>>(nodes);
    tree.mass = per_node_.allocate<float>(nodes);
    tree.arrivals = per_node_.allocate_zeroed<Index>(nodes);
    topology_.leaf_first = per_node_.allocate<Index>(leaves);
    topology_.sorted_level = per_node_.allocate<Depth>(leaves);
    topology_.sorted_seam = per_node_.allocate<Index>(leaves);
    topology_.parent_first = per_node_.allocate<Index>(leaves);
    topology_.node_after = per_node_.allocate<Index>(leaves);
  }

  void rebuild() {
    using namespace primitives;
    auto& executor = env_.executor();
    const Topology topology = topology_;
    const TreeArrays tree = topology.tree;
    const auto leaves = stored(&tree.counts->leaves, tree.leaf_capacity);
    const auto parents = stored(&tree.counts->parents, tree.leaf_capacity);

    // The first particle of each leaf.
    executor.for_each(particles_.count(), [=] STARLING_DEVICE(Index i) { topology.find_split_depth(i); });
    executor.for_each(particles_.count(), [=] STARLING_DEVICE(Index i) { topology.find_leaf_depth(i); });
    reduce_by_key(LeafOfParticle{topology}, counting<Index>(0), particles_.count(), discard(),
                  topology.leaf_first, leaves, Min{}, env_);

    // The first seam of each parent.
    sort_pairs(LevelOfSeam{topology}, counting<Index>(0), leaves, topology.sorted_level, topology.sorted_seam,
               env_, {.end_bit = seam_level_bits});
    reduce_by_key(OwnerOfSeam{topology}, counting<Index>(0), leaves, discard(), topology.parent_first,
                  parents, Min{}, env_);

    Gate* gate = particles_.gate;
    executor.for_each(1, [=] STARLING_DEVICE(Index /*only*/) {
      TreeCounts& counts = *tree.counts;
      counts.nodes = counts.leaves == 0 ? 0 : counts.leaves + counts.parents - 1;
      counts.leaf_places = std::uint64_t{counts.leaves} * leaf_size;
      if (*topology.lacks_fine_keys != 0) {
        *topology.lacks_fine_keys = 0;
        gate->close(Shortage::fine_keys, 0);
        counts = {};
      } else if (counts.leaves > tree.leaf_capacity || counts.nodes > tree.node_capacity) {
        gate->close(Shortage::tree_nodes, maximum(counts.leaves, counts.nodes / 3 * 2 + 2));
        counts = {};
      }
    });

    executor.for_each(parents, [=] STARLING_DEVICE(Index parent) { topology.number_children(parent); });
    executor.for_each(leaves, [=] STARLING_DEVICE(Index item) {
      topology.place_leaf(item);
      if (item < tree.counts->parents) topology.place_parent(item);
    });
    const GeometryVisitor geometry{tree, particles_.position, particles_.mass};
    climb(tree, geometry, executor);
    executor.for_each(
        stored(&tree.counts->leaf_places, std::uint64_t{tree.leaf_capacity} * leaf_size), [=]
        STARLING_DEVICE(std::uint64_t place) { geometry.store_body(place / leaf_size, place % leaf_size); });
  }

 private:
  Env& env_;
  ParticleArrays particles_;
  simt::Arena per_particle_;
  simt::Arena per_node_;
  Topology topology_{};
};

}  // namespace starling::sim::detail
