// What pictures of real simulations show, against what the scenes hold.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "render/particle_copy.hpp"
#include "render/renderer.hpp"
#include "sim/scene/scene.hpp"
#include "sim/simulation.hpp"
#include "tests/support/gpu.hpp"

namespace starling::tests {
namespace {

using sim::GasQuantity;

/// Evrard's sphere, 5 in mass and 2 in radius, seen flat on with 50 pixels to a unit of length.
class RenderedGas : public testing::TestWithParam<sim::Device> {
 protected:
  static constexpr render::Size area{301, 301};
  static constexpr render::Camera flat{.distance = area.height / 50.0 / render::Camera::field_height,
                                       .has_perspective = false};

  void SetUp() override {
    if (GetParam() == sim::Device::gpu) {
      SKIP_WITHOUT_GPU();
    }
    scene = sim::load_scene(
        "evrard", {"generate.count=30000", "generate.mass=5", "generate.radius=2", "place.velocity=3,0,4"});
    simulation = std::make_unique<sim::Simulation>(scene.particles, scene.settings, GetParam());
    renderer = render::make_renderer(simulation->view());
  }

  std::vector<render::Pixel> picture(const sim::PictureSettings& settings) {
    renderer->draw(simulation->view(), flat, area, settings);
    return renderer->download();
  }

  /// One unit from the centre.
  double value_of(const sim::PictureSettings& settings) {
    picture(settings);
    return renderer->download_gas_values()[(150 + 30) * area.width + 150 + 40];
  }

  sim::Scene scene;
  std::unique_ptr<sim::Simulation> simulation;
  std::unique_ptr<render::Renderer> renderer;
};
INSTANTIATE_TEST_SUITE_P(On, RenderedGas, testing::Values(sim::Device::cpu, sim::Device::gpu),
                         [](const auto& test) { return test.param == sim::Device::gpu ? "Gpu" : "Cpu"; });

TEST_P(RenderedGas, ColumnDensityAddsUpToTheMassAndFollowsTheProfile) {
  EXPECT_NEAR(value_of({}) / (5 / (4 * std::numbers::pi) * std::acosh(2)), 1, 0.02);
  const std::vector<double> column = renderer->download_gas_values();
  EXPECT_NEAR(std::accumulate(column.begin(), column.end(), 0.0) / (50 * 50), 5, 5e-4);
}

TEST_P(RenderedGas, SlicesAndMeansHaveTheGassOwnValues) {
  const double density = 5 / (8 * std::numbers::pi);
  const double heat = 2.0 / 3 * 0.05 * 5 / 2;
  EXPECT_NEAR(value_of({.slice = true}) / density, 1, 0.03);
  EXPECT_NEAR(value_of({.quantity = GasQuantity::pressure, .slice = true}) / (density * heat), 1, 0.03);
  EXPECT_NEAR(value_of({.quantity = GasQuantity::temperature}) / heat, 1, 1e-4);
  EXPECT_NEAR(value_of({.quantity = GasQuantity::speed}), 5, 1e-3);
  // Weighted by density along the line of sight, whose square integrates to an arctangent.
  EXPECT_NEAR(
      value_of({.quantity = GasQuantity::density}) / (density * std::atan(std::sqrt(3)) / std::acosh(2)), 1,
      0.04);
}

TEST_P(RenderedGas, AManualRangePutsAValueAtItsPlaceOnTheMap) {
  const render::Pixel middle = picture({.quantity = GasQuantity::speed,
                                        .colours = sim::ColourMap::grey,
                                        .logarithmic = false,
                                        .low = 2,
                                        .high = 8})[150 * area.width + 150];
  EXPECT_EQ(renderer->colour_scale().value_or(render::ColourScale{}).high, 8);
  EXPECT_NEAR(middle.green, 108, 1);  // a lightness of 0.53
  EXPECT_NEAR(picture({.quantity = GasQuantity::speed,
                       .colours = sim::ColourMap::grey,
                       .low = 0.5,
                       .high = 50})[150 * area.width + 150]
                  .green,
              middle.green, 1);
  picture({.gas = false});
  EXPECT_FALSE(renderer->colour_scale());
}

TEST_P(RenderedGas, TheTreesFirstLevelOutlinesTheParticles) {
  const std::vector<render::Pixel> wires = picture({.gas = false, .tree = 1});
  int reach = 0;
  for (int cell = 0; cell < std::ssize(wires); ++cell) {
    if (wires[cell].green > 50) reach = std::max(reach, std::abs(cell % area.width - 150));
  }
  EXPECT_NEAR(reach, 99, 3);
}

TEST_P(RenderedGas, AHeldCopyStaysWhileTheSimulationMovesAndItsParticlesCanBePicked) {
  const std::vector<render::Pixel> before = picture({.tree = 2});
  const auto copy = render::make_particle_copy(GetParam());
  const sim::detail::ParticleView held = copy->hold(simulation->view());
  simulation->advance({.steps = 2});
  renderer->draw(held, flat, area, {.tree = 2});
  EXPECT_TRUE(renderer->download() == before);

  EXPECT_FALSE(renderer->pick(held, 3, 3));
  const render::ParticleFacts picked = renderer->pick(held, 200.5, 125.5).value_or(render::ParticleFacts{});
  EXPECT_LT(std::hypot(picked.position.x - 1, picked.position.y - 0.5), 0.03);
  EXPECT_EQ(picked.position, scene.particles.position[picked.origin]);
  EXPECT_EQ(renderer->find(simulation->view(), picked.id).value_or(picked).position,
            simulation->snapshot().position[picked.origin]);
}

TEST_P(RenderedGas, AnyFieldOfTheTableCanColourItAndIsListedForAPickedParticle) {
  scene.settings.gas.viscosity_floor = 0.3;
  simulation->configure(scene.settings);
  const double energy = 0.05 * 5 / 2;
  const auto copy = render::make_particle_copy(GetParam());
  const sim::detail::ParticleView held = copy->hold(simulation->view());
  for (const auto& [name, value] : {std::pair{"viscosity-alpha", 0.3},
                                    {"internal-energy", energy},
                                    {"sound-speed", std::sqrt(10 * energy / 9)}}) {
    const sim::PictureSettings look =
        sim::load_scene("plummer", {"generate.count=2", std::string("picture.quantity=") + name}).picture;
    EXPECT_NEAR(value_of(look) / value, 1, 1e-4) << name;
    const render::ParticleFacts picked = renderer->pick(held, 200.5, 125.5).value_or(render::ParticleFacts{});
    EXPECT_NEAR(picked.gas[static_cast<std::size_t>(look.quantity)] / value, 1, 1e-6) << name;
    EXPECT_EQ(picked.id, scene.particles.id[picked.origin]);
  }
}

}  // namespace
}  // namespace starling::tests
