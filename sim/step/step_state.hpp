// The clock, the plan of the substep under way and the results of the latest. They live in back-end memory,
// so that a step needs nothing from the host and its launches never change; the host reads a copy later.
#pragma once

#include <cstdint>

#include "sim/particles/periodic_box.hpp"
#include "sim/physics/ledger.hpp"
#include "sim/stages/stage_clock.hpp"
#include "sim/step/totals.hpp"
#include "sim/time/clock.hpp"
#include "sim/time/rebuild_rule.hpp"
#include "sim/time/step_chooser.hpp"
#include "sim/tree/keys.hpp"
#include "sim/tree/tree_arrays.hpp"

namespace starling::sim::detail {

enum class StepKind : std::uint8_t {
  advance,
  refresh,  ///< Finds the forces again and moves nothing.
  resume,   ///< Completes the substep that ran out of room after its drift.
};

/// What to do within a step that has substeps.
enum class MidStep : std::uint8_t {
  go_on,
  pause,  ///< Before the next rebuild, where the saved state is all that it takes to go on.
  cut,    ///< End all particles' steps with the next substep.
};

struct StepCommand {
  StepKind kind;
  double stop_time;
  std::uint64_t last_step;
  MidStep mid_step = MidStep::go_on;
};

struct TreeRules {
  PeriodicBox box;
  double kinds_apart_below;
  bool always_rebuilds;
  float sparse_share;  ///< Zero if nothing coasts.
  bool has_tree = true;
};

struct StepWork {
  std::uint64_t substeps;
  std::uint64_t rebuilds;
  std::uint64_t updates;
};

struct BoundParticle {
  StepBound bound;
  Index origin;
  std::uint64_t id;
};

/// Of a substep, on one rank or on all.
struct Findings {
  Totals totals;
  BoundParticle slowest;
  TreeCounts tree;
  std::uint64_t updates;

  STARLING_INLINE static Findings of(const Totals& totals, const ParticleArrays& particles,
                                     const TreeCounts& tree) {
    if (totals.particles == 0) return {totals, {totals.tightest, 0, 0}, tree, 0};
    return {totals,
            {totals.tightest, particles.origin[totals.slowest], particles.id_of(totals.slowest)},
            tree,
            totals.particles};
  }
};

struct StepState {
  StepCommand command;
  Gate gate;
  Population population;
  Clock clock;
  RootCube cube;

  std::uint64_t step;
  double time;
  double last_step;
  double floor_energy;
  Ledger ledger;
  bool is_stalled;   ///< The step that accuracy asks for is too small to change the time.
  bool is_complete;  ///< Whether the latest launch ran to its end.
  bool is_paused;    ///< Whether it did nothing, as `MidStep::pause` asks.

  Totals totals;      ///< Of the latest whole step, or of the substep that broke.
  StepCensus census;  ///< This and the next are of the particles that were last active.
  BoundParticle slowest;
  BoundParticle limiting;  ///< The slowest of the whole step.
  TreeCounts tree;
  StepWork work;
  StageClock stage_clock;

  Box<double> bounds;  ///< Of the positions.
  float fastest;       ///< At least any particle's speed.
  float strongest;     ///< The largest acceleration of those that were last active.
  LevelCounts levels;
  RebuildRule rebuild_rule;

  STARLING_DEVICE void begin(Index capacity, const StepChooser& chooser, const TreeRules& rules) {
    is_stalled = is_paused = false;
    if (command.kind == StepKind::resume) {
      gate = planned_;
      gate.must_coast = false;
    } else {
      gate.shut();
      if (gate.shortage == Shortage::none && plan(chooser)) open_gate(capacity, rules);
    }
    stage_clock.start();
  }

  STARLING_DEVICE void end(const Findings& findings, const TreeArrays& built) {
    const Totals& found = findings.totals;
    if (clock.next_tick() == 0 || !found.all_finite()) totals = found;
    slowest = findings.slowest;
    floor_energy += found.floor_energy;
    tree = findings.tree;
    work = {work.substeps + 1, work.rebuilds + (gate.is_rebuilding ? 1 : 0), work.updates + findings.updates};
    if (tree.nodes > 0 && totals.all_finite()) bounds = bounds_of_root(built);

    time = clock.time_after_substep();
    clock.tick = clock.next_tick();
    if (!gate.is_sparse) clock.all_drifted_to = clock.tick;
    fastest = clock.is_between_steps() ? found.fastest : maximum(fastest, found.fastest);
    strongest = found.strongest;
    if (clock.is_between_steps() && clock.length > 0) {
      ++step;
      last_step = clock.is_cut || clock.expands_to > 0 ? clock.end - clock.start : clock.length;
    }
  }

 private:
  /// Returns false if there is nothing to do. It may be repeated.
  STARLING_DEVICE bool plan(const StepChooser& chooser) {
    if (command.kind == StepKind::refresh) {
      clock = {{time, time, 0, 0, 0, 0}};
      clock.date(time, chooser.expansion);
      return true;
    }
    if (!totals.all_finite()) return false;
    const float shortest = step_of(slowest.bound);
    bool has_levels = true;
    if (clock.is_between_steps()) {
      if (time >= command.stop_time || step >= command.last_step) return false;
      const auto [timeline, depth] =
          chooser.choose(time, command.stop_time, shortest, census, population.everywhere());
      clock = {timeline};
      has_levels = depth > 1;
    }
    if (has_levels) {
      clock.plan_substep(shortest);
      levels.update(clock, census);
    }
    clock.date(time, chooser.expansion);
    // A step that was saved under way may have been heading past the present limit.
    if (!clock.is_between_steps() && (command.mid_step == MidStep::cut || clock.end > command.stop_time))
      clock.cut_after_substep();
    is_stalled = !(clock.time_after_substep() > time) || clock.deepest == Timeline::last_level;
    return !is_stalled;
  }

  STARLING_DEVICE void open_gate(Index capacity, const TreeRules& rules) {
    const bool wakes_all = clock.first_ending() == 0;
    const std::uint64_t active =
        wakes_all ? population.everywhere() : levels.from(clock.first_ending(), clock);
    const RebuildRule aged = rebuild_rule.aged(active);
    // Removed particles are on level 0, and must be gone before that is active.
    // A step begins with a new tree too, since a saved state has none.
    const bool rebuilds = rules.has_tree && (wakes_all || clock.is_between_steps() ||
                                             aged.asks_for_rebuild(population.everywhere()) ||
                                             rules.always_rebuilds || population.children_wanted > 0);
    is_paused = command.mid_step == MidStep::pause && rebuilds && !clock.is_between_steps() && !clock.is_cut;
    if (is_paused) return;
    if (const Index slots = population.owned + population.children_wanted; slots > capacity)
      return gate.close(Shortage::particles, slots);

    if (clock.is_between_steps()) {
      work = {};
      stage_clock = {};
    }
    if (clock.is_between_steps() || slowest.bound < limiting.bound) limiting = slowest;
    rebuild_rule = rebuilds ? RebuildRule{} : aged;
    const auto few =
        static_cast<std::uint64_t>(rules.sparse_share * static_cast<float>(population.everywhere()));
    const bool may_coast = few > 0 && !wakes_all && active <= few;
    const bool coasts = planned_.may_coast && may_coast && !rebuilds && clock.first_live() > 0 &&
                        levels.from(clock.first_live(), clock) <= few;
    gate = planned_ = {.shortage = Shortage::none,
                       .needed = 0,
                       .is_open = true,
                       .is_rebuilding = rebuilds,
                       .first_active_level = clock.first_ending(),
                       .is_sparse = coasts,
                       .is_dense = !coasts,
                       .must_coast = coasts,
                       .may_coast = may_coast,
                       .first_live_level = clock.first_live(),
                       .coasted = coasts ? clock.drift_factor(clock.lag(0)) : 0};

    // Keys are found during the drift, so the cube is a forecast. A particle outside it only costs time.
    const double substep = clock.duration(clock.substep());
    const double reach = substep > 0 ? substep * (fastest + substep / 2 * strongest) : 0;
    cube = RootCube::around(rules.box.wrapped(bounds.grown(reach)))
               .with_kinds_apart_below(rules.kinds_apart_below);
  }

  STARLING_DEVICE static Box<double> bounds_of_root(const TreeArrays& built) {
    constexpr double rounding = 1e-6;
    const Box<double> box{vector_cast<double>(built.box[0].low), vector_cast<double>(built.box[0].high)};
    return box.moved(built.node[0].centre()).grown(rounding * built.node[0].radius);
  }

  Gate planned_;
};

}  // namespace starling::sim::detail
