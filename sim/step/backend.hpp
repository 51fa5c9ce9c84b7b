// What `Simulation` asks of a back end. All quantities are in internal units.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "primitives/memory/readback.hpp"
#include "sim/particles/system_scale.hpp"
#include "sim/particles/types.hpp"
#include "sim/ranks/ranks.hpp"
#include "sim/stages/stage_runner.hpp"
#include "sim/step/callback.hpp"
#include "sim/step/step_state.hpp"
#include "sim/tree/capacities.hpp"

namespace starling::sim::detail {

/// What a back end must know before its particles are put in.
struct BackendSetup {
  FeatureSet features;
  Index capacity;
  SystemScale scale;
  TypeSet types;  ///< Of the input.
  Capacities room;
  Checks checks = Checks::off;
  float sparse_share = usual_sparse_share;  ///< For tests. With zero nothing coasts.
  double time_unit = 1;                     ///< As in `Expansion`.
  Communicator ranks = {};                  ///< The capacity and the room are this one's.
  Index for_imports = 0;                    ///< Of the capacity.
  bool may_fly = true;  ///< Not if tracers were saved within a step, which a flight cannot take up.
};

/// Stages from outside the solver, which join the step each time that it is listed.
struct Extension {
  Feature needs = Feature::any;
  std::function<void(StageList&, const ParticleArrays&)> add_stages = {};
  ForceCallback callback = {};
};

class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// A field that the settings add starts as zero.
  virtual void configure(const Settings& settings, const Extension& extension) = 0;
  /// Holds from the next `configure`.
  virtual void rescale(const SystemScale& scale) = 0;
  /// Holds for the steps queued after it.
  virtual void give_command(const StepCommand& command) = 0;
  /// With block steps, one substep. Neither waits nor, after the first time, allocates.
  virtual void queue_step() = 0;
  virtual void make_room(const Gate& closed) = 0;

  [[nodiscard]] virtual std::vector<GravityField<double>> exact_gravity(std::span<const Index> particles) = 0;

  [[nodiscard]] virtual primitives::Memory& memory() = 0;
  [[nodiscard]] virtual StepState* state() const = 0;
  [[nodiscard]] virtual Communicator ranks() const = 0;
  [[nodiscard]] FeatureSet features() const { return particles().features; }
  /// Valid until the next `configure` or `make_room`.
  [[nodiscard]] virtual const ParticleArrays& particles() const = 0;
  [[nodiscard]] virtual const TreeArrays& tree() const = 0;
};

using MakeBackend = std::function<std::unique_ptr<Backend>(const BackendSetup&)>;

/// What finishes a substep once room has been made. One that lacked slots for particles had not begun.
inline StepKind kind_after(const Gate& closed, StepKind tried) {
  return closed.shortage == Shortage::particles ? tried : StepKind::resume;
}

/// Runs one substep with nothing else queued, making room until it fits.
inline StepState run_alone(Backend& backend, StepCommand command) {
  for (;;) {
    backend.give_command(command);
    backend.queue_step();
    const StepState state = primitives::Readback<StepState>(backend.memory(), backend.state()).wait();
    if (state.gate.shortage == Shortage::none) return state;
    backend.make_room(state.gate);
    command.kind = kind_after(state.gate, command.kind);
  }
}

}  // namespace starling::sim::detail
