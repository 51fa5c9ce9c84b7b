// The clock, the plan of the substep under way and the results of the latest. They live in back-end memory,
// so that a step needs nothing from the host and its launches never change; the host reads a copy later.
#pragma once

#include <cstdint>

#include "sim/particles/periodic_box.hpp"
#include "sim/step/rebuild_rule.hpp"
#include "sim/step/stage_clock.hpp"
#include "sim/step/totals.hpp"
#include "sim/tree/keys.hpp"
#include "sim/tree/tree_arrays.hpp"

namespace starling::sim::detail {

enum class StepKind : std::uint8_t {
  advance,
  refresh,  ///< Finds the forces again and moves nothing.
  resume,   ///< Completes the substep that ran out of room after its drift.
};

struct StepOrder {
  StepKind kind;
  double stop_time;
  std::uint64_t last_step;
};

struct TreeRules {
  PeriodicBox box;
  double kinds_apart_below;
  bool always_rebuilds;
};

struct StepWork {
  std::uint64_t substeps;
  std::uint64_t rebuilds;
  std::uint64_t updates;
};

struct StepState {
  StepOrder order;
  Gate gate;
  Timeline timeline;
  RootCube cube;

  std::uint64_t step;
  double time;
  double last_step;
  double floor_energy;
  bool is_stalled;   ///< The step that accuracy asks for is too small to change the time.
  bool is_complete;  ///< Whether the latest launch ran to its end.

  Totals totals;  ///< Of the particles that were active, which between steps is all of them.
  TreeCounts tree;
  StepWork work;
  StageClock clock;

  Box<double> bounds;  ///< Of the positions.
  float fastest;       ///< At least any particle's speed.
  RebuildRule rebuild_rule;

  [[nodiscard]] bool has_ended_step() const {
    return is_complete && timeline.is_between_steps() && totals.all_finite();
  }

  STARLING_DEVICE void begin(Index particles, const Pace& pace, const TreeRules& rules) {
    if (order.kind == StepKind::resume) {
      gate = {Shortage::none, 0, true, was_rebuilding_, timeline.first_ending()};
    } else if (gate.shortage == Shortage::none && plan(pace)) {
      open_gate(particles, rules);
    } else {
      gate.is_open = gate.is_rebuilding = false;
    }
    clock.start();
  }

  STARLING_DEVICE void end(const Totals& new_totals, const TreeArrays& built) {
    is_complete = gate.is_open;
    if (!is_complete) return;
    totals = new_totals;
    floor_energy += totals.floor_energy;
    tree = *built.counts;
    work = {work.substeps + 1, work.rebuilds + (gate.is_rebuilding ? 1 : 0), work.updates + totals.particles};
    rebuild_rule.note(gate.first_active_level, totals.particles);
    if (tree.nodes > 0 && totals.all_finite()) bounds = bounds_of_root(built);

    time = timeline.time_after_substep();
    timeline.tick = timeline.next_tick();
    fastest = timeline.is_between_steps() ? totals.fastest : maximum(fastest, totals.fastest);
    if (timeline.is_between_steps() && timeline.length > 0) {
      ++step;
      last_step = timeline.length;
    }
    clock.finish(Stage::integrate);
  }

 private:
  /// Returns false if there is nothing to do.
  STARLING_DEVICE bool plan(const Pace& pace) {
    is_stalled = false;
    if (order.kind == StepKind::refresh) {
      timeline = {time, time, 0, 0, 0, 0};
      return true;
    }
    if (!totals.all_finite()) return false;
    if (timeline.is_between_steps()) {
      if (time >= order.stop_time || step >= order.last_step) return false;
      timeline = pace.next_step(time, order.stop_time, totals.longest_step);
    }
    if (pace.levels > 1) timeline.plan_substep(totals.longest_step);
    is_stalled = !(timeline.time_after_substep() > time) || timeline.deepest == Timeline::last_level;
    return !is_stalled;
  }

  STARLING_DEVICE void open_gate(Index particles, const TreeRules& rules) {
    if (timeline.is_between_steps()) {
      work = {};
      clock = {};
      rebuild_rule.begin_step();
    }

    was_rebuilding_ =
        rebuild_rule.asks_for_rebuild(timeline.first_ending(), particles) || rules.always_rebuilds;
    gate = {Shortage::none, 0, true, was_rebuilding_, timeline.first_ending()};

    // Keys are found during the drift, so the cube is a forecast. A particle outside it only costs time.
    const double substep = timeline.step_of(timeline.deepest);
    const double reach = substep > 0 ? substep * (fastest + substep / 2 * totals.strongest) : 0;
    cube = RootCube::around(rules.box.wrapped(bounds.grown(reach)))
               .with_kinds_apart_below(rules.kinds_apart_below);
  }

  STARLING_DEVICE static Box<double> bounds_of_root(const TreeArrays& built) {
    constexpr double rounding = 1e-6;
    const Box<double> box{vector_cast<double>(built.box[0].low), vector_cast<double>(built.box[0].high)};
    return box.moved(built.node[0].centre()).grown(rounding * built.node[0].radius);
  }

  bool was_rebuilding_;
};

}  // namespace starling::sim::detail
