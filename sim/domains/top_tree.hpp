// Makes each rank's tree a part of the one that a single rank would build.
//
// A cell that a cut passes through is a top node, and every rank has those. Their other children are
// branches: nodes that lie wholly in one domain. A rank builds its tree from its own leaves and from the
// other ranks' branches, which stand in as leaves. An upsweep climbs to the rank's own branches, shares them,
// and goes on to the root.
#pragma once

#include "sim/domains/migration.hpp"
#include "sim/tree/coasting.hpp"
#include "sim/tree/tree.hpp"
#include "sim/tree/upsweep.hpp"

namespace starling::sim::detail {

struct Branch {
  Key key;              ///< Of its first particle.
  std::uint64_t first;  ///< In the global order.
  Index first_leaf;     ///< Among its owner's.
};

/// Whether a top node owns the seam before this leaf.
struct StartsBranch {
  Paths paths;
  const Index* leaf_first;
  KeyRange range;

  STARLING_INLINE bool operator()(Index leaf) const {
    if (leaf == 0) return true;
    const Index first = leaf_first[leaf];
    return paths.shared_depth(first - 1, first) / 3 * 3 < range.depth_within(paths.sorted_keys[first]);
  }
};

/// All ranks' branches, in the order of their keys.
struct Branches {
  const Branch* branch;  ///< One more marks the end.
  Index* node;
  Index count;
  Range own;
  Index own_leaves;

  [[nodiscard]] STARLING_INLINE bool is_own(Index number) const { return number - own.first < own.count; }

  /// Among the rank's own leaves and the others' branches.
  [[nodiscard]] STARLING_INLINE Index leaf_of(Index number) const {
    return is_own(number)       ? own.first + branch[number].first_leaf
           : number < own.first ? number
                                : number - own.count + own_leaves;
  }

  /// Calls visit(parent) for the top nodes that begin with this branch, which over all branches is each once.
  template <class Visit>
  STARLING_INLINE void for_each_begun(const TreeArrays& tree, Index number, const Visit& visit) const {
    for (Index child = node[number];
         child != 0 && tree.node[tree.parent[child]].children.range().first == child;)
      visit(child = tree.parent[child]);
  }
};

template <class Env>
class TopTree {
 public:
  TopTree(const Env& env, Courier<Env>& courier, Tree<Env>& tree, const Holding& holding, Setback& setback)
      : env_(env),
        courier_(courier),
        tree_(tree),
        holding_(holding),
        setback_(setback),
        branch_(memory()),
        branch_node_(memory()),
        sent_(memory()),
        received_(memory()),
        live_(memory()),
        parent_below_(memory()),
        stretch_(memory()),
        counts_(memory(), 1) {}

  [[nodiscard]] const Branches& branches() const { return branches_; }
  /// For each rank, and one more.
  [[nodiscard]] const std::vector<Index>& first_branches() const { return first_branch_; }
  [[nodiscard]] Index nodes() const { return nodes_; }

  /// The number of top nodes and branches, on the device.
  [[nodiscard]] const Index* common_nodes() const { return &counts_.data()->nodes; }

  /// A domain is at most seven cells on each level, on either side.
  [[nodiscard]] Index most_branches() const { return courier_.ranks().size() * (14 * bits_per_axis + 8); }

  Stage& add_loans(Stage& building) {
    const Index leaves = tree_.arrays().leaf_capacity;
    return building.changes({"sorted keys"})
        .borrows("leaves with branches", {room_for(own_first_, leaves), room_for(leaf_node_, leaves)})
        .needs_other_ranks();
  }

  template <class Visitor>
  void upsweep(const Visitor& visitor) {
    TreeArrays below = tree_.arrays();
    below.parent = parent_below_.data();
    detail::upsweep(below, visitor, env_.executor());
    share(visitor.results());

    TreeArrays above = tree_.arrays();
    above.counts = counts_.data();
    above.leaf_capacity = branches_.count;
    above.leaf_node = branches_.node;
    above.coasting.live_leaves = live_.data();
    detail::upsweep(above, visitor, env_.executor(), Starts::are_visited);
  }

  /// In a sparse substep, after `list_if_live`.
  void list_live_branches() {
    const TreeArrays tree = tree_.arrays();
    share(Columns(tree.coasting.is_stirred));
    memory().clear(&counts_.data()->live_leaves, sizeof(Index));
    // The counters of the upsweep are free for now.
    env_.executor().for_each(branches_.count, [tree, all = branches_, live = live_.data(),
                                               counts = counts_.data()] STARLING_DEVICE(Index number) {
      Index node = all.node[number];
      if (!is_live(tree, node)) return;
      live[simt::atomic_add(&counts->live_leaves, 1)] = node;
      while (node != 0 && simt::atomic_add(&tree.arrivals[tree.parent[node]], 1) == 0)
        node = tree.parent[node];
    });
    env_.executor().for_each(branches_.count, [tree, all = branches_] STARLING_DEVICE(Index number) {
      all.for_each_begun(tree, number, [&](Index top) {
        tree.coasting.live_children[top] = static_cast<std::uint8_t>(tree.arrivals[top]);
        tree.arrivals[top] = 0;
      });
    });
  }

  void rebuild(const ParticleArrays& particles) {
    Topology topology = tree_.topology_for(particles);
    topology.paths.first_place = static_cast<Index>(holding_.before % most_particles);
    find_own_leaves(topology, particles);
    if (!gather_branches(topology)) return;

    // The branches' keys follow the rank's own.
    const Index leaves = branches_.count - branches_.own.count + branches_.own_leaves;
    env_.executor().for_each(leaves, [=, all = branches_, own_first = own_first_, keys = tree_.sorted_keys(),
                                      owned = holding_.particles] STARLING_DEVICE(Index leaf) {
      if (leaf == 0) topology.tree.counts->leaves = leaves;
      const Index own_end = all.own.first + all.own_leaves;
      if (all.own.first <= leaf && leaf < own_end) {
        topology.leaf_first[leaf] = own_first[leaf - all.own.first];
        return;
      }
      // The one after the rank's last leaf marks its end.
      topology.leaf_first[leaf] = owned + (leaf + leaves - own_end) % leaves;
      keys[topology.leaf_first[leaf]] =
          all.branch[leaf < own_end ? leaf : leaf - own_end + all.own.end()].key;
    });
    topology.tree.leaf_node = leaf_node_;
    tree_.find_parents(topology, particles.gate);
    if (downloaded(memory(), particles.gate).shortage == Shortage::none) graft();
  }

  /// A cell that a cut passes through is too full, however few of its particles are here.
  void find_own_leaves(Topology topology, const ParticleArrays& particles) {
    tree_.find_depths(topology);
    env_.executor().for_each(std::min(holding_.particles, 2 * leaf_size),
                             [topology, holding = holding_] STARLING_DEVICE(Index end) {
                               const Index i = end % 2 == 0 ? end / 2 : holding.particles - 1 - end / 2;
                               Depth& depth = topology.leaf_depth[i / DepthRun::size].of[i % DepthRun::size];
                               depth = maximum<Depth>(
                                   depth, holding.keys.depth_within(topology.paths.sorted_keys[i]));
                             });
    topology.leaf_first = own_first_;
    tree_.find_leaves(topology, particles);
  }

  /// Returns false if any rank lacks room.
  bool gather_branches(const Topology& topology) {
    struct Part {
      Index leaves;
      Index branches;
      bool fits;
    };
    Ranks& ranks = courier_.ranks();
    const TreeArrays& tree = topology.tree;
    Part own{downloaded(memory(), tree.counts).leaves, 0, false};
    setback_.nodes = (own.leaves + most_branches()) * 3 / 2;
    own.fits = own.leaves + most_branches() <= tree.leaf_capacity;
    if (own.fits) {
      Index* const count = &counts_.data()->leaves;
      primitives::select_if(primitives::counting<Index>(0), simt::Count<Index>(own.leaves), leaf_node_,
                            primitives::stored(count, own.leaves),
                            StartsBranch{topology.paths, own_first_, holding_.keys}, env_);
      own.branches = downloaded(memory(), count);
    }
    env_.executor().for_each(own.branches,
                             [keys = topology.paths.sorted_keys, starts = leaf_node_, own_first = own_first_,
                              before = holding_.before, found = branch_.hold(own.branches)]
                             STARLING_DEVICE(Index number) {
                               const Index first = own_first[starts[number]];
                               found[number] = {keys[first], before + first, starts[number]};
                             });

    const std::vector<Part> parts = ranks.gather(own);
    setback_.is_short = !std::ranges::all_of(parts, &Part::fits);
    if (setback_.is_short) return false;
    std::vector<std::size_t> counts;
    Index leaves = 0;
    first_branch_ = {0};
    for (const Part& part : parts) {
      counts.push_back(part.branches);
      first_branch_.push_back(first_branch_.back() + part.branches);
      leaves += part.leaves;
    }
    std::vector<Branch> all =
        ranks.gather<Branch>(downloaded(memory(), branch_.data(), own.branches), counts);
    all.push_back({0, holding_.particles + downloaded(memory(), topology.particles).elsewhere, 0});
    branches_ = {branch_.upload(all),
                 branch_node_.hold(all.size()),
                 first_branch_.back(),
                 {first_branch_[ranks.rank()], own.branches},
                 own.leaves};
    tree_.elsewhere().leaves = tree_.elsewhere().active_leaves = leaves - own.leaves;
    return true;
  }

  /// Finds the branches' nodes, and gives them and the top nodes their particles.
  void graft() {
    auto& executor = env_.executor();
    nodes_ = downloaded(memory(), tree_.arrays().counts).nodes;
    Elsewhere& elsewhere = tree_.elsewhere();
    elsewhere.own = {holding_.before, holding_.before + holding_.particles};
    elsewhere.stretch = stretch_.hold(nodes_);
    live_.hold(branches_.count);
    const TreeArrays tree = tree_.arrays();
    const Branches all = branches_;
    Index* const parent_below = parent_below_.hold(nodes_);

    executor.for_each(std::max(nodes_, 1U), [=, nodes = nodes_, leaf_node = leaf_node_,
                                             counts = counts_.data()] STARLING_DEVICE(Index node) {
      if (node == 0) *counts = {all.count, 0, all.count, 0};
      if (node == 0) tree.counts->leaves = all.own_leaves;
      if (node >= nodes) return;
      if (node < all.own_leaves) tree.leaf_node[node] = leaf_node[all.own.first + node];
      const std::uint64_t first = tree.elsewhere.own.first + tree.particles[node].first;
      tree.elsewhere.stretch[node] = {first, first + tree.particles[node].count};
      parent_below[node] = tree.parent[node];
    });
    executor.for_each(all.count, [=, leaf_node = leaf_node_] STARLING_DEVICE(Index number) {
      const Stretch whole{all.branch[number].first, all.branch[number + 1].first};
      Index node = leaf_node[all.leaf_of(number)];
      if (!all.is_own(number)) tree.particles[node] = {Elsewhere::pruned, static_cast<Index>(whole.size())};
      while (tree.particles[node].count != whole.size()) node = tree.parent[node];
      all.node[number] = node;
      parent_below[node] = no_node;
      tree.elsewhere.stretch[node] = whole;
      all.for_each_begun(tree, number, [&](Index top) { tree.elsewhere.stretch[top].first = whole.first; });
      while (node != 0 && tree.node[tree.parent[node]].children.range().end() == node + 1)
        tree.elsewhere.stretch[node = tree.parent[node]].end = whole.end;
    });
    executor.for_each(all.count, [=, counts = counts_.data()] STARLING_DEVICE(Index number) {
      all.for_each_begun(tree, number, [&](Index top) {
        const Stretch own = tree.elsewhere.own.part_of(tree.elsewhere.stretch[top]);
        tree.particles[top] = {static_cast<Index>(own.first), static_cast<Index>(own.size())};
        simt::atomic_add(&counts->nodes, 1);
      });
    });

    const unsigned ranks = courier_.ranks().size();
    sharing_ = {{ranks, [&](unsigned from,
                            unsigned /*to*/) { return first_branch_[from + 1] - first_branch_[from]; }},
                {sent_.hold(std::size_t{ranks} * all.own.count)},
                {received_.hold(all.count)}};
    executor.for_each(std::max(ranks * all.own.count, all.count),
                      [=, sent = sent_.data(), received = received_.data()] STARLING_DEVICE(Index record) {
                        if (record < ranks * all.own.count)
                          sent[record] = all.node[all.own.first + record % all.own.count];
                        if (record < all.count - all.own.count)
                          received[record] =
                              all.node[record < all.own.first ? record : record + all.own.count];
                      });
  }

 private:
  [[nodiscard]] primitives::Memory& memory() const { return courier_.memory(); }

  /// Gives every rank these entries of every branch.
  void share(const Columns& columns) { courier_.carry(sharing_, columns); }

  Env env_;
  Courier<Env>& courier_;
  Tree<Env>& tree_;
  const Holding& holding_;
  Setback& setback_;

  Branches branches_{};
  std::vector<Index> first_branch_;
  Index nodes_ = 0;
  Route sharing_;

  Growing<Branch> branch_;
  Growing<Index> branch_node_;
  Growing<Index> sent_;
  Growing<Index> received_;
  Growing<Index> live_;
  Growing<Index> parent_below_;  ///< As the tree's, but a branch has none.
  Growing<Stretch> stretch_;
  primitives::Buffer<TreeCounts> counts_;  ///< Of the top tree, whose leaves are the branches.
  Index* own_first_ = nullptr;
  Index* leaf_node_ = nullptr;
};

}  // namespace starling::sim::detail
