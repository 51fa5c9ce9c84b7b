#include "sim/generate/galaxies/galaxy.hpp"

#include <gtest/gtest.h>

#include <numbers>

#include "sim/generate/models.hpp"
#include "sim/particles/allocate.hpp"
#include "tests/generate/measure.hpp"

namespace starling::tests {
namespace {

using sim::ParticleType;
using sim::Vector3d;

constexpr double galactic_constant = 43007.1;

sim::Particles isolated_galaxy(std::size_t count) {
  sim::Particles particles = sim::allocate_particles(count, sim::WithGas::no);
  sim::Galaxy({}, galactic_constant).place(particles, 0, count, 1, {});
  return particles;
}

/// A direct sum, softened just enough to quieten close pairs.
Vector3d acceleration_of(std::size_t i, const sim::Particles& particles) {
  Vector3d sum{};
  for (std::size_t j = 0; j < particles.size(); ++j) {
    const Vector3d offset = particles.position[j] - particles.position[i];
    const double squared = dot(offset, offset) + (0.1 * 0.1);
    sum += (galactic_constant * particles.mass[j] / (squared * std::sqrt(squared))) * offset;
  }
  return sum;
}

TEST(Spheroid, AloneHasHernquistsDispersion) {
  const sim::SpheroidShape shape{.mass = 1, .scale = 1, .taper = 1000};
  const sim::Curve depth = sim::Curve::of(shape.radii(), [](double r) { return 1 / (1 + r); });
  const sim::Curve mass = sim::Curve::of(shape.radii(), [](double r) { return std::pow(r / (1 + r), 2); });
  const sim::Spheroid spheroid(shape, mass, depth);
  constexpr int count = 400'000;
  double all = 0;
  double near_scale_radius = 0;
  int in_shell = 0;
  for (int i = 0; i < count; ++i) {
    sim::Random random(1, i);
    const sim::PhasePoint point = spheroid.draw(random);
    all += dot(point.velocity, point.velocity);
    if (std::abs(length(point.position) - 1) < 0.1) {
      near_scale_radius += dot(point.velocity, point.velocity) / 3;
      ++in_shell;
    }
  }
  EXPECT_NEAR(all / count / 2, 1.0 / 12, 0.001);
  EXPECT_NEAR(near_scale_radius / in_shell, (8 * std::numbers::ln2) - (131.0 / 24), 0.002);
}

TEST(Galaxy, EachComponentObeysTheVirialTheorem) {
  const sim::Particles particles = isolated_galaxy(20'000);
  sim::PerType<Vector3d> motion{};
  sim::PerType<Vector3d> weight{};
  for (std::size_t i = 0; i < particles.size(); ++i) {
    const auto times = [](const Vector3d& a, const Vector3d& b) {
      return Vector3d{a.x * b.x, a.y * b.y, a.z * b.z};
    };
    motion[index_of(particles.type[i])] += times(particles.velocity[i], particles.velocity[i]);
    weight[index_of(particles.type[i])] -= times(particles.position[i], acceleration_of(i, particles));
  }
  const auto ratio = [&](ParticleType type, const Vector3d& axes) {
    return dot(motion[index_of(type)], axes) / dot(weight[index_of(type)], axes);
  };
  EXPECT_NEAR(ratio(ParticleType::disc, {1, 1, 0}), 1, 0.06);
  EXPECT_NEAR(ratio(ParticleType::disc, {0, 0, 1}), 1, 0.06);
  // A round, isotropic component in the disc's flattened field can balance only the sum over the axes.
  EXPECT_NEAR(ratio(ParticleType::halo, {1, 1, 1}), 1, 0.06);
  EXPECT_NEAR(ratio(ParticleType::bulge, {1, 1, 1}), 1, 0.06);
}

TEST(Galaxy, DiscIsExponentialAndThin) {
  const sim::Particles particles = isolated_galaxy(100'000);
  const sim::DiscShape shape = sim::GalaxyShape{}.disc;
  EXPECT_NEAR(radius_holding(0.5, particles, ParticleType::disc) / shape.scale, 1.678, 0.025);
  double height_squared = 0;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    height_squared += particles.type[i] == ParticleType::disc ? std::pow(particles.position[i].z, 2) : 0;
  }
  EXPECT_NEAR(std::sqrt(height_squared / 50'000) / shape.thickness, std::numbers::pi / std::sqrt(12), 0.015);
}

TEST(DiscGalaxy, AThinDiscAloneHasFreemansRotationCurveAndTheToomreQAskedFor) {
  sim::ModelRequest request{.count = 200'000};
  request.galaxy.disc = {.mass = 1, .scale = 1, .thickness = 0.02, .toomre_q = 0.3};
  request.galaxy.bulge.mass = request.galaxy.halo.mass = 0;
  const sim::Particles particles = sim::generate_disc_galaxy(request);
  EXPECT_EQ(sim::count_by_type(particles)[index_of(ParticleType::disc)], request.count);

  double count = 0;
  double rotation = 0;
  double radial_variance = 0;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    const Vector3d flat{particles.position[i].x, particles.position[i].y, 0};
    if (const double radius = length(flat); std::abs(radius - 2.15) < 0.1) {
      ++count;
      rotation += cross(flat, particles.velocity[i]).z / radius;
      radial_variance += std::pow(dot(flat, particles.velocity[i]) / radius, 2);
    }
  }
  // Freeman's (1970) curve peaks here at 0.622, and where it is flat kappa is sqrt(2) v / R.
  EXPECT_NEAR(rotation / count, 0.622, 0.015);
  const double kappa = std::numbers::sqrt2 * 0.622 / 2.15;
  EXPECT_NEAR(std::sqrt(radial_variance / count) * kappa / (3.36 * std::exp(-2.15) / (2 * std::numbers::pi)),
              0.3, 0.01);
}

TEST(GalaxyCollision, IsMostlyStarsOnABoundApproachWithBothDiscsPrograde) {
  const sim::Particles particles =
      sim::generate_galaxy_collision({.count = 10'000, .gravitational_constant = galactic_constant});
  const auto counts = sim::count_by_type(particles);
  EXPECT_EQ(counts, (sim::PerType<std::uint64_t>{0, 4000, 5000, 1000, 0, 0}));
  EXPECT_LT(kinetic_energy(particles) + (galactic_constant * potential_energy(particles)), 0);

  for (const std::size_t first : {2000, 7000}) {  // Each disc follows its halo.
    sim::PhasePoint centre;
    double turning = 0;
    for (std::size_t i = first; i < first + 2500; ++i) {
      centre.position += (1.0 / 2500) * particles.position[i];
      centre.velocity += (1.0 / 2500) * particles.velocity[i];
      turning += cross(particles.position[i], particles.velocity[i]).z / 2500;
    }
    const double orbital = cross(centre.position, centre.velocity).z;
    EXPECT_LT(dot(centre.position, centre.velocity), 0);
    EXPECT_GT(orbital, 0);
    EXPECT_GT(turning - orbital, 0);
  }
}

TEST(Galaxy, KeepsAllItsMassWithFewParticlesOrUnevenShares) {
  sim::GalaxyShape thick;
  thick.thick_disc.mass = 20;
  EXPECT_EQ(thick.divide(4), (sim::PartCounts{1, 1, 1, 1}));
  for (const auto& [count, shares] :
       std::vector<std::pair<std::uint64_t, std::vector<double>>>{{9, {}},
                                                                  {3, {}},
                                                                  {1000, {0.001, 1, 1, 1}},
                                                                  {1000, {1, 1, 1, 0.001}},
                                                                  {1000, {1, 1e-6, 1e-6, 1}}}) {
    sim::ModelRequest request{.count = count};
    request.galaxy.shares = shares;
    const sim::Particles particles =
        std::ranges::find(sim::models(), "disc-galaxy", &sim::Model::name)->make(request);
    EXPECT_EQ(particles.size(), count);
    EXPECT_NEAR(std::reduce(particles.mass.begin(), particles.mass.end()) / request.galaxy.mass(), 1, 1e-12)
        << count;
  }
}

}  // namespace
}  // namespace starling::tests
