// Before a search, each rank sends the others the nodes and particles that their targets may reach. They go
// after the receiver's own, below the branch that they belong to, and last until the next search. The walks
// are one-sided and follow the links, so they find what a single rank would, in the same order.
#pragma once

#include "sim/domains/outline.hpp"
#include "sim/domains/top_tree.hpp"
#include "sim/tree/search.hpp"

namespace starling::sim::detail {

/// Where a node's parent and its first child or particle are, among the records of one message or of all that
/// a rank receives.
struct ExportLinks {
  Index parent;  ///< `no_node` for a branch.
  Index inside;  ///< `no_node` if nothing inside is sent.
};

/// A node for one other rank. The first places in a message are the sender's branches.
struct Export {
  Index node;
  unsigned rank;
  Index place;
  ExportLinks links;
};

/// Where this rank's records for one other begin.
struct MessageStart {
  Index node_sent;
  Index node_received;
  Index particle_sent;
  Index particle_received;
  // And that one's records for this rank.
  Index first_branch;
  Index first_record;
};

/// The part of the queue of exports that is being decided on.
struct QueueLevel {
  Index first;
  Index size;
  Index number;
  Index queued;  ///< With those for the next level.
};

struct AdvanceLevel {
  QueueLevel* level;
  Index capacity;

  STARLING_DEVICE void operator()(Index /*only*/) const {
    const auto [first, size, number, queued] = *level;
    if (size > 0) *level = {first + size, queued <= capacity ? queued - first - size : 0, number + 1, queued};
  }
};

/// Decides on one level of the exports, and queues the children of those that may be entered. Places depend
/// on timing, and nothing on them.
template <class Search>
struct ChooseExports {
  Search search;
  OutlineSearch outlines;
  TreeArrays tree;
  Export* queue;
  Index capacity;
  QueueLevel* level;
  Index* counts;  ///< Of the nodes and the particles for each rank.

  template <class Team>
  STARLING_INLINE void operator()(const Team& team, Index item) const {
    Export& own = queue[level->first + item];
    if (!outlines.may_enter(team, search, own.rank, tree, own.node) || !team.leads()) return;
    const Node node = tree.node[own.node];
    if (node.is_leaf()) {
      own.links.inside = simt::atomic_add(&counts[2 * own.rank + 1], tree.particles[own.node].count);
      return;
    }
    const Range children = node.children.range();
    own.links.inside = simt::atomic_add(&counts[2 * own.rank], children.count);
    const Index queued = simt::atomic_add(&level->queued, children.count);
    for (Index k = 0; k < children.count && queued + k < capacity; ++k)
      queue[queued + k] = {children.first + k, own.rank, own.links.inside + k, {own.place, no_node}};
  }
};

template <class Env>
class Imports {
 public:
  Imports(const Env& env, Courier<Env>& courier, const TreeArrays& tree, const TopTree<Env>& top,
          Setback& setback)
      : env_(env),
        courier_(courier),
        tree_(tree),
        top_(top),
        setback_(setback),
        queue_(memory()),
        counts_(memory()),
        starts_(memory()),
        nodes_sent_(memory()),
        particles_sent_(memory()),
        nodes_received_(memory()),
        links_(memory()),
        level_(memory(), 1) {}

  /// Of the latest imports.
  [[nodiscard]] const Route& node_route() const { return nodes_; }
  [[nodiscard]] const Route& particle_route() const { return particles_; }

  /// Returns false if any rank lacks room. `capacity` is that of the particles' arrays.
  template <class Search>
  bool fetch(const Search& search, const OutlineSearch& outlines, Cargo cargo, Index capacity) {
    while (!choose(search, outlines)) queue_.hold(2 * std::size_t{queued_});
    if (!agree_on_sizes(capacity)) return false;
    list_records();
    courier_.carry(nodes_, cargo.of_nodes.add(tree_.node, tree_.particles).add_by_record(links_.data()));
    courier_.carry(particles_, cargo.of_particles);
    link_nodes();
    if (cargo.position != nullptr) find_bodies(cargo.position, cargo.mass);
    return true;
  }

  /// Returns false if the queue is too short.
  template <class Search>
  bool choose(const Search& search, const OutlineSearch& outlines) {
    const Ranks& ranks = courier_.ranks();
    const Branches all = top_.branches();
    queued_ = (ranks.size() - 1) * all.own.count;
    std::vector<Index> counts(2 * ranks.size());
    for (unsigned rank = 0; rank < ranks.size(); ++rank) counts[2 * rank] = all.own.count;
    counts_.upload(counts);
    queue_branches();
    const auto capacity = static_cast<Index>(queue_.size());
    QueueLevel* const level = level_.data();
    QueueLevel last{0, queued_, 0, queued_};
    // The host waits only after as many levels as the last search had.
    for (Index levels = levels_; last.size > 0; levels = 1) {
      for (Index k = 0; k < levels; ++k) {
        search_from(
            Subset{nullptr, {&level->size, capacity}},
            ChooseExports<Search>{search, outlines, tree_, queue_.data(), capacity, level, counts_.data()},
            env_.executor());
        env_.executor().for_each(1, AdvanceLevel{level, capacity});
      }
      last = downloaded(memory(), level);
    }
    levels_ = last.number + 1;
    queued_ = last.queued;
    return queued_ <= capacity;
  }

  void queue_branches() {
    env_.executor().for_each(
        queued_, [all = top_.branches(), own = courier_.ranks().rank(), queue = queue_.hold(queued_),
                  level = level_.data(), size = queued_] STARLING_DEVICE(Index item) {
          if (item == 0) *level = {0, size, 0, size};
          const unsigned other = item / all.own.count;
          const Index place = item % all.own.count;
          queue[item] = {
              all.node[all.own.first + place], other < own ? other : other + 1, place, {no_node, no_node}};
        });
  }

  void list_records() {
    const unsigned own = courier_.ranks().rank();
    const Index received = nodes_.traffic.received_by(own);
    nodes_.from = {nodes_sent_.hold(queued_)};
    nodes_.to = {nodes_received_.hold(received)};
    particles_.from = {particles_sent_.hold(particles_.traffic.sent_by(own))};
    particles_.to = {nullptr, static_cast<Index>(tree_.elsewhere.own.size())};

    env_.executor().for_each(
        queued_, [tree = tree_, queue = queue_.data(), starts = starts_.data(), nodes = nodes_sent_.data(),
                  particles = particles_sent_.data(), links = links_.hold(std::max(queued_, received))]
        STARLING_DEVICE(Index item) {
          auto [node, rank, place, link] = queue[item];
          const MessageStart start = starts[rank];
          const bool is_leaf = tree.node[node].is_leaf();
          const Range range = tree.particles[node];
          for (Index k = 0; is_leaf && link.inside != no_node && k < range.count; ++k)
            particles[start.particle_sent + link.inside + k] = range.first + k;
          if (link.parent != no_node) link.parent += start.node_received;
          if (link.inside != no_node) link.inside += is_leaf ? start.particle_received : start.node_received;
          nodes[start.node_sent + place] = node;
          links[start.node_sent + place] = link;
        });
    env_.executor().for_each(received, [first = top_.nodes(), nodes = nodes_received_.data()]
                             STARLING_DEVICE(Index record) { nodes[record] = first + record; });
    env_.executor().for_each(top_.branches().count,
                             [all = top_.branches(), starts = starts_.data(), ranks = courier_.ranks().size(),
                              nodes = nodes_received_.data()] STARLING_DEVICE(Index number) {
                               if (all.is_own(number)) return;
                               unsigned owner = ranks - 1;
                               while (starts[owner].first_branch > number) --owner;
                               nodes[starts[owner].first_record + number - starts[owner].first_branch] =
                                   all.node[number];
                             });
  }

  void link_nodes() const {
    env_.executor().for_each(nodes_.traffic.received_by(courier_.ranks().rank()),
                             [tree = tree_, links = links_.data(), nodes = nodes_.to,
                              particles = particles_.to] STARLING_DEVICE(Index record) {
                               const auto [parent, inside] = links[record];
                               const Index index = nodes[record];
                               Node& node = tree.node[index];
                               if (parent != no_node) tree.parent[index] = nodes[parent];
                               tree.particles[index].first = inside == no_node ? Elsewhere::pruned
                                                             : node.is_leaf()  ? particles[inside]
                                                                               : Elsewhere::opened;
                               if (inside != no_node && !node.is_leaf())
                                 node.children = Children::of({nodes[inside], node.children.range().count});
                             });
  }

  void find_bodies(const Vector3d* position, const float* mass) const {
    constexpr Index sharers = 8;  // of a leaf
    env_.executor().for_each(sharers * nodes_.traffic.received_by(courier_.ranks().rank()),
                             [=, tree = tree_, nodes = nodes_.to] STARLING_DEVICE(Index item) {
                               const Index node = nodes[item / sharers];
                               const Range range = tree.particles[node];
                               if (range.first >= Elsewhere::opened) return;
                               for (Index i = range.first + item % sharers; i < range.end(); i += sharers)
                                 tree.body[i] = {vector_cast<float>(position[i] - tree.node[node].centre()),
                                                 mass[i]};
                             });
  }

 private:
  [[nodiscard]] primitives::Memory& memory() const { return courier_.memory(); }

  bool agree_on_sizes(Index capacity) {
    Ranks& ranks = courier_.ranks();
    const unsigned own = ranks.rank();
    const auto owned = static_cast<Index>(tree_.elsewhere.own.size());
    // A row has the spare room for nodes and particles, and then how many of each go to each rank.
    std::vector<Index> row = downloaded(memory(), counts_.data(), 2 * ranks.size());
    row.insert(row.begin(), {tree_.node_capacity - top_.nodes(), capacity - owned});
    const std::vector<Index> table = ranks.gather_rows(row);
    const auto traffic_of = [&](unsigned kind) {
      Traffic traffic(ranks.size(), [&](unsigned from, unsigned to) {
        return table[from * row.size() + 2 + 2 * to + kind];
      });
      for (unsigned rank = 0; rank < ranks.size(); ++rank)
        setback_.is_short = setback_.is_short || traffic.received_by(rank) > table[rank * row.size() + kind];
      return traffic;
    };
    const Traffic& nodes = nodes_.traffic = traffic_of(0);
    const Traffic& particles = particles_.traffic = traffic_of(1);
    setback_.nodes = top_.nodes() + nodes.received_by(own);
    setback_.particles = owned + particles.received_by(own);

    std::vector<MessageStart> starts(ranks.size());
    for (unsigned rank = 0; rank < ranks.size(); ++rank) {
      starts[rank] = {nodes.first_sent(own, rank),     nodes.first_received(own, rank),
                      particles.first_sent(own, rank), particles.first_received(own, rank),
                      top_.first_branches()[rank],     nodes.first_received(rank, own)};
    }
    starts_.upload(starts);
    return !setback_.is_short;
  }

  Env env_;
  Courier<Env>& courier_;
  const TreeArrays& tree_;
  const TopTree<Env>& top_;
  Setback& setback_;

  Index queued_ = 0;
  Route nodes_;
  Route particles_;
  Growing<Export> queue_;
  Growing<Index> counts_;
  Growing<MessageStart> starts_;
  Growing<Index> nodes_sent_;
  Growing<Index> particles_sent_;
  Growing<Index> nodes_received_;
  Growing<ExportLinks> links_;  ///< Those sent, and then those received.
  primitives::Buffer<QueueLevel> level_;
  Index levels_ = 1;
};

}  // namespace starling::sim::detail
