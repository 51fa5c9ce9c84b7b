// Remnants and their discs, in systems that are built to have them, on one rank and on several.
#include "sim/measure/measure.hpp"
#include "sim/particles/columns.hpp"
#include "tests/sim/planets.hpp"
#include "tests/support/crews.hpp"
#include "tests/support/scratch.hpp"

namespace starling::tests {
namespace {

using sim::detail::Measurement;
using sim::detail::Table;

Table remnants_of(const sim::Particles& particles, const sim::Settings& settings) {
  return measure(Measurement::remnants, {particles, settings, false, sim::Device::cpu});
}

TEST(Remnants, TwoBodiesAreOneOnlyIfTheyAreBound) {
  // The second's own gravity, of 0.6 Earths, would bind it at 1.1.
  for (const auto& [speed, remnants] : {std::pair{"0.7", 1}, {"1.1", 2}}) {
    const sim::Scene scene = touching_planets(2000, {std::string("component.impactor.impact.speed=") + speed,
                                                     "component.impactor.impact.time=600"});
    const Table table = remnants_of(scene.particles, scene.settings);
    ASSERT_EQ(std::ssize(table.rows), remnants) << speed;
    EXPECT_NEAR(table.column("component_0").front(), remnants == 1 ? 0.887 / 1.487 : 1, 1e-6);
    EXPECT_NEAR(table.column("material_100").back(), 0.3, 1e-6);
  }
}

TEST(Remnants, OnlyWhatOrbitsOutsideThePlanetIsItsDisc) {
  sim::Scene scene = touching_planets(2000, {"component.impactor.mass=0.133 Mearth"});
  sim::Particles& all = scene.particles;
  const auto first = static_cast<std::size_t>(std::ranges::count(all.extra.at("component"), 0));
  const sim::Vector3d centre = all.position[0];
  const double earth = 0.887e-3 * sim::cgs::earth_mass;
  const double pull = scene.settings.gravity.constant * earth;
  std::array<double, 3> masses{};
  double spin = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    all.position[i] -= centre;
    all.velocity[i] = {};
    if (i < first) continue;
    // They circle in the yz plane, fall in, or escape.
    const std::size_t fate = i % 3;
    const double radius = 2e7 + 1e5 * static_cast<double>(i - first);
    const sim::Vector3d outward{0, std::cos(i), std::sin(i)};
    const double speed = std::array{1.0, 0.1, 2.0}.at(fate) * std::sqrt(pull / radius);
    all.position[i] = radius * outward;
    all.velocity[i] = speed * cross({1, 0, 0}, outward);
    masses.at(fate) += all.mass[i];
    spin += fate == 0 ? all.mass[i] * radius * speed : 0;
  }
  const Table table = remnants_of(all, scene.settings);
  ASSERT_EQ(table.rows.size(), 1);
  EXPECT_NEAR(table.column("mass")[0] / (earth + masses[0] + masses[1]), 1, 1e-6);
  EXPECT_NEAR(table.column("disc_mass")[0] / masses[0], 1, 1e-9);
  EXPECT_NEAR(table.column("disc_angular_momentum")[0] / spin, 1, 1e-3);
  EXPECT_EQ(table.column("disc_component_1")[0], 1);
  EXPECT_NEAR(table.column("disc_material_100")[0], 0.3, 0.02);

  on_ranks(3, [&](const Communicator& ranks) {
    EXPECT_EQ(remnants_of(slice_of(all, ranks), scene.settings).rows, table.rows);
  });
}

TEST(Remnants, WhatFliesApartHasNoneAndABoxIsRefused) {
  sim::Scene scene = sim::load_scene("plummer", {"generate.count=500"});
  EXPECT_GT(remnants_of(scene.particles, scene.settings).column("mass").at(0), 0.97);
  for (sim::Vector3d& velocity : scene.particles.velocity) velocity = 30 * velocity;
  EXPECT_TRUE(remnants_of(scene.particles, scene.settings).rows.empty());
  scene.settings.box = {{9, 9, 9}, {true, true, true}};
  EXPECT_TRUE(is_refused([&] { remnants_of(scene.particles, scene.settings); }, {"open space"}));
}

}  // namespace
}  // namespace starling::tests
