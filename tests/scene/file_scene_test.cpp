#include "sim/io/storage/hdf5.hpp"
#include "sim/scene/components/softening.hpp"
#include "sim/scene/labels.hpp"
#include "sim/scene/scene.hpp"
#include "tests/io/sample_files.hpp"

namespace starling::tests {
namespace {

class FileScene : public testing::Test {
 protected:
  std::filesystem::path sample(const BinaryOptions& options = {}) {
    return scratch.write("data/ics.dat", gadget_binary(sample_particles(), options));
  }

  Scratch scratch;
};

TEST_F(FileScene, AssumedUnitsAndSofteningAreNotedWithTheirKeys) {
  const sim::Scene scene = sim::load_scene(sample());
  expect_same_particles(scene.particles, sample_particles());
  EXPECT_EQ(scene.settings.gravity.constant, 43007.1);
  EXPECT_TRUE(scene.units.is_galactic());
  EXPECT_GT(scene.settings.gravity.softening[1], 0);
  ASSERT_EQ(scene.notes.size(), 2U);
  EXPECT_TRUE(mentions(scene.notes[0], {"assumed", "43007.1", "units.G"}));
  EXPECT_TRUE(mentions(scene.notes[1], {"gas, halo, star", "gravity.softening"}));
}

TEST_F(FileScene, AFewBodiesAreNotSoftenedUnlessTheyJoinACrowd) {
  const auto planets = scratch.write("planets.csv", "mass,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n1e-6,1,0,0,0,1,0\n");
  const sim::Scene alone = sim::load_scene(planets, {"units.G=1"});
  EXPECT_EQ(alone.settings.gravity.softening, sim::PerType<double>{});
  EXPECT_TRUE(mentions(alone.notes.back(), {"no softening", "gravity.softening"}));

  const auto scene = scratch.write("both.toml", R"(
    units.G = 1
    component.planets.file = "planets.csv"
    component.cluster = {model = "plummer", count = 500})");
  EXPECT_GT(sim::load_scene(scene).settings.gravity.softening[1], 0);
}

TEST(ChosenSoftening, IsDoubtedForBinariesAndAroundADominantMassButNotInACluster) {
  const sim::Particles cluster = sim::load_scene("plummer", {"generate.count=2000"}).particles;
  const double softening = sim::choose_softening(cluster);
  EXPECT_EQ(sim::doubt_about_softening(cluster, softening, 1), "");

  sim::Particles binaries = cluster;
  for (std::size_t i = 0; i < 200; i += 2) {
    binaries.position[i + 1] = binaries.position[i] + sim::Vector3d{1e-4, 0, 0};
    binaries.velocity[i + 1] = binaries.velocity[i] + sim::Vector3d{0, 3, 0};
  }
  EXPECT_TRUE(
      mentions(sim::doubt_about_softening(binaries, softening, 1), {"binaries", "gravity.softening=0"}));

  sim::Particles nucleus = cluster;
  nucleus.mass[0] = 1;
  nucleus.position[1] = nucleus.position[0] + sim::Vector3d{softening, 0, 0};
  EXPECT_TRUE(mentions(sim::doubt_about_softening(nucleus, softening, 1), {"heaviest", "1 and 2"}));
}

TEST(ChosenSoftening, IsDoubtedForBinariesAmongMillionsAndAcrossTheAxes) {
  constexpr std::size_t pairs = 2'600'000;
  sim::Particles binaries;
  for (std::size_t i = 0; i < 2 * pairs; ++i) {
    const double side = i < pairs ? 1e-4 : -1e-4;
    binaries.position.push_back({static_cast<double>(i % pairs), side, -side});
    binaries.id.push_back(i);
  }
  binaries.velocity.resize(2 * pairs);
  binaries.mass.resize(2 * pairs, 1);
  binaries.type.resize(2 * pairs, sim::ParticleType::star);
  EXPECT_TRUE(mentions(sim::doubt_about_softening(binaries, 0.1, 1), {"binaries", "0.00028 apart"}));
  EXPECT_EQ(sim::doubt_about_softening(binaries, 0.002, 1), "");
}

TEST_F(FileScene, AComponentsSinksTakeItsRadius) {
  const auto scene = scratch.write("sinks.toml", R"(
    sinks.radius = 0.1
    component.gas = {model = "evrard", count = 100}
    component.star = {model = "plummer", count = 1, type = "sink", sink_radius = 0.3})");
  const std::vector<double> radii = sim::load_scene(scene).particles.extra.at("sink_radius");
  EXPECT_EQ(radii.front(), 0);
  EXPECT_EQ(radii.back(), 0.3);
  EXPECT_THROW(sim::load_scene(scene, {"component.gas.sink_radius=1"}), std::runtime_error);
  EXPECT_THROW(sim::load_scene(scene, {"sinks.radius=0"}), std::runtime_error);
}

TEST_F(FileScene, WhatTheUserGivesIsNotAssumed) {
  const sim::Scene scene = sim::load_scene(sample(), {"units.G=1", "gravity.softening=0"});
  EXPECT_TRUE(scene.notes.empty());
  EXPECT_EQ(scene.settings.gravity.softening, sim::PerType<double>{});
  EXPECT_NEAR(scene.units.gravitational_constant(), 1, 1e-12);

  const sim::Scene partly = sim::load_scene(sample(), {"units.G=1", "gravity.softening.halo=9"});
  EXPECT_EQ(partly.settings.gravity.softening[1], 9);
  EXPECT_TRUE(mentions(partly.notes.at(0), {"(gas, star)"}));
}

TEST_F(FileScene, TheInputFileIsFoundRelativeToTheScene) {
  const auto particles = sample();
  const sim::Scene scene =
      sim::load_scene(scratch.write("scenes/one.toml", "input.file = '../data/ics.dat'"));
  ASSERT_EQ(scene.sources.size(), 2U);
  EXPECT_TRUE(std::filesystem::equivalent(scene.sources[1], particles));
}

TEST_F(FileScene, WhatCannotBeHonouredIsRefusedOrNoted) {
  const auto refused = [&](const BinaryOptions& options, const char* cause) {
    return is_refused([&] { sim::load_scene(sample(options)); }, {"ics.dat", cause});
  };
  EXPECT_TRUE(mentions(sim::load_scene(sample({.entropy_flag = 1})).notes.at(0), {"entropies"}));
  EXPECT_TRUE(refused({.blocks = 1}, "no masses"));
  EXPECT_TRUE(mentions(sim::load_scene(sample({.box_size = 50})).notes.at(0), {"50", "periodic"}));

  sim::Particles early = sample_particles();
  early.time = 0.1;
  const auto path = scratch.write("early.dat", gadget_binary(early, {.redshift = 9}));
  EXPECT_TRUE(is_refused([&] { sim::load_scene(path); }, {"early.dat", "comoving"}));
}

TEST_F(FileScene, AFileWithoutVelocitiesOrGasEnergiesIsRefused) {
  sim::Particles still = sample_particles();
  still.velocity.clear();
  sim::write_snapshot(scratch / "still.hdf5", still, {});
  EXPECT_TRUE(is_refused([&] { sim::load_scene(scratch / "still.hdf5"); }, {"still.hdf5", "no velocities"}));

  sim::Particles cold = sample_particles();
  cold.internal_energy.clear();
  sim::write_snapshot(scratch / "cold.hdf5", cold, {});
  EXPECT_TRUE(
      is_refused([&] { sim::load_scene(scratch / "cold.hdf5"); }, {"cold.hdf5", "no internal energies"}));
}

TEST_F(FileScene, OneTypeWithoutVelocitiesOrIdsStartsAtRestWithNewIds) {
  const auto path = scratch / "ics.hdf5";
  sim::write_snapshot(path, sample_particles(), {});
  {
    const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
    const sim::hdf5::Object owner(file, "open");
    H5Ldelete(file, "PartType4/Velocities", H5P_DEFAULT);
    H5Ldelete(file, "PartType4/ParticleIDs", H5P_DEFAULT);
  }
  const sim::Scene scene = sim::load_scene(path);
  EXPECT_EQ(scene.particles.velocity[5], sim::Vector3d{});
  EXPECT_EQ(scene.particles.id[5], 24U);
  EXPECT_TRUE(mentions(scene.notes.at(0), {"star", "at rest"}));
  EXPECT_TRUE(mentions(scene.notes.at(1), {"star", "IDs"}));
}

TEST_F(FileScene, ASnapshotBringsItsSettingsUnlessTheyAreOverridden) {
  const sim::Scene first =
      sim::load_scene(sample(), {"units.G=3", "gas.gamma=1.4", "time.end=9", "output.interval=2"});
  sim::write_snapshot(scratch / "snapshot.hdf5", first.particles, sim::snapshot_labels(first));

  const sim::Scene second = sim::load_scene(scratch / "snapshot.hdf5");
  EXPECT_EQ(second.settings.gas.gamma, 1.4);
  EXPECT_EQ(second.end_time, 9);
  EXPECT_EQ(sim::snapshot_labels(second).keys, sim::snapshot_labels(first).keys);
  EXPECT_EQ(second.units, first.units);
  EXPECT_TRUE(second.notes.empty());

  const sim::Scene changed = sim::load_scene(scratch / "snapshot.hdf5", {"gravity.softening.gas=5"});
  EXPECT_EQ(changed.settings.gravity.softening[0], 5);
  EXPECT_EQ(changed.settings.gravity.softening[1], first.settings.gravity.softening[1]);
}

TEST_F(FileScene, ABoxIsPeriodicOnlyWhenAskedAndCountsWhatLiesOutside) {
  sim::Particles particles = sample_particles();
  particles.position = {{-1e-7, 1, 1}, {50, 1, 1}, {125, 1, 1}, {0, 0, 0}, {49, 2, 3}, {1, -1, 1}};
  const auto path = scratch.write("box.dat", gadget_binary(particles, {.box_size = 50}));
  EXPECT_TRUE(sim::load_scene(path).settings.box.is_open());

  const sim::Scene periodic = sim::load_scene(path, {"box.periodic=true"});
  EXPECT_EQ(periodic.settings.box.size, (sim::Vector3d{50, 50, 50}));
  EXPECT_TRUE(mentions(periodic.notes.back(), {"4 of 6", "outside"}));
  EXPECT_TRUE(mentions(sim::load_scene(path, {"box.periodic=true,false,false"}).notes.back(), {"3 of 6"}));
}

TEST_F(FileScene, ASnapshotKeepsTheMethodBoxAndExternalField) {
  const sim::Scene first = sim::load_scene(
      "uniform", {"generate.count=9", "gravity.method=none", "time.levels=5", "box.size=2,3,7",
                  "box.periodic=true,true,false", "external.uniform=0,0,-1", "external.nfw.mass=4"});
  const auto path = scratch / "snapshot.hdf5";
  sim::write_snapshot(path, first.particles, sim::snapshot_labels(first));
  EXPECT_EQ(sim::hdf5::Object::open_file(path).child("Header")->numbers("BoxSize"), std::vector{3.0});

  const sim::Scene second = sim::load_scene(path);
  EXPECT_EQ(second.settings.gravity.method, sim::GravityMethod::none);
  EXPECT_EQ(second.settings.box.size, (sim::Vector3d{2, 3, 7}));
  EXPECT_EQ(second.settings.box.periodic, (std::array{true, true, false}));
  EXPECT_EQ(sim::snapshot_labels(second).keys, sim::snapshot_labels(first).keys);
  EXPECT_EQ(second.notes, first.notes);
}

TEST(OlderSnapshot, OfFormatOneOpensWithAllItsSettings) {
  const sim::Scene scene = sim::load_scene(STARLING_SOURCE_DIR "/tests/scene/data/snapshot_format_1.hdf5");
  const auto& [gravity, gas, time, box, external, sinks] = scene.settings;
  EXPECT_EQ(scene.particles.mass, std::vector(8, 0.125));
  EXPECT_EQ(scene.particles.internal_energy.size(), 8U);
  EXPECT_EQ(gravity.softening, (sim::PerType<double>{1, 2, 3, 4, 5, 6}));
  EXPECT_EQ((std::vector{scene.particles.time, gravity.constant, gravity.accuracy, gas.gamma, gas.neighbours,
                         gas.viscosity, gas.courant, time.accuracy, time.max_step, scene.end_time.value(),
                         scene.output.interval}),
            (std::vector<double>{0.25, 2, 1e-4, 1.4, 32, 1, 0.1, 0.01, 0.02, 3, 0.5}));
  EXPECT_TRUE(gravity.method == sim::GravityMethod::tree && time.levels == 1);
  EXPECT_TRUE(box.is_open() && !external.is_present() && sinks.radius == 0);
  EXPECT_TRUE(gas.viscosity_floor == 1 && gas.conduction == 0 && !gravity.adaptive);
  EXPECT_TRUE(scene.notes.empty());
}

TEST(ChosenSoftening, IsHalfTheSpacingAndIgnoresAnOutlier) {
  // At 125,000 particles per unit volume, the median distance to the nearest is (3 ln 2 / 4 pi n)^(1/3).
  sim::Particles particles = sim::load_scene("uniform", {"generate.count=1e6"}).particles;
  particles.position[0] = {1e9, 0, 0};
  EXPECT_NEAR(sim::choose_softening(particles), 0.5 * 0.011, 0.0006);
}

TEST(ChosenSoftening, KeepsTwoBodiesNewtonianAndIsPositiveForOne) {
  sim::Particles particles;
  particles.position = {{0, 0, 0}};
  EXPECT_GT(sim::choose_softening(particles), 0);
  particles.position.push_back({3e21, 0, 0});
  EXPECT_EQ(sim::choose_softening(particles), 3e19);
}

}  // namespace
}  // namespace starling::tests
