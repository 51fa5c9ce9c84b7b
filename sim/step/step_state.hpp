// The clock and the results of the latest step. They live in back-end memory, so that a step needs nothing
// from the host and its launches never change; the host reads a copy some steps later.
#pragma once

#include <chrono>
#include <cstdint>

#include "sim/particles/gate.hpp"
#include "sim/step/totals.hpp"
#include "sim/tree/tree_arrays.hpp"

namespace starling::sim::detail {

enum class StepKind : std::uint8_t {
  advance,
  refresh,  ///< Finds the forces again and moves nothing.
  resume,   ///< Completes the step that ran out of room after its drift.
};

/// Each mark is set when its stage ends.
enum class Mark : std::uint8_t {
  start,
  drift,
  sort,
  tree,
  moments,
  far_field,
  near_field,
  density,
  gas_forces,
  end
};
inline constexpr int mark_count = static_cast<int>(Mark::end) + 1;

struct StepOrder {
  StepKind kind;
  double stop_time;
};

struct StepState {
  StepOrder order;

  std::uint64_t step;
  double time;
  double last_step;
  double step_size;  ///< Of the step under way.
  double step_end;
  bool is_stalled;   ///< The step that accuracy asks for is too small to change the time.
  bool is_complete;  ///< Whether the latest launch ran to its end.

  Totals totals;
  Gate gate;
  TreeCounts tree;
  std::uint64_t nanoseconds[mark_count];

  STARLING_DEVICE void set(Mark mark) {
    std::uint64_t now = 0;
#ifdef __CUDA_ARCH__
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
#else
    now = std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
#endif
    nanoseconds[static_cast<int>(mark)] = now;
  }

  STARLING_DEVICE void begin(Index particles, double max_step) {
    set(Mark::start);
    if (order.kind == StepKind::resume) gate.shortage = Shortage::none;
    is_complete = gate.shortage == Shortage::none && plan(max_step);
    gate.particles = is_complete ? particles : 0;
  }

  STARLING_DEVICE void end(const Totals& new_totals, const TreeCounts& counts) {
    is_complete = is_complete && gate.shortage == Shortage::none;
    if (!is_complete) return;
    if (step_size > 0) {
      ++step;
      time = step_end;
      last_step = step_size;
    }
    totals = new_totals;
    tree = counts;
    set(Mark::end);
  }

 private:
  /// Returns false if there is no step to take.
  STARLING_DEVICE bool plan(double max_step) {
    if (order.kind == StepKind::resume) return true;
    step_size = 0;
    is_stalled = false;
    if (order.kind == StepKind::refresh) return true;
    const double remaining = order.stop_time - time;
    if (remaining <= 0 || !totals.all_finite()) return false;

    step_size = max_step > 0 ? minimum<double>(totals.longest_step, max_step) : totals.longest_step;
    if (minimum(step_size, remaining) == infinity) step_size = 1;  // nothing sets a time scale
    // Rounding must not add a step to a whole number of them.
    const bool arrives = remaining <= step_size * (1 + 1e-9);
    // Two even steps are better than a full one and a sliver.
    step_size = arrives ? remaining : minimum(step_size, remaining / 2);
    step_end = arrives ? order.stop_time : time + step_size;
    is_stalled = !(step_end > time);
    return !is_stalled;
  }
};

}  // namespace starling::sim::detail
