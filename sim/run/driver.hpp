// The host's side of stepping: keeps a few steps queued, reads their results as they arrive, makes room when
// one runs out, and speaks the user's units.
#pragma once

#include <memory>
#include <vector>

#include "sim/particles/particle_view.hpp"
#include "sim/particles/saved_state.hpp"
#include "sim/simulation.hpp"
#include "sim/step/backend.hpp"

namespace starling::sim::detail {

class Driver {
 public:
  Driver(const Particles& particles, const Settings& settings, const MakeBackend& make_backend,
         Capacities room, unsigned steps_in_flight);
  Driver(const SavedState& saved, const Settings& settings, const MakeBackend& make_backend, Capacities room,
         unsigned steps_in_flight);

  void advance(const Limit& limit, const StepListener& listener = {}, const SubstepListener& on_substep = {});
  [[nodiscard]] std::optional<double> paused_at() const;
  void end_paused_step();
  void configure(const Settings& settings);
  /// Its stages join every later step.
  void extend(Extension extension);
  void refresh_forces();
  [[nodiscard]] SavedState save() const;
  [[nodiscard]] Particles snapshot(WithForces forces) const;
  [[nodiscard]] ParticleView view(Device device) const;

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const StepReport& report() const { return report_; }
  [[nodiscard]] std::uint64_t numbered() const { return latest_.population.numbered; }
  [[nodiscard]] const InternalUnits& units() const { return units_; }
  [[nodiscard]] Backend& backend() const { return *backend_; }

 private:
  [[nodiscard]] double time() const { return latest_.time * units_.time(); }
  void configure_backend();
  /// Returns false if a listener asked to stop.
  bool take_steps(const Limit& limit, const StepListener& listener, const SubstepListener& on_substep);
  [[nodiscard]] StepLimit limit_of(const BoundParticle& particle) const;
  void take_report(const StepState& state);
  void throw_if_broken(const StepState& state) const;

  InternalUnits units_;
  Settings settings_;
  Extension extension_;
  BackendSetup setup_{};
  std::unique_ptr<Backend> backend_;
  SavedArray input_masses_;  ///< Dropped once the back end has exact masses of its own.
  unsigned steps_in_flight_;
  StepState latest_{};
  StepReport report_;
};

}  // namespace starling::sim::detail
