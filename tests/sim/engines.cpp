#include "tests/sim/engines.hpp"

#include "sim/run/backends_for.hpp"
#include "tests/emulator/emulated_executor.hpp"

// So that the tests' small systems reach both near-field kernels.
template <>
inline constexpr starling::Index starling::sim::detail::few_particles<starling::tests::EmulatedExecutor> =
    1600;
// And so that their jobs go in slices.
template <>
inline constexpr starling::Index starling::sim::detail::fewest_slices<
    starling::sim::detail::GatedExecutor<starling::tests::EmulatedExecutor>> = 2;

namespace starling::tests {

namespace {

template <class Start>
Driver driver_on(Engine engine, const Start& start, const Settings& settings, Capacities room,
                 float sparse_share = sim::detail::usual_sparse_share) {
  const auto make_checked = [&](sim::detail::BackendSetup setup) {
    setup.checks = sim::detail::Checks::on;
    setup.sparse_share = sparse_share;
    return backends_on(engine).solver(setup);
  };
  return {start, settings, make_checked, room, engine == Engine::cpu || !start.ranks.is_alone() ? 1U : 3U};
}

}  // namespace

sim::detail::BackendMakers backends_on(Engine engine) {
  if (engine == Engine::emulated) return sim::detail::backends_for<EmulatedExecutor>();
  return sim::detail::backends_on(engine == Engine::gpu ? sim::Device::gpu : sim::Device::cpu);
}

Driver start_on(Engine engine, const Particles& particles, const Settings& settings, Capacities room) {
  return driver_on(engine, particles, settings, room);
}

Driver start_coasting_on(Engine engine, const Particles& particles, const Settings& settings,
                         float sparse_share) {
  return driver_on(engine, particles, settings, Capacities::usual_for(particles.size()), sparse_share);
}

Driver resume_on(Engine engine, const sim::detail::SavedState& saved, const Settings& settings) {
  return driver_on(engine, saved, settings, Capacities::usual_for(saved.size()));
}

}  // namespace starling::tests
