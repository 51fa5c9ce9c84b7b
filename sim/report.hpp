// What a simulation tells about each step, in the user's units.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "sim/math/vector.hpp"

namespace starling::sim {

/// Milliseconds on the back end's own clock.
struct StageTimes {
  double integrate = 0;  ///< Kicks, drift, keys and totals.
  double sort = 0;       ///< The sort, and reordering the particles.
  double tree = 0;       ///< Leaves, parents and their links.
  double moments = 0;    ///< Centres, sizes and multipoles.
  double far_field = 0;
  double near_field = 0;  ///< On the CPU, the far field too: one walk does both.
  double gas_density = 0;
  double gas_forces = 0;
  double sinks = 0;
  double step_limits = 0;  ///< The searches for what approaches.
  double subgrid = 0;      ///< Cooling, star formation and supernovae.

  [[nodiscard]] double build() const { return sort + tree + moments; }
  [[nodiscard]] double gravity() const { return far_field + near_field; }
  [[nodiscard]] double total() const {
    return integrate + build() + gravity() + gas_density + gas_forces + sinks + step_limits + subgrid;
  }
};

/// What limits a time step; docs/methods/time.md has the formulas.
enum class StepRule : std::uint8_t {
  acceleration,  ///< Of a softened particle, or of gas.
  encounter,     ///< With a single body.
  passage,       ///< Past a cluster or a galaxy.
  external_field,
  courant,
  approaching_gas,
  neighbours,  ///< Those of a gas particle take shorter steps.
  max_step,
  none,
};

struct StepLimit {
  StepRule rule = StepRule::none;
  std::uint64_t particle = 0;  ///< Its ID. Of no meaning for `max_step` and `none`.
  double step = 0;             ///< The longest that the rule allows.
};

namespace detail {

struct NamedRule {
  std::string_view name;   ///< In summaries.
  std::string_view cause;  ///< Follows "limited by".
  std::string_view cure;
};

inline constexpr std::array<NamedRule, 9> step_rules{
    {{"acceleration", "its acceleration", "a larger gravity.softening or time.accuracy"},
     {"encounter", "an encounter with another body", "a larger gravity.softening or time.accuracy"},
     {"passage", "its speed past a cluster", "a larger time.accuracy"},
     {"external_field", "its orbit in the external field", "a larger time.accuracy"},
     {"courant", "the Courant condition", "a larger gas.courant"},
     {"approaching_gas", "gas that approaches", "a larger gas.courant"},
     {"neighbours", "its neighbours' steps", "a larger gas.courant"},
     {"max_step", "time.max_step", "a larger time.max_step"},
     {"none", "nothing", ""}}};

inline const NamedRule& named(StepRule rule) { return step_rules.at(static_cast<std::size_t>(rule)); }

using Timer = double StageTimes::*;

struct NamedTimer {
  std::string_view name;  ///< In summaries and checkpoints.
  Timer timer;
};

inline constexpr std::array<NamedTimer, 11> timers{{{"integrate", &StageTimes::integrate},
                                                    {"sort", &StageTimes::sort},
                                                    {"tree", &StageTimes::tree},
                                                    {"moments", &StageTimes::moments},
                                                    {"far_field", &StageTimes::far_field},
                                                    {"near_field", &StageTimes::near_field},
                                                    {"gas_density", &StageTimes::gas_density},
                                                    {"gas_forces", &StageTimes::gas_forces},
                                                    {"sinks", &StageTimes::sinks},
                                                    {"step_limits", &StageTimes::step_limits},
                                                    {"subgrid", &StageTimes::subgrid}}};

}  // namespace detail

struct StepReport {
  std::uint64_t step = 0;
  double time = 0;
  double time_step = 0;  ///< The step that led here; zero at the start.

  double kinetic = 0;
  double potential = 0;
  double thermal = 0;
  Vector3d momentum{};
  Vector3d angular_momentum{};  ///< About the origin.

  std::uint32_t leaves = 0;
  std::uint32_t nodes = 0;
  StageTimes milliseconds;  ///< Of all the substeps.

  std::uint64_t substeps = 0;  ///< More than one only with block steps.
  std::uint64_t rebuilds = 0;  ///< The substeps that sorted the particles and built a new tree.
  std::uint64_t updates = 0;   ///< How often a particle got a force.

  double floor_energy = 0;  ///< Added since the start, to keep internal energies from falling below zero.
  double largest_smoothing_length = 0;
  std::uint32_t lacking_neighbours =
      0;  ///< Gas particles with too few, even at the longest smoothing length.

  StepLimit limit = {};  ///< On the step that led here. With block steps, on its shortest substep.

  /// The energy that the universe's expansion has taken since the start. With it the total is conserved.
  double expansion_loss = 0;

  // These three are sums since the start.
  double radiated = 0;  ///< Less what the background has heated, and with the heat of gas that became stars.
  double supernova_energy = 0;
  double stars_formed = 0;         ///< Their mass at birth.
  double star_formation_rate = 0;  ///< In solar masses a year.

  [[nodiscard]] double total_energy() const {
    return kinetic + potential + thermal + expansion_loss + radiated - supernova_energy;
  }
};

/// |a - a_exact| / |a_exact| over a sample of particles, against a direct sum in double precision.
struct ForceError {
  std::uint32_t samples = 0;
  double median = 0;
  double p99 = 0;
  double largest = 0;
};

}  // namespace starling::sim
