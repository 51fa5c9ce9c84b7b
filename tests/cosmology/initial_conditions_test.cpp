#include <fmt/format.h>

#include <numbers>

#include "sim/cosmology/growth.hpp"
#include "sim/cosmology/lagrangian.hpp"
#include "sim/cosmology/linear_spectrum.hpp"
#include "sim/io/particle_file.hpp"
#include "sim/particles/periodic_box.hpp"
#include "sim/time/expansion.hpp"
#include "tests/cosmology/tables.hpp"

namespace starling::tests {
namespace {

using sim::detail::LinearSpectrum;
using sim::detail::Mesh;

constexpr sim::CosmologySettings planck{0.3111, 0.04897, 0.6889, 0, 0.6766, -1, 0, 1};

TEST(Growth, MatchesIndependentTables) {
  SKIP_WITHOUT_REFERENCE_DATA();
  for (const auto& [name, cosmology] : {std::pair{"planck2018", planck},
                                        {"eds", {1, 0, 0, 0, 0.7, -1, 0, 1}},
                                        {"w0wa", {0.32, 0, 0.68, 0, 0.67, -0.9, 0.3, 1}}}) {
    const sim::detail::Expansion expansion{cosmology};
    for (const std::vector<double>& row : reference_rows(fmt::format("cosmology/growth_{}.csv", name))) {
      const double a = row[1];
      const auto growth = sim::detail::growth_at(a, cosmology);
      // Of a^power d tau, where d tau = dt / a².
      const auto integral = [&](double from, double to, int power) {
        constexpr int parts = 20'000;
        const double step = std::log(to / from) / parts;
        double sum = 0;
        for (int part = 0; part < parts; ++part)
          sum += std::pow(from * std::exp((part + 0.5) * step), power) *
                 expansion.duration(from * std::exp(part * step), step);
        return sum;
      };
      const std::array found{expansion.relative_rate(a), growth.first, growth.first_rate, growth.second,
                             growth.second_rate};
      for (std::size_t i = 0; i < found.size(); ++i)
        EXPECT_NEAR(found[i] / row[2 + i], 1, 1e-6) << name << ' ' << a << ' ' << i;
      constexpr double hubble_time = 9.7779222;  // Gyr / h
      EXPECT_NEAR(integral(1e-6 * a, a, 2) * hubble_time / cosmology.h, row[7], 1e-6 * row[7]) << name;
      EXPECT_NEAR(integral(a, 1, 0), row[8], 1e-6 * row[8]) << name;
      EXPECT_NEAR(integral(a, 1, 1), row[9], 1e-6 * row[9]) << name;
    }
  }
}

TEST(LinearPower, TheFitAndSigma8MatchColossusAndCamb) {
  SKIP_WITHOUT_REFERENCE_DATA();
  LinearSpectrum fit = LinearSpectrum::eisenstein_hu(planck, 0.9665);
  fit.scale_to(0.8247);
  for (const std::vector<double>& row : reference_rows("cosmology/eisenstein_hu_planck2018.csv")) {
    EXPECT_NEAR(sim::detail::eisenstein_hu_transfer(row[0], planck) / row[1], 1, 1e-3) << row[0];
    EXPECT_NEAR(fit(row[0]) / row[3], 1, 1e-3) << row[0];
  }
  EXPECT_NEAR(LinearSpectrum::read(reference_data() / "cosmology/linear_power_planck2018.csv").sigma8(),
              0.8247, 1e-3);
}

TEST(LinearPower, ATableReadsTheSameHoweverItWasSaved) {
  const Scratch scratch;
  for (const char* text :
       {"k,P\n0.5,8\n2,0.5\n", "P(k),k\n8,0.5\n0.5,2\n", "note;k;P\nok;0.5;8\nok;2;0.5\n",
        "# 1:k (h/Mpc)  2:P (Mpc/h)^3\n0.5 8\n2 0.5\n", "#  k/h   P\n  0.50000E+00  0.8E+01\n  0.2D+01 0.5\n",
        "My spectrum\r\n\r\nk;P\r\n2;0,5\r\n;\r\n0,5;8\r\n", "\uFEFF0.5\t8\n2\t0.5"})
    EXPECT_NEAR(LinearSpectrum::read(scratch.write("p.txt", text))(1), 2, 1e-12) << text;
  for (const auto& [text, cause] : {std::pair{"1 2 3\n2 3 4\n", "two numbers"},
                                    {"-1 2\n0 3\n", "logarithms"},
                                    {"1 2\n1 3\n", "z = 0"},
                                    {"5 1\n9 2\n4 3\n", "put k first"},
                                    {"k,P\n", "two rows"},
                                    {"1 2\n2 x\n", "line 2"}})
    EXPECT_TRUE(
        is_refused([&, bad = text] { LinearSpectrum::read(scratch.write("p.txt", bad)); }, {"p.txt", cause}));
  const std::string narrow = "generate.spectrum=" + scratch.write("p.txt", "0.5 8\n2 0.5\n").string();
  EXPECT_TRUE(
      is_refused([&] { sim::load_scene("cosmic-box", {narrow}); }, {"from 0.5 to 2", "this box needs"}));
}

TEST(Lagrangian, TwoCrossedWavesGiveTheirProduct) {
  Mesh delta(8);
  delta.at({1, 0, 0}) = delta.at({-1, 0, 0}) = delta.at({0, 3, 0}) = delta.at({0, -3, 0}) = 0.5F;
  const Mesh source = second_order_source(delta);
  Mesh(8).for_each_wave([&](const Mesh::Wave& wave) {
    const bool is_mixed = std::abs(wave[0]) == 1 && std::abs(wave[1]) == 3 && wave[2] == 0;
    EXPECT_LT(std::abs(source.at(wave) - (is_mixed ? 0.25F : 0)), 1e-6);
  });
}

// Its phases cannot be drawn here, but its displacements can be split into two orders, which give its
// velocities.
TEST(Lagrangian, MonofonicsVelocitiesFollowFromItsPositions) {
  SKIP_WITHOUT_REFERENCE_DATA();
  const sim::Scene scene =
      sim::load_scene(reference_data() / "hdf5/monofonic_2lpt_z50.hdf5", {"cosmology.omega_r=7.9e-5"});
  const sim::Particles& particles = scene.particles;
  const double box = scene.settings.box.size.x;
  constexpr std::array axes{&Vector3d::x, &Vector3d::y, &Vector3d::z};
  Mesh convergence(32);
  for (int axis = 0; axis < 3; ++axis) {
    Mesh shift(32);
    for (std::size_t i = 0; i < particles.size(); ++i) {
      const auto cell = static_cast<double>((particles.id[i] >> (10U - 5U * axis)) % 32);
      shift[particles.id[i]] =
          static_cast<float>(std::remainder(particles.position[i].*axes[axis] / box - cell / 32, 1));
    }
    shift.to_waves();
    Mesh(32).for_each_wave([&](const Mesh::Wave& wave) {
      convergence.at(wave) -=
          shift.at(wave) * Mesh::Value(0, static_cast<float>(2 * std::numbers::pi * wave[axis] / 32768));
    });
  }
  Mesh delta(32);
  Mesh source(32);
  for (int round = 0; round < 10; ++round) {
    for (std::size_t i = 0; i < delta.size(); ++i) delta[i] = convergence[i] - 3.0F / 7 * source[i];
    source = second_order_source(delta);
  }
  const double a = particles.time;
  const sim::CosmologySettings& cosmology = scene.settings.cosmology;
  const double speed = std::sqrt(a) * cosmology.hubble * sim::detail::Expansion{cosmology}.relative_rate(a) *
                       sim::detail::growth_at(a, cosmology).first_rate;
  EXPECT_NEAR(speed / 2832.95, 1, 1e-4);
  const Mesh expected = displacements(delta, source, speed * box, -6.0 / 7 * speed * box, 1, 0);
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    error += std::pow(particles.velocity[i].y - expected[particles.id[i]].real(), 2);
    size += std::pow(particles.velocity[i].y, 2);
  }
  EXPECT_LT(std::sqrt(error / size), 1e-4);
}

sim::Scene faint_box(std::vector<std::string> keys) {
  keys.insert(keys.begin(), {"generate.count=32768", "box.size=500", "cosmology.sigma8=0.01"});
  return sim::load_scene("cosmic-box", keys);
}

TEST(CosmicBox, FixedWavesHaveTheLinearPower) {
  const sim::Scene scene = faint_box({"generate.fixed=true", "generate.baryons=true"});
  LinearSpectrum linear = LinearSpectrum::eisenstein_hu(planck, 0.9665);
  linear.scale_to(0.01 * sim::detail::growth_at(0.02, planck).first);
  const Table table = measured(Measurement::spectrum, scene, sim::Device::cpu, {.mesh = 128});
  std::array<double, 8> expected{};
  for (int i = 0; i < 17 * 17 * 17; ++i) {
    const double number = std::sqrt(sim::detail::norm_of({i % 17 - 8, i / 17 % 17 - 8, i / 289 - 8}));
    if (number > 0 && number < 8.5)
      expected[std::lround(number) - 1] += linear(2 * std::numbers::pi / 500 * number);
  }
  for (std::size_t shell = 0; shell < expected.size(); ++shell)
    EXPECT_NEAR(table.rows[shell][1] * table.rows[shell][2] / expected[shell], 1, 2e-3) << shell;
  EXPECT_NEAR(scene.particles.mass.front() / scene.particles.mass.back(), 0.04897 / (0.3111 - 0.04897),
              1e-12);
  // The critical density is 27.754 in these units.
  EXPECT_NEAR((scene.particles.mass.front() + scene.particles.mass.back()) * 32768 / 1.25e8, 0.3111 * 27.754,
              1e-3);
}

TEST(CosmicBox, LongWavesDoNotDependOnTheResolutionAndAPairTurnsThemOver) {
  const auto longest_wave = [](const sim::Scene& scene) {
    std::complex<double> sum;
    for (std::size_t i = 0; i < scene.particles.size(); ++i)
      sum += scene.particles.velocity[i].x *
             std::polar(1.0, 2 * std::numbers::pi * scene.particles.position[i].x / 500);
    return sum / static_cast<double>(scene.particles.size());
  };
  const std::complex<double> usual = longest_wave(faint_box({}));
  EXPECT_LT(std::abs(longest_wave(faint_box({"generate.count=9261"})) / usual - 1.0), 1e-3);
  EXPECT_LT(std::abs(longest_wave(faint_box({"generate.paired=true"})) / usual + 1.0), 1e-3);
  EXPECT_GT(std::abs(longest_wave(faint_box({"generate.seed=2"})) / usual - 1.0), 0.1);
}

TEST(CosmicBox, KeysThatDoNotFitAreNamed) {
  for (const auto& [key, cause] : {std::pair{"time.end=2 Gyr", "scale factor"},
                                   {"units.G=1", "Mpc/h"},
                                   {"box.size=1,2,3", "cube"},
                                   {"cosmology.omega_b=0.5", "below cosmology.omega_m"},
                                   {"component.b.model=plummer", "only source"},
                                   {"box.periodic=false", "periodic"},
                                   {"output.fields=speed", "velocities"},
                                   {"output.measure=mass", "haloes"},
                                   {"output.redshifts=a", "list"}})
    EXPECT_TRUE(is_refused([given = key] { faint_box({given}); }, {cause}));
  for (const char* key : {"cosmology.omega_m=0.3", "output.redshifts=1", "gravity.physical_softening=1"})
    EXPECT_TRUE(is_refused([&] { sim::load_scene("plummer", {key}); }, {"expanding universe"}));
  EXPECT_EQ(faint_box({"cosmology.omega_m=1"}).settings.cosmology.omega_lambda, 0);
}

}  // namespace
}  // namespace starling::tests
