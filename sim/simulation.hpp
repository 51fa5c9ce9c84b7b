// A running simulation, whatever the back end. Between calls no work is queued, positions and velocities are
// at the same time, and forces, densities and the report belong to that time.
//
// Faults throw std::runtime_error with one line for the user.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>

#include "sim/device.hpp"
#include "sim/math/box.hpp"
#include "sim/particles/particles.hpp"
#include "sim/report.hpp"
#include "sim/saved_state.hpp"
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
struct Node;
}

struct TreeView {
  Index nodes = 0;
  const detail::Node* node = nullptr;
  const Box<float>* box = nullptr;  ///< Around a node's particles, relative to its centre.
  const Index* parent = nullptr;
};

/// The particles where they live, in the back end's memory, order and units. Valid until the next step.
struct ParticleView {
  Device device;
  Index count;
  const Vector3d* position;
  const float* mass;  ///< Zero for gas that a sink has swallowed.
  const ParticleType* type;
  const float* smoothing_length;  ///< Null when there is no gas.
  double length_unit;             ///< Multiplies a position or smoothing length to give the user's units.
  double mass_unit;

  // Any of these may be null. The last two are for gas.
  const Vector3d* velocity = nullptr;
  const Index* origin = nullptr;        ///< The place in the input.
  const std::uint8_t* level = nullptr;  ///< Each halves the time step.
  const float* density = nullptr;
  const double* internal_energy = nullptr;
  double velocity_unit = 1;
  double gamma = 5.0 / 3;
  TreeView tree = {};
};

enum class WithForces : bool { no, yes };

class Simulation {
 public:
  /// Needs finite types, IDs, masses, positions and velocities, and internal energies if there is gas.
  Simulation(const Particles& particles, const Settings& settings, Device device);
  /// Needs the settings that it had. On the same kind of device it goes on with the same bits. Its view has
  /// no tree before the next step.
  Simulation(const SavedState& saved, const Settings& settings, Device device);
  Simulation(Simulation&& other) noexcept;
  Simulation& operator=(Simulation&& other) noexcept;
  ~Simulation();

  void advance(const Limit& limit, const StepListener& listener = {});

  /// Takes effect at once: forces and the report are brought up to date.
  void configure(const Settings& settings);

  /// Sorts, builds the tree and finds the forces again as a step would, moving nothing. The report times it.
  void refresh_forces();

  /// The error of the current forces on up to `samples` particles, drawn at random with a fixed seed.
  [[nodiscard]] ForceError measure_force_error(std::uint32_t samples = 4096);

  /// The current state, in the order of the input, without the gas that sinks have swallowed.
  [[nodiscard]] Particles snapshot(WithForces forces = WithForces::no) const;

  /// Takes only the time to copy. The memory is used again once the copy is dropped.
  [[nodiscard]] SavedState save() const;

  [[nodiscard]] const Settings& settings() const;
  [[nodiscard]] const StepReport& report() const;
  [[nodiscard]] ParticleView view() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace starling::sim
