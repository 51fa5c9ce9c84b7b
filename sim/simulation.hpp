// A running simulation, whatever the back end. Between calls no work is queued, positions and velocities are
// at the same time, and forces, densities and the report belong to that time.
//
// If its particles are one rank's slice, all ranks must make the same calls, and their listeners must give
// the same answers.
//
// Faults throw std::runtime_error with one line for the user.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>

#include "sim/device.hpp"
#include "sim/particles/particles.hpp"
#include "sim/report.hpp"
#include "sim/settings.hpp"

namespace starling::sim {

/// Advancing stops at whichever limit comes first. The time is hit exactly. With block steps, a step is the
/// longest one, at whose end all particles are level again.
struct Limit {
  double time = std::numeric_limits<double>::infinity();
  std::uint64_t steps = std::numeric_limits<std::uint64_t>::max();  ///< From now.
};

/// Hears of every step, in order, while later ones are under way, so it must not call the simulation.
/// Returning false asks to stop: the few steps already queued still finish and are reported.
using StepListener = std::function<bool(const StepReport&)>;

namespace detail {
struct ActiveParticles;
struct GivenField;
struct GivenParticles;
struct ParticleView;
struct SavedState;

/// Hears the time after each substep within a step. Returning false asks for a pause, which comes within 256
/// more. A paused simulation can only advance, be saved, or end its step.
using SubstepListener = std::function<bool(double time)>;
}  // namespace detail

enum class WithForces : bool { no, yes };

class Simulation {
 public:
  /// Needs finite types, IDs, masses, positions and velocities, and internal energies if there is gas.
  Simulation(const Particles& particles, const Settings& settings, Device device);
  /// Needs the settings that it had. On the same kind of device it goes on with the same bits. Its view has
  /// no tree before the next step.
  Simulation(const detail::SavedState& saved, const Settings& settings, Device device);
  Simulation(const detail::GivenParticles& given, const Settings& settings, Device device);
  Simulation(Simulation&& other) noexcept;
  Simulation& operator=(Simulation&& other) noexcept;
  ~Simulation();

  void advance(const Limit& limit, const StepListener& listener = {});
  void advance(const Limit& limit, const StepListener& listener, const detail::SubstepListener& on_substep);

  /// The time that a paused step has reached. The report is that of the step before.
  [[nodiscard]] std::optional<double> paused_at() const;
  /// Ends a paused step after one more substep, by cutting the longer steps short.
  void end_paused_step();

  /// Takes effect at once: forces and the report are brought up to date.
  void configure(const Settings& settings);

  /// These two take effect at once too. What they refuse, by std::invalid_argument, changes nothing.
  void assign(std::span<const detail::GivenField> columns);
  void set_callback(std::function<void(const detail::ActiveParticles&)> callback);

  /// Sorts, builds the tree and finds the forces again as a step would, moving nothing. The report times it.
  void refresh_forces();

  /// The error of the current forces on up to `samples` particles, drawn at random with a fixed seed.
  [[nodiscard]] ForceError measure_force_error(std::uint32_t samples = 4096);

  /// The current state, in the order of the input, without the gas that sinks have swallowed.
  [[nodiscard]] Particles snapshot(WithForces forces = WithForces::no) const;

  /// Takes only the time to copy. The memory is used again once the copy is dropped.
  [[nodiscard]] detail::SavedState save() const;

  [[nodiscard]] const Settings& settings() const;
  [[nodiscard]] const StepReport& report() const;
  /// With several ranks it has this one's particles, and no tree.
  [[nodiscard]] detail::ParticleView view() const;
  [[nodiscard]] const detail::Processors& processors() const;
  /// Of the input, and those that have been spawned.
  [[nodiscard]] std::uint64_t particles_numbered() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace starling::sim
