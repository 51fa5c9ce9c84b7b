// Points coloured by a quantity, and gas in periodic boxes.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "render/material_labels.hpp"
#include "render/output/caption.hpp"
#include "render/passes/colour_map.hpp"
#include "sim/host/words.hpp"
#include "sim/scene/scene.hpp"
#include "sim/simulation.hpp"
#include "tests/support/gpu.hpp"

namespace starling::tests {
namespace {

class Coloured : public testing::TestWithParam<sim::Device> {
 protected:
  static constexpr render::Size area{200, 200};

  void SetUp() override {
    if (GetParam() == sim::Device::gpu) {
      SKIP_WITHOUT_GPU();
    }
  }

  void load(const std::string& name, const std::vector<std::string>& keys) {
    scene = sim::load_scene(name, keys);
    simulation = std::make_unique<sim::Simulation>(scene.particles, scene.settings, GetParam());
    renderer = render::make_renderer(simulation->view());
  }

  /// Seen flat on, with this many pixels to a unit of length.
  static render::Camera flat(sim::Vector3d target, double pixels) {
    return {.target = target,
            .distance = area.height / pixels / render::Camera::field_height,
            .has_perspective = false};
  }

  /// Two clusters with no motion within them, at pixels (50, 100) and (150, 100). Returns the colours there.
  std::array<render::Colour, 2> two_clusters(std::vector<std::string> keys) {
    keys.insert(keys.end(),
                {"generate.count=4000", "units.G=0", "place.position=-5,0,0", "place.velocity=0,0,2",
                 "generate.type=disc", "component.b.model=plummer", "component.b.count=4000",
                 "component.b.type=star", "component.b.position=5,0,0", "component.b.velocity=8,0,0"});
    load("plummer", keys);
    renderer->draw(simulation->view(), flat({}, 10), area, scene.picture);
    const std::vector<render::Pixel> picture = renderer->download();
    const auto at = [&](int x) {
      const render::Pixel pixel = picture[(100 * area.width) + x];
      return 1.0F / 255 * sim::vector_cast<float>(sim::Vector<int>{pixel.red, pixel.green, pixel.blue});
    };
    return {at(50), at(150)};
  }

  /// But for their brightness.
  static float difference(const render::Colour& a, const render::Colour& b) {
    return length(1 / length(a) * a - 1 / length(b) * b);
  }

  sim::Scene scene;
  std::unique_ptr<sim::Simulation> simulation;
  std::unique_ptr<render::Renderer> renderer;
};
INSTANTIATE_TEST_SUITE_P(On, Coloured, testing::Values(sim::Device::cpu, sim::Device::gpu),
                         [](const auto& test) { return test.param == sim::Device::gpu ? "Gpu" : "Cpu"; });

TEST_P(Coloured, YoungStarsAreBlueOldOnesRedAndDustDimsAndReddensThem) {
  const auto colours = [&](double metallicity) {
    scene = sim::load_scene("plummer", {"generate.count=3000", "units.G=0", "generate.type=star"});
    sim::Particles& all = scene.particles;
    all.time = 5;
    all.internal_energy.assign(all.size(), 1);
    all.extra["metallicity"].assign(all.size(), metallicity);
    for (std::size_t i = 0; i < all.size(); ++i) {
      all.position[i].x += i % 3 == 0 ? -5 : 5;
      all.extra["formation_time"].push_back(i % 3 == 0 ? 4.99 : 0);
      if (i % 3 == 2) all.type[i] = sim::ParticleType::gas;
    }
    scene.settings.units = {};
    const sim::Simulation still(all, scene.settings, GetParam());
    renderer = render::make_renderer(still.view());
    renderer->draw(still.view(), flat({}, 10), area, {.gas = false});
    const std::vector<render::Pixel> picture = renderer->download();
    return std::pair{picture[(100 * area.width) + 35], picture[(100 * area.width) + 155]};
  };
  const auto [young, old] = colours(0);
  EXPECT_GT(young.blue, young.red);
  EXPECT_GT(old.red, old.blue + 20);
  const auto [clear, dusty] = colours(sim::solar_metallicity);
  EXPECT_NEAR(clear.blue, young.blue, 5);
  EXPECT_LT(dusty.red, 0.7 * old.red);
  EXPECT_LT(dusty.blue * old.red, old.blue * dusty.red);
}

TEST_P(Coloured, GasThatCoolsShowsItsTemperatureInKelvin) {
  load("agora-disc", {"generate.count=1500", "generate.equilibrium=alone"});
  renderer->draw(simulation->view(), flat({}, 10), area, {.quantity = sim::GasQuantity::temperature});
  const std::vector<double> kelvins = simulation->snapshot().extra.at("temperature");
  const double shown = renderer->download_gas_values()[(100 * area.width) + 100];
  EXPECT_GT(shown, 7000);
  EXPECT_LT(shown, std::ranges::max(kelvins));
  EXPECT_TRUE(renderer->colour_scale().value_or(render::ColourScale{}).has_kelvin);
}

TEST_P(Coloured, StarsHaveTheColourOfTheirSpeedOnTheBar) {
  const auto colours = two_clusters(
      {"picture.quantity=speed", "picture.logarithmic=false", "picture.low=0", "picture.high=10"});
  const render::Palette palette = render::Palette::of(scene.picture.colours);
  EXPECT_LT(difference(colours[0], palette(std::lerp(render::darkest_point, 1.0F, 0.2F))), 0.02);
  EXPECT_LT(difference(colours[1], palette(std::lerp(render::darkest_point, 1.0F, 0.8F))), 0.02);

  two_clusters({"picture.quantity=speed"});
  EXPECT_NEAR(renderer->colour_scale()->low, 2, 1e-4);
  EXPECT_NEAR(renderer->colour_scale()->high, 8, 1e-4);
}

TEST_P(Coloured, ComponentsHaveTheirOwnHuesAndOneTypeCanBeColouredAlone) {
  const auto colours = two_clusters({"picture.quantity=component"});
  EXPECT_EQ(renderer->colour_scale()->labels, 0b11U);
  for (const int label : {0, 1}) {
    const float hue = render::hue_of_label(label);
    EXPECT_LT(difference(colours[label], render::colour_of_hue(std::cos(hue), std::sin(hue))), 0.02);
  }
  EXPECT_GT(difference(colours[0], colours[1]), 0.3);

  const auto alone = two_clusters({"picture.quantity=type", "picture.coloured=star"});
  EXPECT_EQ(renderer->colour_scale()->labels, 1U << 4U);
  EXPECT_GT(std::min(alone[0].x, alone[0].y), 0.7);  // starlight as usual
}

TEST_P(Coloured, EveryQuantityCanBeShownOnAnyParticlesAndCaptioned) {
  load("gas-galaxy-collision", {"generate.count=1500"});
  for (std::size_t quantity = 0; quantity < sim::detail::gas_quantities.size(); ++quantity) {
    for (const auto coloured :
         {sim::detail::Coloured::automatic, sim::detail::Coloured::halo, sim::detail::Coloured::all}) {
      sim::PictureSettings look{.quantity = static_cast<sim::GasQuantity>(quantity), .coloured = coloured};
      renderer->draw(simulation->view(), flat({}, 2), area, look);
      const std::optional<render::ColourScale> scale = renderer->colour_scale();
      EXPECT_GT(renderer->seen(), 1000);
      const bool is_of_sinks = sim::detail::types_that_have(look.quantity) == sim::detail::only_sinks;
      if (coloured != sim::detail::Coloured::halo && !is_of_sinks) {
        ASSERT_TRUE(scale) << quantity;
        const bool is_unused =
            sim::detail::is_listed(sim::detail::gas_quantity_names.at(quantity),
                                   " metallicity star-formation-rate formation-time supernova-delay ");
        EXPECT_EQ(scale->labels != 0 || scale->high > scale->low, !is_unused) << quantity;
      }
      EXPECT_FALSE(render::make_caption({0, scene.units, 1, scale, look}, {800, 600}).pixels.empty());
    }
  }
}

TEST_P(Coloured, AnEvenPeriodicBoxIsFlatUpToItsFacesAndDarkBeyond) {
  load("glass", {"generate.layout=cubic", "generate.across=12"});
  for (const bool is_slice : {false, true}) {
    renderer->draw(simulation->view(), flat({0.5, 0.5, 0.01}, 160), area, {.slice = is_slice});
    const std::vector<double> values = renderer->download_gas_values();
    for (int cell = 0; cell < std::ssize(values); ++cell) {
      const auto [x, y] = std::div(cell, area.width);
      const bool is_inside = std::min(x, y) >= 20 && std::max(x, y) < 180;
      if (is_inside || !is_slice) {
        ASSERT_NEAR(values[cell], is_inside ? 1 : 0, 0.03) << x << " " << y;
      }
    }
    EXPECT_LT(renderer->download()[(100 * area.width) + 18].red, 5);
  }
}

TEST_P(Coloured, FromAnySideAPeriodicBoxShowsItsMassAndTheLengthOfEachChord) {
  load("glass", {"generate.layout=cubic", "generate.across=12"});
  std::mt19937 random(3);
  std::uniform_real_distribution<double> angle(0.2, 1.3);
  for (int trial = 0; trial < 6; ++trial) {
    render::Camera camera = flat({0.5, 0.5, 0.5}, 100);
    camera.tilt = angle(random);
    camera.azimuth = trial == 0 ? 0 : angle(random);
    renderer->draw(simulation->view(), camera, area, {});
    const std::vector<double> column = renderer->download_gas_values();
    EXPECT_NEAR(std::accumulate(column.begin(), column.end(), 0.0) / 1e4, 1, 0.01);
    const sim::Vector3f way = camera.projection(area, 1).backward;
    EXPECT_NEAR(
        column[(100 * area.width) + 100] * std::max({std::abs(way.x), std::abs(way.y), std::abs(way.z)}), 1,
        0.05);
  }
}

TEST_P(Coloured, ABoxWrapsAroundWhatTheCameraFollows) {
  load("plummer", {"generate.count=3000", "generate.radius=0.02", "generate.type=star", "units.G=0",
                   "box.size=1", "box.periodic=true"});
  render::Camera camera = flat({}, 400);
  const auto mass_in_view = [&] {
    renderer->draw(simulation->view(), camera, area, {});
    const std::vector<double> mass = renderer->download_mass(render::Layer::stars);
    return std::accumulate(mass.begin(), mass.end(), 0.0);
  };
  EXPECT_NEAR(mass_in_view(), 0.25, 0.03);
  camera.centres_box = true;
  EXPECT_NEAR(mass_in_view(), 1, 0.01);
}

TEST_P(Coloured, APlanetHidesItsCoreUntilItIsCutOpen) {
  load("moon-impact", {"generate.count=6000", "component.target.settle=0", "component.impactor.settle=0",
                       "picture.cut_away=false"});
  // A pixel is 100 km. The core's radius is 30 of them, and the planet's 60.
  const auto row_through = [&](double height) {
    renderer->draw(simulation->view(),
                   flat(scene.particles.position.front() + sim::Vector3d{0, 0, height}, 1e-5), area,
                   scene.picture);
    const std::vector<render::Pixel> picture = renderer->download();
    std::vector<render::Colour> row;
    for (const render::Pixel pixel : std::span(picture).subspan(100 * area.width + 100, 100))
      row.push_back(1.0F / 255 *
                    sim::vector_cast<float>(sim::Vector<int>{pixel.red, pixel.green, pixel.blue}));
    return row;
  };
  const auto is_of = [](const render::Colour& colour, int material) {
    const float hue = render::hue_of_label(render::label_of_material(material));
    return difference(colour, render::colour_of_hue(std::cos(hue), std::sin(hue))) < 0.02F;
  };
  const std::vector<render::Colour> whole = row_through(0);
  EXPECT_TRUE(is_of(whole[0], 101) && is_of(whole[45], 101));
  EXPECT_GT(length(whole[0]), 1.2F * length(whole[50])) << "the light comes from the left";
  EXPECT_LT(length(whole[75]), 0.05F);
  scene.picture.cut_away = true;
  const std::vector<render::Colour> open = row_through(0);
  EXPECT_TRUE(is_of(open[0], 100) && is_of(open[20], 100) && is_of(open[42], 101));
  EXPECT_TRUE(is_of(row_through(4.5e6)[0], 101));
  EXPECT_EQ(std::popcount(renderer->colour_scale().value_or(render::ColourScale{}).labels), 2);
  EXPECT_EQ(render::name_of_label(render::label_of_material(402)), "fe85si15");
}

TEST_P(Coloured, AQuantityThatNothingHasGetsNoNumbersOnItsBar) {
  for (const std::string quantity : {"formation-time", "star-formation-rate"}) {
    load("agora-disc",
         {"generate.count=2000", "stars.threshold=1e6", "picture.gas=true", "picture.quantity=" + quantity});
    renderer->draw(simulation->view(), flat({}, 5), area, scene.picture);
    EXPECT_EQ(renderer->colour_scale().value_or(render::ColourScale{1, 1}).high, 0) << quantity;
  }
}

TEST_P(Coloured, DarkMatterAloneIsBrightWhetherAbsentGasIsOnOrOff) {
  const auto picture = [&](const std::string& gas) {
    load("disc-galaxy", {"generate.count=2000", "picture.stars=false", "picture.gas=" + gas});
    renderer->draw(simulation->view(), flat({}, 2), area, scene.picture);
    double light = 0;
    for (const render::Pixel& pixel : renderer->download()) light += pixel.green;
    return light;
  };
  EXPECT_EQ(picture("true"), picture("false"));
}

}  // namespace
}  // namespace starling::tests
