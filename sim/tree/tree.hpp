// Finds the octree's shape from sorted keys. No count visits the host; if the nodes do not fit, the gate
// closes.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "primitives/compact/reduce_by_key.hpp"
#include "primitives/core/operators.hpp"
#include "primitives/memory/arena.hpp"
#include "sim/tree/spatial_sort.hpp"
#include "sim/tree/topology.hpp"

namespace starling::sim::detail {

template <class Env>
class Tree {
 public:
  Tree(const Env& env, const SpatialSort<Env>& sort, Index leaf_capacity)
      : env_(env), sort_(sort), counters_(env.executor().memory()), shape_(env.executor().memory()) {
    topology_.lacks_fine_keys = counters_.allocate_zeroed<Index>(1);
    topology_.tree.counts = counters_.allocate_zeroed<TreeCounts>(1);
    reserve(leaf_capacity);
  }

  [[nodiscard]] const TreeArrays& arrays() const { return topology_.tree; }
  [[nodiscard]] Elsewhere& elsewhere() { return topology_.tree.elsewhere; }
  [[nodiscard]] Key* sorted_keys() const { return sort_.sorted_keys(); }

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

  /// The same, but keeps the tree.
  void enlarge(Index leaves) {
    const TreeArrays old = topology_.tree;
    const simt::Arena old_shape = std::exchange(shape_, simt::Arena(env_.executor().memory()));
    reserve(leaves);
    const TreeArrays& tree = topology_.tree;
    env_.executor().for_each(old.node_capacity, [old, tree] STARLING_DEVICE(Index node) {
      if (node < old.leaf_capacity) tree.leaf_node[node] = old.leaf_node[node];
      tree.node[node] = old.node[node];
      tree.particles[node] = old.particles[node];
      tree.parent[node] = old.parent[node];
    });
  }

  /// The shape lasts until the next rebuild, so it has memory of its own.
  Stage& add_stage(StageList& list, const ParticleArrays& particles) {
    capacity_ = particles.capacity;
    most_owned_ = particles.most_owned;
    has_gas_ = particles.features.has(Feature::gas);
    const Index leaves = topology_.tree.leaf_capacity;
    return list.add("build tree", &StageTimes::tree, [this](const ParticleArrays& p) { rebuild(p); })
        .runs(Runs::when_rebuilding)
        .reads({"sorted keys"})
        .borrows("seams",
                 {room_for(topology_.split_depth, depth_runs()), room_for(topology_.leaf_depth, depth_runs()),
                  room_for(topology_.leaf_first, leaves), room_for(topology_.seam_level, leaves),
                  room_for(topology_.sorted_level, leaves), room_for(topology_.sorted_seam, leaves),
                  room_for(topology_.parent_first, leaves), room_for(topology_.node_after, leaves)})
        .may_run_out_of_room();
  }

  /// With a clock, substeps may be sparse. It must precede the listing of the stages.
  void coast_by(const Clock* clock, const Gate* gate) {
    topology_.tree.coasting = {
        clock != nullptr ? gate : nullptr, clock, nullptr, nullptr, nullptr, nullptr, nullptr};
  }

  /// Declares that this stage runs a `GeometryVisitor`. Pictures read the result between steps.
  void finds_geometry_in(StageList& list, Stage& stage) {
    TreeArrays& tree = topology_.tree;
    stage.reads({"position", "mass", "type", "level"})
        .borrows("geometry",
                 {room_for(tree.body, capacity_), room_for(tree.box, tree.node_capacity),
                  room_for(tree.mass, tree.node_capacity), room_for(tree.level, tree.node_capacity),
                  room_for(tree.has_gas, has_gas_ ? tree.node_capacity : 0)});
    list.kept.emplace_back("geometry");
    Coasting& coasting = tree.coasting;
    if (coasting.gate == nullptr) return;
    stage.reads({"velocity"})
        .borrows("coasting", {room_for(coasting.motion, tree.node_capacity),
                              room_for(coasting.fitting, tree.node_capacity),
                              room_for(coasting.live_children, tree.node_capacity),
                              room_for(coasting.is_stirred, has_gas_ ? tree.node_capacity : 0),
                              room_for(coasting.live_leaves, tree.leaf_capacity)});
    for (const Loan& loan : stage.loans) list.carried.push_back(loan.name);
  }

  void rebuild(const ParticleArrays& particles) const {
    const Topology topology = topology_for(particles);
    find_depths(topology);
    find_leaves(topology, particles);
    find_parents(topology, particles.gate);
  }

  [[nodiscard]] Topology topology_for(const ParticleArrays& particles) const {
    Topology topology = topology_;
    topology.particles = particles.population;
    topology.paths = sort_.paths();
    return topology;
  }

  void find_depths(const Topology& topology) const {
    auto& executor = env_.executor();
    executor.for_each(depth_runs() * DepthRun::size,
                      [=] STARLING_DEVICE(Index i) { topology.find_split_depth(i); });
    executor.for_each(depth_runs(), [=] STARLING_DEVICE(Index run) { topology.find_leaf_depths(run); });
  }

  /// The first particle of each.
  void find_leaves(const Topology& topology, const ParticleArrays& particles) const {
    using namespace primitives;
    reduce_by_key(LeafOfParticle{topology}, counting<Index>(0), particles.owned(), discard(),
                  topology.leaf_first, stored(&topology.tree.counts->leaves, topology.tree.leaf_capacity),
                  Min{}, env_);
  }

  void find_parents(const Topology& topology, Gate* gate) const {
    using namespace primitives;
    auto& executor = env_.executor();
    const TreeArrays tree = topology.tree;
    const auto leaves = stored(&tree.counts->leaves, tree.leaf_capacity);
    const auto parents = stored(&tree.counts->parents, tree.leaf_capacity);

    // The first seam of each parent.
    executor.for_each(leaves, [=] STARLING_DEVICE(Index seam) { topology.find_level(seam); });
    sort_pairs(topology.seam_level, counting<Index>(0), leaves, topology.sorted_level, topology.sorted_seam,
               env_, primitives::SortOrder{0, seam_level_bits});
    reduce_by_key(OwnerOfSeam{topology}, counting<Index>(0), leaves, discard(), topology.parent_first,
                  parents, Min{}, env_);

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
  [[nodiscard]] Index depth_runs() const { return simt::divide_up(most_owned_, DepthRun::size); }

  Env env_;
  const SpatialSort<Env>& sort_;
  Index capacity_ = 0;
  Index most_owned_ = 0;
  bool has_gas_ = false;
  simt::Arena counters_;
  simt::Arena shape_;
  Topology topology_{};
};

}  // namespace starling::sim::detail
