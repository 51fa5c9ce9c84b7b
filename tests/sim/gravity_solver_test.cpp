#include "sim/run/gravity_solver.hpp"

#include <omp.h>

#include "sim/execution/interruption.hpp"
#include "tests/sim/engines.hpp"
#include "tests/support/scratch.hpp"

namespace starling::tests {
namespace {

using sim::detail::GravitySolver;

class LoneGravity : public OnEngine {
 protected:
  static GravitySolver make_solver() {
    return GravitySolver(GetParam() == Engine::gpu ? sim::Device::gpu : sim::Device::cpu);
  }

  static std::vector<Vector3d> solve(GravitySolver& solver, const Particles& particles) {
    std::vector<Vector3d> accelerations(particles.size());
    std::vector<double> potentials(particles.size());
    solver.solve({.points = {{.data = particles.position.data(),
                              .rows = particles.size(),
                              .row_stride = 3,
                              .column_stride = 1},
                             {.data = particles.mass.data(), .rows = particles.size()}},
                  .softening = softening,
                  .accelerations = {accelerations.data()},
                  .potentials = {potentials.data()}});
    return accelerations;
  }

  static void expect_accurate(GravitySolver& solver, const Particles& particles) {
    Settings settings = softened(softening);
    settings.gravity.method = sim::GravityMethod::direct;
    const std::vector<Vector3d> exact =
        start(particles, settings).snapshot(sim::WithForces::yes).acceleration;
    const std::vector<Vector3d> found = solve(solver, particles);
    std::size_t misses = 0;
    for (std::size_t i = 0; i < found.size(); ++i)
      misses += length(found[i] - exact[i]) <= 1e-3 * length(exact[i]) ? 0 : 1;
    EXPECT_LE(misses, found.size() / 100);
  }

  static constexpr double softening = 1e-3;
};
ON_REAL_ENGINES(LoneGravity);

TEST_P(LoneGravity, IsAccurateWhateverCameBeforeAndTakesOnePassAfterASmallMove) {
  GravitySolver solver = make_solver();
  Particles cluster = generated("hernquist", 6000);
  expect_accurate(solver, cluster);
  for (std::size_t i = 0; i < cluster.size(); ++i) cluster.position[i] += 1e-3 * cluster.velocity[i];
  expect_accurate(solver, cluster);
  EXPECT_EQ(solver.passes(), 1);

  std::ranges::reverse(cluster.position);
  expect_accurate(solver, cluster);
  EXPECT_GT(solver.passes(), 1);
  for (Vector3d& position : cluster.position) position = 1e15 * position;
  expect_accurate(solver, cluster);
  expect_accurate(solver, generated("uniform", 3000));
}

TEST_P(LoneGravity, TheSameRequestTwiceGivesTheSameBits) {
  GravitySolver solver = make_solver();
  for (const char* model : {"plummer", "king"}) {
    const Particles cluster = generated(model, 5000);
    const std::vector<Vector3d> first = solve(solver, cluster);
    EXPECT_TRUE(solve(solver, cluster) == first);
    EXPECT_EQ(solver.passes(), 1);
  }
}

TEST_P(LoneGravity, IsAccurateWhenItMustStopToMakeRoom) {
  GravitySolver solver = make_solver();
  Particles cluster = generated("plummer", 6000);
  expect_accurate(solver, cluster);
  cluster.position[1] = {1e9, 0, 0};  // The rest now need finer keys.
  expect_accurate(solver, cluster);
}

TEST_P(LoneGravity, GoesOnAfterAnInterruption) {
  GravitySolver solver = make_solver();
  const Particles cluster = generated("plummer", 3000);
  if (GetParam() == Engine::cpu) {
    const sim::detail::Interruption interruption([] { return true; });
    const int usual = omp_get_max_threads();
    omp_set_num_threads(1);  // Only the caller's thread asks, and others might do all of so little work.
    EXPECT_TRUE(is_refused([&] { solve(solver, cluster); }, {"interrupted"}));
    omp_set_num_threads(usual);
  }
  expect_accurate(solver, cluster);
}

}  // namespace
}  // namespace starling::tests
