#include "tests/sim/engines.hpp"

#include "sim/step/solver.hpp"
#include "tests/emulator/emulated_executor.hpp"

// So that the tests' small systems reach both near-field kernels.
template <>
inline constexpr starling::Index starling::sim::detail::few_particles<starling::tests::EmulatedExecutor> =
    1600;

namespace starling::tests {

Driver start_on(Engine engine, const Particles& particles, const Settings& settings, Capacities room) {
  constexpr unsigned steps_in_flight = 3;
  if (engine == Engine::cpu) return {particles, settings, sim::detail::make_cpu_backend, room, 1};
#if STARLING_HAS_CUDA
  if (engine == Engine::gpu)
    return {particles, settings, sim::detail::make_gpu_backend, room, steps_in_flight};
#endif
  const auto make_emulated = [](const Particles& input, const sim::detail::InternalUnits& units,
                                Capacities size) {
    return std::make_unique<sim::detail::Solver<EmulatedExecutor>>(input, units, size);
  };
  return {particles, settings, make_emulated, room, steps_in_flight};
}

}  // namespace starling::tests
