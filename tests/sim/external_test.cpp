// Fixed potentials: the formulas against their densities, and orbits in them.
#include "sim/gravity/external/fields.hpp"

#include <cmath>
#include <numbers>
#include <stdexcept>

#include "tests/sim/engines.hpp"

namespace starling::tests {
namespace {

using sim::ExternalSettings;
using sim::FieldKind;
using sim::detail::ExternalPotential;

/// The force must be the potential's gradient, and its divergence must be the density's (Poisson's equation).
template <class Density>
void expect_field_of(const ExternalSettings& settings, Density density) {
  constexpr double constant = 3;
  constexpr double step = 1e-4;
  sim::detail::ExternalFields fields(settings, constant);
  const ExternalPotential potential = fields.at(0);
  Dice dice(9);
  for (int trial = 0; trial < 20; ++trial) {
    const Vector3d offset = 3.0 * dice.point();
    const Vector3d point = settings.centre + offset;
    double divergence = 0;
    for (const Vector3d& axis : {Vector3d{1, 0, 0}, Vector3d{0, 1, 0}, Vector3d{0, 0, 1}}) {
      const auto ahead = potential.at(point + step * axis);
      const auto behind = potential.at(point - step * axis);
      EXPECT_NEAR(dot(potential.at(point).acceleration, axis),
                  (behind.potential - ahead.potential) / (2 * step), 1e-6);
      divergence += dot(ahead.acceleration - behind.acceleration, axis) / (2 * step);
    }
    EXPECT_NEAR(divergence, -4 * std::numbers::pi * constant * density(offset), 1e-6);
  }
}

TEST(ExternalPotential, IsTheFieldOfItsPublishedDensity) {
  constexpr double pi = std::numbers::pi;
  expect_field_of({.centre = {1, 2, 3}, .point = {2, 0.5}},
                  [](Vector3d x) { return 3 * 2 * 0.25 / (4 * pi * std::pow(dot(x, x) + 0.25, 2.5)); });
  expect_field_of({.hernquist = {2, 0.5}},
                  [](Vector3d x) { return 2 * 0.5 / (2 * pi * length(x) * std::pow(length(x) + 0.5, 3)); });
  expect_field_of({.nfw = {2, 0.5}},
                  [](Vector3d x) { return 2 / (4 * pi * length(x) * std::pow(length(x) + 0.5, 2)); });
  expect_field_of({.miyamoto_nagai = {2, 1.5, 0.5}}, [](Vector3d x) {
    const double zeta = std::hypot(x.z, 0.5);
    const double planar = x.x * x.x + x.y * x.y;
    const double lifted = (1.5 + zeta) * (1.5 + zeta);
    return 0.25 * 2 / (4 * pi) * (1.5 * planar + (1.5 + 3 * zeta) * lifted) /
           (std::pow(planar + lifted, 2.5) * std::pow(zeta, 3));
  });
  expect_field_of({.isochrone = {2, 0.5}}, [](Vector3d x) {  // Binney & Tremaine (2008), eq. 2.49
    const double a = std::sqrt(dot(x, x) + 0.25);
    return 2 * (3 * (0.5 + a) * a * a - dot(x, x) * (0.5 + 3 * a)) / (4 * pi * std::pow((0.5 + a) * a, 3));
  });
  expect_field_of({.uniform = {1, -2, 3}}, [](Vector3d /*x*/) { return 0; });
}

TEST(ExternalPotential, KeepsItsDensityWhenStretchedTiltedOrCutOff) {
  constexpr double pi = std::numbers::pi;
  expect_field_of(
      {.fields =
           {{.kind = FieldKind::nfw, .mass = 2, .radius = 1, .axes = {1, 0.8, 0.5}, .rotation = {90, 0, 0}}}},
      [](Vector3d x) {
        const double m = length(Vector3d{x.x, x.z / 0.8, x.y / 0.5});
        return 2 / (4 * pi * m * (1 + m) * (1 + m));
      });
  expect_field_of({.fields = {{.kind = FieldKind::power_law, .mass = 2, .radius = 1, .slope = 1}}},
                  [](Vector3d x) { return std::exp(-dot(x, x)) / (pi * length(x)); });
}

TEST(ExternalPotential, IsFiniteAtTheCentreOfACusp) {
  sim::detail::ExternalFields fields({.hernquist = {1, 2}, .nfw = {3, 4}}, 1);
  const ExternalPotential potential = fields.at(0);
  EXPECT_EQ(potential.at({}).potential, -0.5 - 0.75);
  EXPECT_EQ(potential.at({}).acceleration, Vector3d{});
  EXPECT_NEAR(potential.at({1e-12, 0, 0}).acceleration.x, -1 / 4.0 - 3 / 32.0, 1e-9);
}

TEST(ExternalPotential, IsRefusedWithoutItsScale) {
  for (const ExternalSettings& external :
       {ExternalSettings{.hernquist = {1, 0}}, ExternalSettings{.nfw = {1, 0}},
        ExternalSettings{.miyamoto_nagai = {1, 1, 0}}, ExternalSettings{.point = {-1, 0}}}) {
    Settings settings;
    settings.external = external;
    EXPECT_THROW(start_on(Engine::cpu, Particles{}, settings), std::runtime_error);
  }
}

class ExternalOrbit : public OnEngine {};
ON_REAL_ENGINES(ExternalOrbit);

TEST_P(ExternalOrbit, TheEarthTakesAYearInCgs) {
  constexpr double distance = 1.496e13;
  Settings settings;
  settings.gravity.constant = 6.674e-8;
  settings.external = {.centre = {5e13, 0, 0}, .point = {1.989e33, 0}};
  const double speed = std::sqrt(6.674e-8 * 1.989e33 / distance);
  Particles earth;
  add(earth, {.position = {5e13, distance, 0}, .velocity = {0, 0, speed}, .mass = 0});
  Driver driver = start(earth, settings);
  driver.advance({.time = 2 * std::numbers::pi * distance / speed});
  const Particles result = driver.snapshot(sim::WithForces::yes);
  EXPECT_LT(length(result.position[0] - earth.position[0]), 2e-3 * distance);
  EXPECT_NEAR(result.potential[0] / (speed * speed), -1, 1e-3);
}

TEST_P(ExternalOrbit, AUniformFieldGivesAParabola) {
  Particles stone;
  add(stone, {.velocity = {3, 0, 20}});
  Settings settings = without_gravity();
  settings.external.uniform = {0, 0, -9.75};
  Driver driver = start(stone, settings);
  driver.advance({.time = 2});
  EXPECT_EQ(driver.snapshot(sim::WithForces::no).position[0], (Vector3d{6, 0, 40 - 19.5}));
  EXPECT_NEAR(driver.report().total_energy(), 204.5, 1e-4);
}

TEST_P(ExternalOrbit, AClusterInAGalaxyKeepsItsEnergy) {
  Particles cluster = generated("plummer", 300);
  for (Vector3d& position : cluster.position) position += {20, 0, 5};
  for (Vector3d& velocity : cluster.velocity) velocity.y += 1.5;
  Settings settings = softened(0.1);
  settings.external = {.hernquist = {10, 2}, .nfw = {300, 50}, .miyamoto_nagai = {50, 8, 1}};
  for (const int levels : {1, 5}) {
    settings.time.levels = levels;
    Driver driver = start(cluster, settings);
    const sim::StepReport first = driver.report();
    driver.advance({.time = 30});
    EXPECT_GT(std::abs(driver.report().kinetic - first.kinetic), 0.1);
    EXPECT_NEAR(driver.report().total_energy(), first.total_energy(), 3e-3);
    EXPECT_NEAR(driver.report().angular_momentum.z / first.angular_momentum.z, 1, 1e-4);
  }
}

TEST_P(ExternalOrbit, AStarInATurningBarKeepsJacobisEnergy) {
  constexpr double pattern_speed = 0.3;
  Settings settings;
  settings.external.fields = {{.kind = FieldKind::bar,
                               .mass = 1,
                               .radius = 1.5,
                               .height = 0.3,
                               .width = 0.3,
                               .pattern_speed = pattern_speed}};
  Particles star;
  add(star, {.position = {1.2, 0.5, 0.1}, .velocity = {-0.2, 0.5, 0.1}});
  Driver driver = start(star, settings);
  const auto jacobi = [&] {
    return driver.report().total_energy() - pattern_speed * driver.report().angular_momentum.z;
  };
  const double first = jacobi();
  const double first_energy = driver.report().total_energy();
  double exchanged = 0;
  for (int look = 1; look <= 4; ++look) {
    driver.advance({.time = 5.0 * look});
    EXPECT_NEAR(jacobi() / first, 1, 1e-3);
    exchanged = std::max(exchanged, std::abs(driver.report().total_energy() / first_energy - 1));
  }
  EXPECT_GT(exchanged, 1e-2);
}

TEST_P(ExternalOrbit, AMovingFieldCarriesItsSatelliteAlong) {
  Settings settings;
  settings.external.fields = {
      {.kind = FieldKind::point, .mass = 1, .path_times = {0, 1, 4}, .path = {0, 0, 0, 3, 0, 0, 12, 0, 0}}};
  Particles moon;
  add(moon, {.position = {0, 1, 0}, .velocity = {3, 0, 1}});
  Driver driver = start(moon, settings);
  driver.advance({.time = 2 * std::numbers::pi});
  EXPECT_LT(length(driver.snapshot(sim::WithForces::no).position[0] - Vector3d{6 * std::numbers::pi, 1, 0}),
            2e-3);
}

// In a singular isothermal sphere r dr/dt = -0.428 ln(Lambda) G M / v (Binney & Tremaine 2008, eq. 8.11).
TEST_P(ExternalOrbit, FrictionSinksABodyAtChandrasekharsRate) {
  for (const Vector3d centre : {Vector3d{}, Vector3d{0, 0, 5}}) {
    Settings settings;
    settings.external.fields = {
        {.kind = FieldKind::logarithmic, .radius = 1e-3, .speed = 1, .position = centre}};
    settings.external.friction = 5;
    Particles body;
    add(body, {.position = centre + Vector3d{1, 0, 0}, .velocity = {0, 1, 0}, .mass = 1e-3});
    Driver driver = start(body, settings);
    driver.advance({.time = 40});
    EXPECT_NEAR(driver.report().angular_momentum.z / 1e-3, std::sqrt(1 - 2 * 0.428 * 5e-3 * 40), 5e-3)
        << centre.z;
  }
}

}  // namespace
}  // namespace starling::tests
