#include "sim/generate/gas/gas_problems.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <numeric>

#include "sim/particles/types.hpp"
#include "sim/scene/scene.hpp"
#include "sim/simulation.hpp"

namespace starling::tests {
namespace {

double mass_in(const sim::Particles& particles) {
  return std::accumulate(particles.mass.begin(), particles.mass.end(), 0.0);
}

TEST(GasProblems, FillTheirBoxesAtAnyResolutionAndLayout) {
  for (const auto& [name, density] :
       {std::pair{"sod", 0.5625}, std::pair{"sedov", 1.0}, std::pair{"gresho", 1.0},
        std::pair{"sound-wave", 1.0}, std::pair{"kelvin-helmholtz", 1.5}}) {
    for (const char* layout : {"generate.layout=cubic", "generate.layout=close-packed"}) {
      for (const int count : {20'000, 77'777}) {
        const sim::Scene scene = sim::load_scene(name, {layout, "generate.count=" + std::to_string(count)});
        const auto [x, y, z] = scene.settings.box.size;
        EXPECT_NEAR(mass_in(scene.particles) / (x * y * z), density, 2e-3) << name;
        EXPECT_NEAR(static_cast<double>(scene.particles.size()) / count, 1, 0.1) << name;
        EXPECT_EQ(scene.notes, std::vector<std::string>{}) << name;
      }
    }
  }
}

TEST(GasProblems, ASoundWaveHasTheAmplitudeAskedFor) {
  const auto amplitude_with = [](const std::vector<std::string>& keys) {
    const std::vector<sim::Vector3d> velocity = sim::load_scene("sound-wave", keys).particles.velocity;
    double squares = 0;
    for (const sim::Vector3d& one : velocity) squares += dot(one, one);
    return std::sqrt(2 * squares / static_cast<double>(velocity.size()));
  };
  EXPECT_NEAR(amplitude_with({}), 0.001, 1e-12);
  EXPECT_NEAR(amplitude_with({"generate.amplitude=0.05"}), 0.05, 1e-12);
  EXPECT_THROW(sim::load_scene("sod", {"generate.amplitude=0.05"}), std::runtime_error);
}

TEST(GasProblems, AGlassIsEvenAndAtRestUnderItsOwnKernel) {
  for (const char* kernel : {"gas.kernel=cubic", "gas.kernel=wendland-c2", "gas.kernel=wendland-c4"}) {
    const sim::Scene scene = sim::load_scene("glass", {"generate.across=15", kernel});
    sim::Simulation simulation(scene.particles, scene.settings, sim::Device::cpu);
    const std::vector<double> density = simulation.snapshot().density;
    const auto count = static_cast<double>(density.size());
    const double mean = std::accumulate(density.begin(), density.end(), 0.0) / count;
    const double scatter = std::sqrt(
        std::inner_product(density.begin(), density.end(), density.begin(), 0.0) / count - mean * mean);
    std::cout << kernel << ": density " << mean << " with a scatter of " << scatter << '\n';
    EXPECT_NEAR(mean, 1, 0.01) << kernel;
    EXPECT_LT(scatter, 0.005) << kernel;
    simulation.advance({.steps = 10});
    EXPECT_LT(std::sqrt(2 * simulation.report().kinetic), 0.002) << kernel;
  }
}

TEST(GasProblems, AGalaxysGasTakesItsShareOfTheDiscOnColdOrbits) {
  const sim::Particles dry = sim::load_scene("disc-galaxy", {"generate.count=4000"}).particles;
  const sim::Particles wet =
      sim::load_scene("disc-galaxy", {"generate.count=4000", "generate.gas=0.25"}).particles;
  EXPECT_EQ(std::ranges::count(wet.type, sim::ParticleType::gas), 500);
  EXPECT_NEAR(mass_in(wet), mass_in(dry), 1e-9);
  for (std::size_t i = 0; i < wet.size(); ++i) {
    if (wet.type[i] != sim::ParticleType::gas) continue;
    ASSERT_NEAR(wet.internal_energy[i], 150, 1e-9);
    ASSERT_LT(std::abs(wet.velocity[i].z), 10);
  }
}

}  // namespace
}  // namespace starling::tests
