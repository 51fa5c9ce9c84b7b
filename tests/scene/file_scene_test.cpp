#include "sim/io/hdf5.hpp"
#include "sim/scene/labels.hpp"
#include "sim/scene/scene.hpp"
#include "sim/scene/softening.hpp"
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
  EXPECT_TRUE(refused({.entropy_flag = 1}, "entropy"));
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
