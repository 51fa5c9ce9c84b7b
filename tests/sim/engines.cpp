#include "tests/sim/engines.hpp"

#include "sim/step/solver.hpp"
#include "tests/emulator/emulated_executor.hpp"

// So that the tests' small systems reach both near-field kernels.
template <>
inline constexpr starling::Index starling::sim::detail::few_particles<starling::tests::EmulatedExecutor> =
    1600;

namespace starling::tests {

namespace {

template <class Start>
Driver driver_on(Engine engine, const Start& start, const Settings& settings, Capacities room) {
  constexpr unsigned steps_in_flight = 3;
  if (engine == Engine::cpu) return {start, settings, sim::detail::make_cpu_backend, room, 1};
  if (engine == Engine::gpu)
    return {start, settings, sim::detail::backend_maker(sim::Device::gpu), room, steps_in_flight};
  const auto make_emulated = [](const Particles& input, const sim::detail::InternalUnits& units,
                                Capacities size) {
    return std::make_unique<sim::detail::Solver<EmulatedExecutor>>(input, units, size);
  };
  return {start, settings, make_emulated, room, steps_in_flight};
}

}  // namespace

Driver start_on(Engine engine, const Particles& particles, const Settings& settings, Capacities room) {
  return driver_on(engine, particles, settings, room);
}

Driver resume_on(Engine engine, const sim::SavedState& saved, const Settings& settings) {
  return driver_on(engine, saved, settings, Capacities::usual_for(saved.size()));
}

}  // namespace starling::tests
