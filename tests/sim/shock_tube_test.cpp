// Sod's shock tube, in a bar wide enough that the middle does not yet know of the open sides.
#include <cmath>

#include "tests/sim/engines.hpp"

namespace starling::tests {
namespace {

constexpr double gamma = 5.0 / 3;
constexpr double half_width = 0.36;
constexpr double fine_spacing = 0.02;

/// A body-centred lattice from x = 0 outwards, to one side.
void add_slab(Particles& particles, double side, double spacing, double density, double pressure) {
  const auto across = static_cast<int>(std::lround(half_width / spacing));
  const auto along = static_cast<int>(std::lround(0.6 / spacing));
  for (int i = 0; i < along; ++i) {
    for (int j = -across; j < across; ++j) {
      for (int k = -across; k < across; ++k) {
        for (const double shift : {0.25, 0.75}) {
          add(particles, {.position = spacing * Vector3d{side * (i + shift), j + shift, k + shift},
                          .mass = density * std::pow(spacing, 3) / 2,
                          .type = ParticleType::gas,
                          .energy = pressure / ((gamma - 1) * density)});
        }
      }
    }
  }
}

class ShockTube : public OnEngine {};
ON_REAL_ENGINES(ShockTube);

TEST_P(ShockTube, ReachesTheExactStateBehindTheShock) {
  Particles particles;
  add_slab(particles, -1, fine_spacing, 1, 1);
  add_slab(particles, +1, 2 * fine_spacing, 0.125, 0.1);
  Driver driver = start(particles, without_gravity());
  const double energy = driver.report().total_energy();
  constexpr double time = 0.16;
  driver.advance({.time = time});
  const Particles result = driver.snapshot(sim::WithForces::no);
  EXPECT_NEAR(driver.report().total_energy() / energy, 1, 2e-3);

  // The exact solution: contact at 0.841195 t, shock at 1.844473 t.
  double count = 0;
  double speed = 0;
  double density = 0;
  double pressure = 0;
  for (std::size_t i = 0; i < result.size(); ++i) {
    const Vector3d position = result.position[i];
    if (std::hypot(position.y, position.z) > 0.08 || std::abs(position.x / time - 1.25) > 0.15) continue;
    ++count;
    speed += result.velocity[i].x;
    density += result.density[i];
    pressure += (gamma - 1) * result.density[i] * result.internal_energy[i];
  }
  ASSERT_GT(count, 10);
  EXPECT_NEAR(speed / count / 0.841195, 1, 0.05);
  EXPECT_NEAR(density / count / 0.229806, 1, 0.05);
  EXPECT_NEAR(pressure / count / 0.293945, 1, 0.05);
}

}  // namespace
}  // namespace starling::tests
