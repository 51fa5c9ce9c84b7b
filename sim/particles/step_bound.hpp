// The longest step that a particle may take, and the rule that says so.
#pragma once

#include "sim/math/number.hpp"
#include "sim/report.hpp"
#include "sim/settings.hpp"

namespace starling::sim::detail {

inline double longest_step(const TimeSettings& time) { return time.max_step > 0 ? time.max_step : infinity; }

/// A float whose three lowest bits hold the rule. Positive floats order like their bits, so the least word is
/// the shortest step.
enum class StepBound : std::uint32_t {};

inline constexpr std::uint32_t rule_mask = 7;
static_assert(static_cast<std::uint32_t>(StepRule::max_step) <= rule_mask + 1,
              "the rules before it are stored");

/// A step that is not a number sets no bound; the totals report the particle as broken.
STARLING_INLINE StepBound bound_by(StepRule rule, float step) {
  const std::uint32_t bits = bits_of(step < infinity ? step : infinity);
  return StepBound{(bits & ~rule_mask) | static_cast<std::uint32_t>(rule)};
}

STARLING_INLINE StepBound unbounded() { return bound_by(StepRule::acceleration, infinity); }

STARLING_INLINE float step_of(StepBound bound) {
  return float_of(static_cast<std::uint32_t>(bound) & ~rule_mask);
}

STARLING_INLINE StepRule rule_of(StepBound bound) {
  return step_of(bound) < infinity ? static_cast<StepRule>(static_cast<std::uint32_t>(bound) & rule_mask)
                                   : StepRule::none;
}

/// Returns the step that is then allowed.
STARLING_INLINE float tighten(StepBound& bound, StepRule rule, float step) {
  if (const StepBound wanted = bound_by(rule, step); wanted < bound) bound = wanted;
  return step_of(bound);
}

}  // namespace starling::sim::detail
