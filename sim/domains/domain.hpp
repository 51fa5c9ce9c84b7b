// A rank's part of the tree, as stages use it. One that climbs with `upsweep` and searches with `search` runs
// on any number of ranks, with the same bits. For a single rank they are the plain ones.
#pragma once

#include <memory>

#include "sim/domains/imports.hpp"
#include "sim/tree/search.hpp"

namespace starling::sim::detail {

/// What exists only where there are other ranks.
template <class Env>
struct Sharing {
  Sharing(const Env& env, Ranks& others, Index most_words, SpatialSort<Env>& sort, Tree<Env>& tree,
          const RootCube* cube)
      : ranks(others),
        courier(env, others, most_words),
        migration(env, courier, sort, cube, gate, setback),
        top(env, courier, tree, migration.holding(), setback),
        outlines(env, courier, tree.arrays()),
        imports(env, courier, tree.arrays(), top, setback),
        has_missed(courier.memory(), 1) {
    has_missed.clear();
    tree.elsewhere().has_missed = has_missed.data();
    // Fine keys are always on: by the time that a rank missed them, the sort's buffer would be gone.
    sort.use_fine_keys();
  }

  void take_over(Stage& building) {
    top.add_loans(building).run = [this](const ParticleArrays& particles) {
      top.rebuild(particles);
      outlines.forget();
    };
  }

  Ranks& ranks;
  Setback setback;
  Gate gate;         ///< Of the substep under way.
  float margin = 1;  ///< Of the stage under way.
  Courier<Env> courier;
  Migration<Env> migration;
  TopTree<Env> top;
  Outlines<Env> outlines;
  Imports<Env> imports;
  primitives::Buffer<std::uint32_t> has_missed;
};

template <class Env>
class Domain {
 public:
  /// `ranks` is null for a single one. `particles` counts those of all.
  Domain(const Env& env, Ranks* ranks, std::uint64_t particles, SpatialSort<Env>& sort, Tree<Env>& tree,
         const RootCube* cube)
      : env_(env), tree_(tree.arrays()) {
    if (ranks == nullptr) return;
    const Index most_words = std::max(static_cast<Index>(particles / ranks->size()), 1U << 18U);
    sharing_ = std::make_unique<Sharing<Env>>(env, *ranks, most_words, sort, tree, cube);
  }

  /// Both are null for a single rank.
  [[nodiscard]] Sharing<Env>* sharing() const { return sharing_.get(); }
  [[nodiscard]] Ranks* ranks() const { return sharing_ ? &sharing_->ranks : nullptr; }

  void configure(const PeriodicBox& box, Index capacity) {
    box_ = box;
    capacity_ = capacity;
  }

  /// The visitor's `results()` are the nodes' arrays that it writes.
  template <class Visitor>
  void upsweep(const Visitor& visitor) const {
    sharing_ ? sharing_->top.upsweep(visitor) : detail::upsweep(tree_, visitor, env_.executor());
  }

  /// For a walk as in demand.hpp, in a stage that `needs_other_ranks`. If it returns false, so must the
  /// stage.
  template <class Search>
  [[nodiscard]] bool import_for(const Search& search) const {
    if (!sharing_) return true;
    Sharing<Env>& all = *sharing_;
    if (all.top.nodes() == 0) return true;
    const OutlineSearch outlines =
        all.outlines.gather(search, all.top.nodes(), all.gate.first_active_level, box_, all.margin);
    return all.imports.fetch(search, outlines, search.cargo(all.gate.is_sparse), capacity_);
  }

  /// Calls search(team, leaf) for each of the leaves. Returns as `import_for` does.
  template <class Search>
  bool search(const Subset& leaves, const Search& search) const {
    if (!import_for(search)) return false;
    search_from(leaves, search, env_.executor());
    return true;
  }

  /// After a search that has lowered these words of its sources, gives their owners the least.
  void return_least(std::uint32_t* of_particles) const {
    if (sharing_)
      sharing_->courier.carry(sharing_->imports.particle_route().reversed(), Columns(of_particles),
                              Transfer::keep_least);
  }

  /// After a search that has called `stir` on its sources, and whose cargo had `is_stirred`.
  void return_stirs() const {
    if (!sharing_ || !sharing_->gate.may_coast) return;
    const Route& route = sharing_->imports.node_route();
    // The leaves' ancestors have come too, and so have been stirred.
    sharing_->courier.carry(route.reversed(), Columns(tree_.coasting.is_stirred), Transfer::keep_nonzero);
  }

 private:
  Env env_;
  const TreeArrays& tree_;
  std::unique_ptr<Sharing<Env>> sharing_;
  PeriodicBox box_;
  Index capacity_ = 0;
};

}  // namespace starling::sim::detail
