// The host's side of stepping: keeps a few steps queued, reads their results as they arrive, makes room when
// one runs out, and speaks the user's units.
#pragma once

#include <memory>
#include <vector>

#include "sim/exchange/exchange.hpp"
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
  /// For a single rank. The arrays must be on the exchange's device.
  Driver(const GivenParticles& given, const Settings& settings, const MakeBackend& make_backend,
         Capacities room, unsigned steps_in_flight, Exchange& exchange);

  void advance(const Limit& limit, const StepListener& listener = {}, const SubstepListener& on_substep = {});
  [[nodiscard]] std::optional<double> paused_at() const;
  void end_paused_step();
  void configure(const Settings& settings);
  /// Its stages join every later step.
  void extend(Extension extension);
  void set_callback(ForceCallback callback);
  /// The arrays must be on the exchange's device. Each rank needs all of their rows.
  void assign(std::span<const GivenField> columns, Exchange& exchange);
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
  /// The MAC needs each particle's last acceleration. Where none is known, passes with a purely geometric MAC
  /// come first. In a periodic box the forces nearly cancel, and one such pass is too rough.
  static int rough_passes_for(const Settings& settings);
  void find_forces_after(int rough_passes);
  void take_columns(std::span<const GivenField> columns, Exchange& exchange);
  [[nodiscard]] const SavedArray& input_masses() const;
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
  mutable SavedArray input_masses_;  ///< Dropped once the back end has exact masses of its own.
  mutable primitives::Buffer<double> given_masses_;  ///< Of all ranks. They replace those when the host asks.
  bool knows_metallicity_ = false;  ///< Otherwise it takes that of the settings, once it is needed.
  unsigned steps_in_flight_;
  StepState latest_{};
  StepReport report_;
};

}  // namespace starling::sim::detail
