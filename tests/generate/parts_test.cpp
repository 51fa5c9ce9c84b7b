// Models made from parts. Each limit on a sample is four standard errors of as many independent draws.
#include <numbers>

#include "sim/generate/equilibrium/disc_support.hpp"
#include "sim/generate/models.hpp"
#include "sim/gravity/pairs/pair_force.hpp"
#include "sim/particles/slices.hpp"
#include "tests/generate/measure.hpp"
#include "tests/support/scratch.hpp"

namespace starling::tests {
namespace {

using sim::ParticleType;
using sim::Vector3d;
using sim::detail::Well;

const sim::Model& model_named(std::string_view name) {
  return *std::ranges::find(sim::models(), name, &sim::Model::name);
}

/// Mean squared speeds within a tenth of a radius.
struct ShellMotion {
  double count = 0;
  double radial = 0;
  double tangential = 0;

  ShellMotion(double radius, const sim::Particles& particles) {
    for (std::size_t i = 0; i < particles.size(); ++i) {
      const double r = length(particles.position[i]);
      if (std::abs(r - radius) > 0.1 * radius) continue;
      const double outward = dot(particles.position[i], particles.velocity[i]) / r;
      ++count;
      radial += outward * outward;
      tangential += dot(particles.velocity[i], particles.velocity[i]) - (outward * outward);
    }
    radial /= count;
    tangential /= count;
  }

  /// Of a Gaussian's variance.
  [[nodiscard]] double relative_limit() const { return 4 * std::sqrt(2 / count); }
};

/// The radial variance of Dehnen's sphere, from the Jeans equation (Binney & Tremaine 2008, eq. 4.215).
double jeans_variance(double radius, double slope, const sim::Kinematics& orbits) {
  const auto weighted_density = [&](double r) {
    const double outer = orbits.anisotropy_radius > 0 ? 1 + std::pow(r / orbits.anisotropy_radius, 2) : 1;
    return std::pow(r, (2 * orbits.anisotropy) - slope) * std::pow(outer, 1 - orbits.anisotropy) *
           std::pow(1 + r, slope - 4);
  };
  const sim::Curve weight = sim::Curve::of(sim::geometrically_spaced(radius, 1e5, 4000), [&](double r) {
    return weighted_density(r) * std::pow(r / (1 + r), 3 - slope) / (r * r);
  });
  return weight.integral().last() / weighted_density(radius);
}

TEST(Dehnen, HasTheAnalyticProfileAndObeysTheJeansEquationWithAnyAnisotropy) {
  for (const auto& [slope, orbits] : std::vector<std::pair<double, sim::Kinematics>>{
           {0, {}}, {1, {}}, {2, {}}, {0, {-0.5}}, {1, {-0.5}}, {1.5, {0.5}}, {1, {0, 2}}, {1, {-0.3, 3}}}) {
    SCOPED_TRACE(testing::Message() << slope << " " << orbits.anisotropy << " " << orbits.anisotropy_radius);
    const sim::Particles particles =
        model_named("dehnen").make({.count = 400'000, .cut = 1e4, .slope = slope, .kinematics = orbits});
    for (const double share : {0.1, 0.5, 0.9}) {
      const double r = radius_holding(share, particles, ParticleType::halo);
      EXPECT_NEAR(std::pow(r / (1 + r), 3 - slope), share, 4 * std::sqrt(share * (1 - share) / 200'000));
    }
    for (const double r : {0.3, 1.0, 5.0}) {
      const ShellMotion shell(r, particles);
      EXPECT_NEAR(shell.radial / jeans_variance(r, slope, orbits), 1, shell.relative_limit()) << r;
      const double outer = orbits.anisotropy_radius > 0 ? std::pow(r / orbits.anisotropy_radius, 2) : 0;
      const double beta = (orbits.anisotropy + outer) / (1 + outer);
      EXPECT_NEAR(shell.tangential / (2 * shell.radial * (1 - beta)), 1,
                  std::sqrt(1.5) * shell.relative_limit())
          << r;
    }
    // The virial theorem, with W = -1 / (10 - 4 slope). At a slope of 2 the sum has no finite variance.
    if (slope < 2) {
      EXPECT_NEAR(kinetic_energy(particles) * (20 - (8 * slope)), 1, 4 * std::sqrt(2.0 / 200'000));
    }
  }
}

TEST(Nfw, HoldsM200WithinTheRadiusOfThatDensityAndFollowsTheProfile) {
  constexpr double G = 43009.17;
  const sim::Particles particles = model_named("nfw").make(
      {.count = 100'000, .gravitational_constant = G, .concentration = 8, .m200 = 100});
  const double r200 = std::cbrt(G * 100 / (100 * 0.07 * 0.07));
  const auto nfw = [](double x) { return std::log1p(x) - (x / (1 + x)); };
  for (const double x : {0.5, 2.0, 8.0}) {
    const auto within = static_cast<double>(std::ranges::count_if(
        particles.position, [&](const Vector3d& p) { return length(p) < x * r200 / 8; }));
    EXPECT_NEAR(within * particles.mass[0] / (100 * nfw(x) / nfw(8)), 1, 4 * std::sqrt(2 / within)) << x;
  }
}

TEST(Spin, IsPeeblesParameterAndLeavesTheEnergyAlone) {
  const auto halo = [](double spin) {
    return model_named("nfw").make(
        {.count = 200'000, .gravitational_constant = 3, .mass = 2, .kinematics = {.spin = spin}});
  };
  const double energy = kinetic_energy(halo(0));
  for (const double spin : {0.05, -0.03}) {
    const sim::Particles particles = halo(spin);
    double turning = 0;
    double variance = 0;
    for (std::size_t i = 0; i < particles.size(); ++i) {
      const double own = particles.mass[i] * cross(particles.position[i], particles.velocity[i]).z;
      turning += own;
      variance += own * own;
    }
    const double unit = std::sqrt(energy) / (3 * std::pow(2, 2.5));
    EXPECT_NEAR(turning * unit, spin, 4 * std::sqrt(variance) * unit);
    EXPECT_NEAR(kinetic_energy(particles) / energy, 1, 1e-4);  // The drift taken out is 1 / N of it.
  }
  EXPECT_TRUE(is_refused([&] { halo(0.5); }, {"generate.spin", "reaches only"}));
}

TEST(Well, PullsAsTheSoftenedSumOverAShellDoes) {
  const Well well{.sources = {{.mass = 2, .share_within = {{0.9999, 1.0001}, {0, 1}}}},
                  .softening = {0, 0.1, 0.5}};
  for (const double r : {0.01, 0.3, 1.0, 2.0, 3.0}) {
    const sim::Curve pull = sim::Curve::of(sim::evenly_spaced(-1, 1, 20'000), [&](double cosine) {
      return sim::detail::softened_point(1 + (r * r) - (2 * r * cosine), 1 / 1.4).force_factor * (r - cosine);
    });
    // As for a shell that is misplaced by a 32nd of the kernel, where the pull changes at a rate of 2 / h².
    EXPECT_NEAR(well.pull(r, ParticleType::disc), pull.integral().last(),
                2 * std::min(r, 1.0) / (32 * 1.4 * 1.4))
        << r;
  }
}

TEST(Well, GivesAThinDiscFreemansRotationAndSpitzersDispersion) {
  const sim::DiscShape disc{.mass = 1, .scale = 1, .thickness = 0.001, .toomre_q = 1};
  const sim::DiscSupport support =
      support_in(Well{.sources = {sim::detail::as_disc({}, disc)}}, disc, ParticleType::disc);
  for (const double r : {0.5, 2.15, 4.0}) {  // The corrections are of the order of ten thicknesses.
    const double y = r / 2;
    const double freeman = 2 * y * y *
                           ((std::cyl_bessel_i(0, y) * std::cyl_bessel_k(0, y)) -
                            (std::cyl_bessel_i(1, y) * std::cyl_bessel_k(1, y)));
    EXPECT_NEAR(support.circular_squared(r) * disc.share_within_edge() / freeman, 1, 0.01) << r;
    EXPECT_NEAR(std::pow(support.vertical_dispersion(r), 2) * disc.share_within_edge() /
                    (std::numbers::pi * disc.surface_density(r) * disc.thickness),
                1, 0.02)
        << r;
  }
}

TEST(GalaxyParts, HaveTheirOwnCountsMassesAndHeights) {
  sim::ModelRequest request{
      .count = 10'000, .black_hole = 0.01, .part_counts = {.halo = 300, .thick_disc = 20'000}};
  request.galaxy.thick_disc.mass = 1;
  request.galaxy.gas_share = 0.25;
  const sim::Model& model = model_named("disc-galaxy");
  const sim::Particles particles = model.make(request);
  EXPECT_EQ(sim::count_by_type(particles), (sim::PerType<std::uint64_t>{1000, 300, 3000, 1000, 20'000, 1}));
  EXPECT_EQ(model.count(request), particles.size());
  EXPECT_NEAR(sim::detail::total_mass(particles), 31.01, 1e-9);
  EXPECT_LT(length(particles.position.back()), 1e-9);
  double height = 0;
  for (std::size_t i = 0; i < particles.size(); ++i)
    height += particles.type[i] == ParticleType::star ? std::abs(particles.position[i].z) / 20'000 : 0;
  EXPECT_NEAR(height / 1.5, std::numbers::ln2, 4 * 0.585 / std::sqrt(10'000));
}

}  // namespace
}  // namespace starling::tests
