// What `Simulation` asks of a back end. All quantities are in internal units.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "primitives/memory/readback.hpp"
#include "sim/device.hpp"
#include "sim/particles/particle_store.hpp"
#include "sim/step/step_state.hpp"

namespace starling::sim::detail {

/// Room to start with. Too little costs time and changes no result.
struct Capacities {
  Index leaves;
  Index list_chunks;

  static Capacities usual_for(std::size_t particles) {
    return {static_cast<Index>(particles / 16 + 64), static_cast<Index>(particles / 6 + (1U << 15U))};
  }
};

class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  virtual void configure(const Settings& settings) = 0;
  /// For callers who only ever refresh: saves sorting the velocities, the closing kick and the sums, whose
  /// totals then stay empty.
  virtual void stop_after_forces() = 0;
  /// Holds for the steps queued after it.
  virtual void give_order(const StepOrder& order) = 0;
  /// With block steps, one substep. Neither waits nor, after the first time, allocates.
  virtual void queue_step() = 0;
  virtual void make_room(const Gate& closed) = 0;

  [[nodiscard]] virtual std::vector<Field<double>> exact_gravity(std::span<const Index> particles) = 0;

  [[nodiscard]] virtual primitives::Memory& memory() = 0;
  [[nodiscard]] virtual StepState* state() const = 0;
  /// Valid until the next `configure`.
  [[nodiscard]] virtual CarriedArrays carried_arrays() const = 0;
  [[nodiscard]] virtual const ParticleStore& particles() const = 0;
  [[nodiscard]] virtual const TreeArrays& tree() const = 0;
};

using MakeBackend =
    std::function<std::unique_ptr<Backend>(const Particles&, const InternalUnits&, Capacities)>;
std::unique_ptr<Backend> make_cpu_backend(const Particles& particles, const InternalUnits& units,
                                          Capacities room);
std::unique_ptr<Backend> make_gpu_backend(const Particles& particles, const InternalUnits& units,
                                          Capacities room);

inline MakeBackend backend_maker([[maybe_unused]] Device device) {
#if STARLING_HAS_CUDA
  if (device == Device::gpu) return make_gpu_backend;
#endif
  return make_cpu_backend;
}

/// Runs one step with nothing else queued, making room until it fits. `meanwhile` is called behind each try,
/// before the wait.
inline StepState run_alone(Backend& backend, StepKind kind, const std::function<void()>& meanwhile = {}) {
  for (;; kind = StepKind::resume) {
    backend.give_order({kind, 0, 0});
    backend.queue_step();
    if (meanwhile) meanwhile();
    const StepState state = primitives::Readback<StepState>(backend.memory(), backend.state()).wait();
    if (state.gate.shortage == Shortage::none) return state;
    backend.make_room(state.gate);
  }
}

}  // namespace starling::sim::detail
