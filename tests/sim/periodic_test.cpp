// Periodic boxes: the Ewald sum against known answers, the tree against the Ewald sum, wrapping, and gas.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "tests/sim/engines.hpp"

namespace starling::tests {
namespace {

using sim::GravityMethod;
using sim::WithForces;

Settings in_box(const Vector3d& size, Settings settings = softened(1e-3)) {
  settings.box = {size, {true, true, true}};
  return settings;
}

Particles scattered(std::size_t count, const Vector3d& size) {
  Dice dice(11);
  Particles particles;
  while (particles.size() < count) {
    add(particles,
        {.position = product(0.5 * size, dice.point() + Vector3d{1, 1, 1}), .mass = dice.fraction()});
  }
  return particles;
}

Particles cubic_lattice(const sim::Vector<int>& counts, const Particle& model) {
  Particles particles;
  for (int index = 0; index < counts.x * counts.y * counts.z; ++index) {
    Particle particle = model;
    particle.position = sim::vector_cast<double>(
        sim::Vector<int>{index % counts.x, index / counts.x % counts.y, index / (counts.x * counts.y)});
    add(particles, particle);
  }
  return particles;
}

/// The textbook sum for one unit mass, with many images and waves and its own split.
double ewald_potential(const Vector3d& apart, const Vector3d& size) {
  using std::numbers::pi;
  constexpr double alpha = 1.1;
  const double volume = size.x * size.y * size.z;
  double depth = -pi / (alpha * alpha * volume);
  for (const Vector3d& corner : cubic_lattice({13, 13, 13}, {}).position) {
    const Vector3d n = corner - Vector3d{6, 6, 6};
    const double r = length(apart + product(n, size));
    const Vector3d k = 2 * pi * Vector3d{n.x / size.x, n.y / size.y, n.z / size.z};
    depth += std::erfc(alpha * r) / r;
    if (const double k2 = dot(k, k); k2 > 0) {
      depth += 4 * pi / (volume * k2) * std::exp(-k2 / (4 * alpha * alpha)) * std::cos(dot(k, apart));
    }
  }
  return -depth;
}

class Periodic : public OnEngine {};
ON_EVERY_ENGINE(Periodic);

TEST_P(Periodic, ALoneMassHasTheMadelungPotential) {
  Particles lone;
  add(lone, {.position = {0.1, 4.9, 2}, .mass = 3});
  for (const GravityMethod method : {GravityMethod::tree, GravityMethod::direct}) {
    Settings settings = in_box({5, 5, 5});
    settings.gravity.method = method;
    const Particles result = start(lone, settings).snapshot(WithForces::yes);
    EXPECT_NEAR(result.potential[0], 2.837297479 * 3 / 5, 2e-5);
    EXPECT_LT(length(result.acceleration[0]), 1e-6);
  }
}

TEST_P(Periodic, TracersFeelTheTextbookEwaldField) {
  const Vector3d size{1, 1.5, 2.2};
  Particles particles = scattered(12, size);
  std::ranges::fill(particles.mass, 0);
  particles.mass[0] = 1;
  for (const GravityMethod method : {GravityMethod::tree, GravityMethod::direct}) {
    Settings settings = in_box(size);
    settings.gravity.method = method;
    const Particles result = start(particles, settings).snapshot(WithForces::yes);
    for (std::size_t i = 1; i < particles.size(); ++i) {
      const auto at = [&](const Vector3d& step) {
        return ewald_potential(particles.position[i] + step - particles.position[0], size);
      };
      const auto fall = [&](const Vector3d& axis) { return (at(-1e-5 * axis) - at(1e-5 * axis)) / 2e-5; };
      const Vector3d expected{fall({1, 0, 0}), fall({0, 1, 0}), fall({0, 0, 1})};
      EXPECT_NEAR(result.potential[i], at({}), 1e-5);
      EXPECT_LT(length(result.acceleration[i] - expected), 1e-5 * length(expected));
    }
  }
}

// The far images see the clump as one multipole, and the tracers lie at the corners of their cells.
TEST_P(Periodic, ALopsidedClumpAtAFaceHasTheEwaldFieldEverywhere) {
  Particles particles = cubic_lattice({5, 5, 5}, {.mass = 0});
  for (Vector3d& position : particles.position) position = 0.24999 * position;
  const std::size_t tracers = particles.size();
  for (const Vector3d& offset : scattered(60, {1, 1, 1}).position)
    add(particles,
        {.position = Vector3d{0.001, 0.38, 0.38} + product({0.03, 0.01, 0.06}, product(offset, offset))});
  Settings settings = in_box({1, 1, 1});
  settings.gravity.accuracy = 1e-6;
  const Particles found = start(particles, settings).snapshot(WithForces::yes);
  settings.gravity.method = GravityMethod::direct;
  const Particles exact = start(particles, settings).snapshot(WithForces::yes);
  // In units of G M / L², the cells' series end at 6 / 18^5, and single precision adds as much.
  for (std::size_t i = 0; i < tracers; ++i) {
    EXPECT_LT(length(found.acceleration[i] - exact.acceleration[i]),
              6e-6 * std::max(60.0, length(exact.acceleration[i])))
        << i;
    EXPECT_NEAR(found.potential[i], exact.potential[i], 6e-6 * 60) << i;
  }
}

TEST_P(Periodic, TheTreeMeetsTheAccuracyAskedFor) {
  const Vector3d cube{10, 10, 10};
  const Vector3d brick{3, 1, 1.7};
  const std::size_t count = sized(3000, 400);
  // The sphere is centred on a corner of the box.
  for (const auto& [particles, size] :
       {std::pair{scattered(count, cube), cube}, std::pair{scattered(count, brick), brick},
        std::pair{generated("plummer", count), cube}}) {
    for (const double accuracy : {1e-2, 1e-3, 1e-4}) {
      Settings settings = in_box(size);
      settings.gravity.accuracy = accuracy;
      Driver driver = start(particles, settings);
      EXPECT_LE(force_error(driver, 300).p99, accuracy) << size.x;
      if (GetParam() == Engine::emulated) break;
    }
  }
}

TEST_P(Periodic, APlaneWaveOnALatticeFeelsZeldovichsForce) {
  const int side = static_cast<int>(sized(32, 8));
  const double wavenumber = 2 * std::numbers::pi / side;
  Particles particles = cubic_lattice({side, 8, 8}, {});
  const std::vector<Vector3d> rest = particles.position;
  for (Vector3d& position : particles.position) position.x += 0.1 * std::sin(wavenumber * position.x);
  const Particles result = start(particles, in_box({1.0 * side, 8, 8})).snapshot(WithForces::yes);
  // The lattice's grain adds a term in the square of the wavenumber.
  const double peak = 4 * std::numbers::pi * 0.1;
  for (std::size_t i = 0; i < rest.size(); ++i) {
    const Vector3d expected{peak * std::sin(wavenumber * rest[i].x), 0, 0};
    ASSERT_LT(length(result.acceleration[i] - expected), 0.1 * wavenumber * wavenumber * peak);
  }
}

TEST_P(Periodic, PositionsWrapIntoTheBox) {
  Particles particles;
  for (const double x : {-1e-7, -1e-30, 3.0, 7.5})
    add(particles, {.position = {x, x, 1}, .velocity = {1, 1, 0}});
  Settings settings = without_gravity();
  settings.box = {{3, 3, 3}, {true, false, true}};
  Driver driver = start(particles, settings);
  EXPECT_EQ(driver.snapshot(WithForces::no).position,
            (std::vector<Vector3d>{{3 - 1e-7, -1e-7, 1}, {0, -1e-30, 1}, {0, 3, 1}, {1.5, 7.5, 1}}));
  driver.advance({.time = 5});
  EXPECT_EQ(driver.snapshot(WithForces::no).position[3], (Vector3d{0.5, 12.5, 1}));
}

TEST_P(Periodic, GasHasNoEdgeOnAPeriodicAxis) {
  const Particles gas = cubic_lattice({8, 6, 3}, {.type = ParticleType::gas, .energy = 1});
  Settings settings = in_box({8, 6, 3}, without_gravity());
  Driver driver = start(gas, settings);
  driver.advance({.steps = 2});
  const Particles still = driver.snapshot(WithForces::no);
  for (std::size_t i = 0; i < gas.size(); ++i) {
    ASSERT_NEAR(still.density[i], 1, 0.01);
    ASSERT_LT(length(still.velocity[i]), 1e-3);
  }

  settings.box.periodic[0] = false;
  driver = start(gas, settings);
  driver.advance({.steps = 2});
  const Vector3d at_edge = driver.snapshot(WithForces::no).velocity[0];
  EXPECT_LT(at_edge.x, -0.1);
  EXPECT_LT(std::hypot(at_edge.y, at_edge.z), 1e-3);
}

TEST_P(Periodic, KeepsEnergyAndItsBitsWhileAClusterCrossesTheEdge) {
  Particles particles = generated("plummer", sized(1000, 100));
  for (Vector3d& velocity : particles.velocity) velocity.x += 0.2;
  const Settings settings = in_box({6, 6, 6}, softened(0.1));
  Driver driver = start(particles, settings);
  Driver cramped = start_on(GetParam(), particles, settings, {1, 1});
  const sim::StepReport first = driver.report();
  for (Driver* each : {&driver, &cramped}) each->advance({.steps = sized(20, 2)});
  EXPECT_NEAR(driver.report().total_energy(), first.total_energy(), 1e-3 * first.kinetic);
  EXPECT_EQ(driver.report().total_energy(), cramped.report().total_energy());
}

TEST(PeriodicBox, IsRefusedWhereGravityHasNoMeaningInIt) {
  const Particles particles = scattered(5, {1, 1, 1});
  Settings slab = in_box({1, 1, 1});
  slab.box.periodic[2] = false;
  for (const Settings& settings :
       {slab, in_box({1, 1, 0}), in_box({9, 1, 1}), in_box({1, 1, 1}, softened(0.2))}) {
    EXPECT_THROW(start_on(Engine::cpu, particles, settings), std::runtime_error);
  }
  slab.gravity.method = GravityMethod::none;
  EXPECT_EQ(start_on(Engine::cpu, particles, slab).report().potential, 0);
}

}  // namespace
}  // namespace starling::tests
