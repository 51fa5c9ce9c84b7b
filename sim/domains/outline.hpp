// What the ranks tell each other of their targets: the upper part of each one's tree, with a search's demand
// in each cell.
#pragma once

#include "primitives/compact/select.hpp"
#include "sim/courier/courier.hpp"
#include "sim/particles/periodic_box.hpp"
#include "sim/tree/demand.hpp"

namespace starling::sim::detail {

struct OutlineCell {
  Node node;  ///< Its children are cells of the same outline.
  Box<float> box;
  Index parent;
  /// The members of a `Demand`, inverted. Floats above zero order like their bits, so a minimum finds the
  /// largest.
  std::uint32_t inverted[4];

  [[nodiscard]] STARLING_INLINE Demand demand() const {
    return {float_of(~inverted[0]), float_of(~inverted[1]), {float_of(~inverted[2]), float_of(~inverted[3])}};
  }

  /// Returns false if that changed nothing. Whoever asked for as much before is then telling the parent.
  STARLING_INLINE bool raise(const Demand& to) {
    const float wanted[] = {to.leaf_radius, to.reach, to.strictness[0], to.strictness[1]};
    bool has_changed = false;
    STARLING_UNROLL
    for (int k = 0; k < 4; ++k) {
      if (~bits_of(wanted[k]) >= simt::load_relaxed(&inverted[k])) continue;
      simt::atomic_min(&inverted[k], ~bits_of(wanted[k]));
      has_changed = true;
    }
    return has_changed;
  }
};

/// An outline as a team walks it for one source. A cell is a target too, so one that is smaller than the
/// source has little more to tell, and counts as a leaf.
struct OutlineTree {
  struct Nodes {
    const OutlineCell* cells;
    float source_radius;

    STARLING_INLINE Node operator[](Index cell) const {
      Node node = cells[cell].node;
      if (node.radius <= source_radius) node.children = {};
      return node;
    }
  } node;

  struct Parents {
    const OutlineCell* cells;

    STARLING_INLINE Index operator[](Index cell) const { return cells[cell].parent; }
  } parent;

  STARLING_INLINE static bool is_missing_inside(Index /*cell*/) { return false; }
};

/// Tests a source against a rank's outline.
struct OutlineSearch {
  const OutlineCell* cells;
  const Index* first_cell;  ///< Of each rank.
  Vector3f period;
  float per_margin;  ///< Zero to take everything.

  template <class Team, class Search>
  [[nodiscard]] STARLING_INLINE bool may_enter(const Team& team, const Search& search, unsigned rank,
                                               const TreeArrays& tree, Index source) const {
    if (per_margin == 0) return true;
    const OutlineCell* const outline = cells + first_cell[rank];
    const PresentNode now = tree.present(source, tree.is_sparse());
    const Box<float> box = tree.box[source].grown(now.blur);
    const auto enters = [&](Index at) STARLING_INLINE_LAMBDA {
      const OutlineCell& cell = outline[at];
      const Demand demand = cell.demand();
      const Vector3f apart = now.seen_from(cell.node);
      return demand.leaf_radius != 0 &&
             search.may_enter(
                 demand, {gap(cell.box, Box<float>::around(apart)), gap(cell.box, box.moved(apart))}, source);
    };
    bool is_wanted = false;
    team.walk(OutlineTree{{outline, now.radius}, {outline}}, enters,
              [&](Index /*cell*/) STARLING_INLINE_LAMBDA {
                is_wanted = true;
                return false;
              });
    return is_wanted;
  }

 private:
  /// To the nearest image. It is rounded down, so that it never exceeds the gap that a search finds.
  [[nodiscard]] STARLING_INLINE float gap(const Box<float>& a, const Box<float>& b) const {
    constexpr float rounding = 1e-5F;
    const Vector3f between = 0.5F * (b.low + b.high - a.low - a.high);
    const Vector3f apart = nearest_image(between, period);
    const Vector3f beyond = maximum(apart, -apart) - 0.5F * (a.high - a.low + b.high - b.low) -
                            rounding * maximum(between, -between);
    return per_margin * length(maximum(beyond, Vector3f{}));
  }
};

struct IsInOutline {
  TreeArrays tree;
  Index most_in_cell;

  /// Other ranks' particles count too, or a few at the rim of a top node would ask for all that is near it.
  [[nodiscard]] STARLING_INLINE bool is_split(Index node) const {
    return tree.is_here(node) && tree.count_in(node) > most_in_cell;
  }
  STARLING_INLINE bool operator()(Index node) const { return node == 0 || is_split(tree.parent[node]); }
};

template <class Env>
class Outlines {
 public:
  Outlines(const Env& env, Courier<Env>& courier, const TreeArrays& tree)
      : env_(env),
        courier_(courier),
        tree_(tree),
        node_of_(memory()),
        cell_of_(memory()),
        cells_(memory()),
        first_cell_(memory()),
        count_(memory(), 1) {}

  /// When the tree has a new shape.
  void forget() { first_.clear(); }

  /// `nodes` is the number before any are imported.
  template <class Search>
  OutlineSearch gather(const Search& search, Index nodes, Level first_active, const PeriodicBox& box,
                       float margin) {
    if (first_.empty()) choose_cells(nodes);
    const unsigned own = courier_.ranks().rank();
    const std::span<OutlineCell> cells = cells_of(own);
    copy_geometry(cells);
    env_.executor().for_each(nodes, [search, tree = tree_, outline = cells.data(), cell_of = cell_of_.data(),
                                     first_active] STARLING_DEVICE(Index node) {
      if (!tree.is_here(node) || tree.level[node] < first_active) return;
      const Demand demand = search.demand_of(node);
      if (demand.leaf_radius == 0) return;
      for (Index at = cell_of[node]; outline[at].raise(demand) && at != 0;) at = outline[at].parent;
    });

    Round round = courier_.new_round();
    for (unsigned other = 0; other < courier_.ranks().size(); ++other) {
      if (other == own) continue;
      round.outgoing[other] = std::as_bytes(cells);
      round.incoming[other] = std::as_writable_bytes(cells_of(other));
    }
    courier_.ranks().exchange(round);
    return {cells_.data(), first_cell_.data(), vector_cast<float>(box.period), 1 / margin};
  }

  void choose_cells(Index nodes) {
    // Finer cells would spare a few imports, but every rank gets them all.
    constexpr Index least_cells = 2048;
    most_in_cell_ = std::max(static_cast<Index>(tree_.elsewhere.own.size() / least_cells), leaf_size);
    const IsInOutline is_cell{tree_, most_in_cell_};
    primitives::select_if(primitives::counting<Index>(0), simt::Count<Index>(nodes), node_of_.hold(nodes),
                          primitives::stored(count_.data(), nodes), is_cell, env_);
    const Index own = downloaded(memory(), count_.data());
    first_ = {0};
    for (const Index count : courier_.ranks().gather(own)) first_.push_back(first_.back() + count);
    first_cell_.upload(first_);
    cells_.hold(first_.back());

    Index* const cell_of = cell_of_.hold(nodes);
    env_.executor().for_each(own, [cell_of, node_of = node_of_.data()]
                             STARLING_DEVICE(Index cell) { cell_of[node_of[cell]] = cell; });
    env_.executor().for_each(nodes, [cell_of, is_cell] STARLING_DEVICE(Index node) {
      Index above = node;
      while (!is_cell(above)) above = is_cell.tree.parent[above];
      if (above != node) cell_of[node] = cell_of[above];
    });
  }

  void copy_geometry(std::span<OutlineCell> cells) const {
    env_.executor().for_each(
        static_cast<Index>(cells.size()),
        [rule = IsInOutline{tree_, most_in_cell_}, outline = cells.data(), node_of = node_of_.data(),
         cell_of = cell_of_.data()] STARLING_DEVICE(Index cell) {
          const TreeArrays& tree = rule.tree;
          const Index index = node_of[cell];
          Node node = tree.node[index];
          const Range children = node.children.range();
          node.children =
              rule.is_split(index) ? Children::of({cell_of[children.first], children.count}) : Children{};
          outline[cell] = {
              node, tree.box[index], index != 0 ? cell_of[tree.parent[index]] : 0, {~0U, ~0U, ~0U, ~0U}};
        });
  }

 private:
  [[nodiscard]] primitives::Memory& memory() const { return courier_.memory(); }

  [[nodiscard]] std::span<OutlineCell> cells_of(unsigned rank) const {
    return {cells_.data() + first_[rank], first_[rank + 1] - first_[rank]};
  }

  Env env_;
  Courier<Env>& courier_;
  const TreeArrays& tree_;
  Index most_in_cell_ = 0;
  std::vector<Index> first_;  ///< Each rank's first cell, and the end.
  Growing<Index> node_of_;
  Growing<Index> cell_of_;  ///< The smallest that holds each node.
  Growing<OutlineCell> cells_;
  Growing<Index> first_cell_;
  primitives::Buffer<Index> count_;
};

}  // namespace starling::sim::detail
