// The keys and tables of cooling and stars, and what snapshots keep of them.
#include <fmt/format.h>

#include <numeric>

#include "sim/io/cooling_files.hpp"
#include "sim/io/storage/hdf5.hpp"
#include "sim/particles/types.hpp"
#include "sim/scene/labels.hpp"
#include "sim/simulation.hpp"
#include "tests/support/scratch.hpp"

namespace starling::tests {
namespace {

using sim::ParticleType;
using Words = std::vector<std::string>;

constexpr const char* treecool =
    "0.0 1e-14 1e-14 1e-16 1e-25 1e-25 1e-26\n"
    "1.0 1e-12 1e-12 1e-14 1e-23 1e-23 1e-24\n";

class SubgridKeys : public testing::Test {
 protected:
  static sim::Scene disc(Words keys = {}) {
    keys.insert(keys.begin(), {"generate.count=500", "generate.equilibrium=alone"});
    return sim::load_scene("agora-disc", keys);
  }

  std::string saved(const sim::Scene& scene, const sim::Particles& particles) {
    sim::write_snapshot(scratch / "saved.hdf5", particles, sim::snapshot_labels(scene));
    return scratch / "saved.hdf5";
  }

  /// Its cooling is 1e-22 n_H (T / 1e4), and at the second redshift ten times that.
  std::string write_metals(const std::vector<double>& kelvins = {1e2, 1e4, 1e6}, bool has_redshifts = true) {
    std::vector<double> rates;
    for (const double hydrogen : {1, 100}) {
      for (const double by_redshift : has_redshifts ? std::vector{1.0, 10.0} : std::vector{1.0}) {
        for (const double by_kelvin : {0.01, 1.0, 100.0})
          rates.push_back(1e-22 * hydrogen * by_redshift * by_kelvin);
      }
    }
    const sim::hdf5::Object file = sim::hdf5::Object::create_file(scratch / "metals.h5");
    const sim::hdf5::Object group = file.create_group("CoolingRates").create_group("Metals");
    const std::vector<hsize_t> shape =
        has_redshifts ? std::vector<hsize_t>{2, 2, 3} : std::vector<hsize_t>{2, 3};
    const sim::hdf5::Object cooling = group.write_shaped<double>("Cooling", rates, shape);
    cooling.set("Parameter1", std::vector{0.0, 2.0});
    if (has_redshifts) cooling.set("Parameter2", std::vector{0.0, 4.0});
    cooling.set("Temperature", kelvins);
    if (has_redshifts) std::ignore = group.write_shaped<double>("Heating", std::vector(12, 1e-22), shape);
    return scratch / "metals.h5";
  }

  Scratch scratch;
};

TEST_F(SubgridKeys, TheAgoraDiscHasThePublishedParticlesAndSpeed) {
  const sim::Scene scene = sim::load_scene("agora-disc", {"generate.count=31250"});
  EXPECT_EQ(sim::count_by_type(scene.particles), (sim::PerType<std::uint64_t>{10'000, 10'000, 10'000, 1250}));
  double speed = 0;
  double count = 0;
  for (std::size_t i = 0; i < scene.particles.size(); ++i) {
    if (scene.particles.type[i] != ParticleType::gas) continue;
    ASSERT_NEAR(scene.particles.mass[i], 8.594e-5, 1e-9);
    if (std::abs(length(scene.particles.position[i]) - 8) > 0.2) continue;
    speed += length(scene.particles.velocity[i]);
    ++count;
  }
  EXPECT_NEAR(speed / count, 215, 0.03 * 215);
  EXPECT_TRUE(is_refused([] { disc({"generate.shares=1,2"}); }, {"generate.shares", "four"}));
}

TEST_F(SubgridKeys, TakeTheUnitsThatPeopleSay) {
  const sim::Settings settings =
      disc({"stars.delay=0.03 Gyr", "stars.mass_per_supernova=100", "stars.threshold=5 cm^-3",
            "stars.supernova_energy=2e44 J", "gas.temperature_floor=100 K"})
          .settings;
  EXPECT_NEAR(settings.stars.delay, 30, 1e-9);
  EXPECT_EQ(settings.stars.mass_per_supernova, 100);
  EXPECT_NEAR(settings.stars.threshold, 5, 1e-9);
  EXPECT_NEAR(settings.stars.supernova_energy / 2e51, 1, 1e-12);
  EXPECT_EQ(settings.cooling.temperature_floor, 100);
}

TEST_F(SubgridKeys, DefaultsSuitTheScene) {
  const sim::Settings merger = sim::load_scene("starburst-merger", {"generate.count=500"}).settings;
  EXPECT_EQ(merger.gravity.softening[4], merger.gravity.softening[0]);
  const Words box{"generate.count=64", "generate.baryons=true", "gas.cooling=metals"};
  EXPECT_EQ(sim::load_scene("cosmic-box", box).settings.cooling.metallicity, 0);
  const sim::GasSettings sharp = disc({"gas.scheme=matrix"}).settings.gas;
  EXPECT_EQ(sharp.neighbours, 100);
  EXPECT_GT(sharp.viscosity_floor, 0);

  const sim::Scene bare = sim::load_scene("evrard", {"generate.count=100", "gas.cooling=primordial"});
  EXPECT_TRUE(is_refused([&] { sim::Simulation(bare.particles, bare.settings, sim::Device::cpu); },
                         {"units.length"}));
  for (const auto& [key, numbers] : sim::lasting_keys(sim::load_scene("evrard", {"generate.count=100"})))
    EXPECT_FALSE(key.starts_with("stars.") || key == "gas.cooling" || key == "gas.scheme") << key;
}

TEST_F(SubgridKeys, ATreecoolFileIsReadAsPeopleSaveIt) {
  for (const std::string& text :
       {std::string(treecool), fmt::format("# comment\nMy background\n\n{}0 0 0 0 0 0 0\nnotes\n", treecool),
        std::string(
            "0,0;1e-14;1e-14;1e-16;1e-25;1e-25;1e-26\r\n1,0;1D-12;1e-12;1e-14;1e-23;1e-23;1e-24\r\n")}) {
    const sim::detail::BackgroundTable table = sim::detail::read_background_table(scratch.write("uv", text));
    EXPECT_NEAR(table.at(std::sqrt(10) - 1).ionisation[0] / 1e-13, 1, 1e-9);
    EXPECT_NEAR(table.at(std::sqrt(10) - 1).heating[2] / 1e-25, 1, 1e-9);
    EXPECT_EQ(table.at(9.1), sim::detail::Background{});
  }
  const auto refuses = [&](const std::string& text, const Words& words) {
    return is_refused([&] { disc({"gas.background=" + scratch.write("uv", text).string()}); }, words);
  };
  EXPECT_TRUE(refuses("only words\n", {"uv", "no rows"}));
  EXPECT_TRUE(refuses("0 1e-14 1e-14 1e-16\n", {"line 1", "seven"}));
  EXPECT_TRUE(refuses("0 1e-25 1e-25 1e-26 1e-14 1e-14 1e-16\n", {"line 1", "erg/s"}));
  EXPECT_TRUE(refuses(std::string(treecool) + treecool, {"line 3", "rise"}));
}

TEST_F(SubgridKeys, AMetalTableIsInterpolatedInItsLogarithms) {
  const sim::detail::MetalTable table = sim::detail::read_metal_table(write_metals());
  EXPECT_NEAR(table.net_cooling(10, 2, 1e5) / 1e-22, 100 * std::sqrt(10) - 1, 1e-6);
  EXPECT_NEAR(table.net_cooling(1e9, 5, 1e9) / 1e-22, 1e5, 1e-3);
  EXPECT_NEAR(
      sim::detail::read_metal_table(write_metals({1e2, 1e4, 1e6}, false)).net_cooling(10, 2, 1e5) / 1e-20, 1,
      1e-9);
  EXPECT_TRUE(
      is_refused([&] { sim::detail::read_metal_table(write_metals({2, 4, 6})); }, {"metals.h5", "kelvin"}));
  EXPECT_TRUE(
      is_refused([&] { sim::detail::read_metal_table(write_metals({1e2, 1e4})); }, {"metals.h5", "shape"}));
}

TEST_F(SubgridKeys, TablesReachTheGasAndASnapshotAsksForThemAgain) {
  const auto radiated = [](const sim::Scene& scene) {
    sim::Simulation simulation(scene.particles, scene.settings, sim::Device::cpu);
    simulation.advance({.time = 1e-6});
    return simulation.report().radiated;
  };
  const std::string metals = "gas.metal_table=" + write_metals();
  const std::string background = "gas.background=" + scratch.write("uv", treecool).string();
  EXPECT_GT(radiated(disc({metals, "gas.redshift=4"})), 2 * std::abs(radiated(disc({"gas.redshift=4"}))));
  EXPECT_LT(radiated(disc({background, "gas.redshift=9"})), radiated(disc({"gas.background=None"})));

  const sim::Scene scene = disc({background});
  const std::string snapshot = saved(scene, scene.particles);
  EXPECT_TRUE(is_refused([&] { sim::load_scene(snapshot); }, {"gas.background", "again"}));
  EXPECT_NO_THROW(sim::load_scene(snapshot, {}, {.only_to_show = true}));
  EXPECT_EQ(radiated(sim::load_scene(snapshot, {background})) < 0, radiated(scene) < 0);
  const sim::Scene dark = disc({"gas.background=none"});
  EXPECT_EQ(sim::load_scene(saved(dark, dark.particles)).settings.cooling.background, "none");
}

TEST_F(SubgridKeys, ARunFromASnapshotKeepsItsMetalsAgesAndComingSupernovae) {
  const sim::Scene scene = disc({"stars.threshold=0", "stars.efficiency=3", "stars.delay=2",
                                 "gas.metallicity=0.004", "stars.feedback=dump"});
  sim::Simulation first(scene.particles, scene.settings, sim::Device::cpu);
  first.advance({.time = 1e-3});
  ASSERT_GT(first.report().stars_formed, 0);
  const sim::Scene later =
      sim::load_scene(saved(scene, first.snapshot()), {"stars.efficiency=0", "gas.metallicity=0"});
  EXPECT_FLOAT_EQ(later.particles.extra.at("metallicity").front(), 0.004);
  EXPECT_EQ(std::ranges::max(later.particles.extra.at("formation_time")),
            std::ranges::max(first.snapshot().extra.at("formation_time")));
  sim::Simulation second(later.particles, later.settings, sim::Device::cpu);
  second.advance({.time = 8e-3});
  const double specific_energy = 1e51 / (91 * sim::cgs::solar_mass) / 1e10;
  EXPECT_NEAR(second.report().supernova_energy / (specific_energy * first.report().stars_formed), 1, 1e-5);
}

TEST_F(SubgridKeys, InputThatTheirPhysicsCannotTakeIsRefused) {
  sim::Scene scene = disc({});
  const auto start = [&] { sim::Simulation(scene.particles, scene.settings, sim::Device::cpu); };
  for (const double metallicity : {-1.0, 5.0}) {
    scene.particles.extra["metallicity"].assign(scene.particles.size(), metallicity);
    EXPECT_TRUE(is_refused(start, {"shares of the mass"}));
  }
  scene = disc({"gas.cooling=none", "stars.efficiency=0", "gas.eos=isothermal", "gas.sound_speed=10"});
  scene.particles.extra["supernova_delay"].assign(scene.particles.size(), 1e-3);
  EXPECT_TRUE(is_refused(start, {"stars.feedback"}));
  EXPECT_EQ(disc({"gravity.softening.star=0"}).settings.gravity.softening[index_of(sim::ParticleType::star)],
            0);
}

}  // namespace
}  // namespace starling::tests
