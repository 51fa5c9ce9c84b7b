// Expanding runs, lists of outputs, and `starling measure`.
#include "sim/io/particle_file.hpp"
#include "tests/cli/batch.hpp"

namespace starling::tests {
namespace {

using CosmicRun = Batch;

constexpr const char* small_box =
    "run cosmic-box --device cpu --set generate.count=512 --set box.size=8 --set generate.redshift=9 "
    "--set gravity.softening=0.1 --set output.redshifts=4,1.5 --set output.measure=spectrum,haloes ";

TEST_F(CosmicRun, WritesAtItsRedshiftsAndResumesToTheSameBytes) {
  ASSERT_TRUE(succeeds(small_box + std::string("--until z=1 --out whole")));
  ASSERT_TRUE(succeeds(small_box + std::string("--until z=4 --out parts")));
  ASSERT_TRUE(succeeds(small_box + std::string("--until z=1 --out parts --resume")));
  int number = 0;
  for (const double redshift : {9.0, 4.0, 1.5, 1.0}) {
    const std::string name = "/snapshot_000" + std::to_string(number++) + ".hdf5";
    const sim::ParticleFile file = sim::read_particle_file(scratch / ("parts" + name));
    EXPECT_TRUE(file.comoving);
    EXPECT_NEAR(file.cosmology.redshift, redshift, 1e-12);
    EXPECT_EQ(file.cosmology.h, 0.6766);
    EXPECT_TRUE(content_of(scratch / ("whole" + name)) == content_of(scratch / ("parts" + name))) << name;
  }
  ASSERT_TRUE(succeeds("measure spectrum whole/snapshot_0003.hdf5 --device cpu --out p.csv"));
  EXPECT_TRUE(content_of(scratch / "p.csv").starts_with("k,power,modes"));
  EXPECT_EQ(content_of(scratch / "p.csv"), content_of(scratch / "parts/spectrum_0003.csv"));
  EXPECT_TRUE(content_of(scratch / "parts/haloes_0003.csv").starts_with("count,mass,x,y,z"));
  EXPECT_TRUE(mentions(content_of(scratch / "p.svg"), {"<svg", "power"}));
  EXPECT_TRUE(succeeds("run whole/snapshot_0003.hdf5 --until z=0.9 --out on"));
  scratch.write("whole/profile_0003.csv", "mine");
  ASSERT_TRUE(succeeds(small_box + std::string("--steps 0 --out whole --overwrite")));
  EXPECT_EQ(content_of(scratch / "whole/profile_0003.csv"), "mine");
  EXPECT_FALSE(exists(scratch / "whole/spectrum_0003.csv"));
}

TEST_F(CosmicRun, WarnsOfAnEnergyDriftOnlyAboveTheRoundingOfItsPotential) {
  const std::string strict =
      small_box + std::string("--set output.energy_tolerance=1e-12 --overwrite --out run ");
  EXPECT_TRUE(mentions(starling(strict + "--until z=4").error, {"energy has drifted"}));
  const Outcome tiny_step = starling(strict + "--set time.max_step=1e-9 --steps 1");
  EXPECT_TRUE(mentions(tiny_step.out + tiny_step.error, {"after 1 step"}));
  EXPECT_EQ(tiny_step.error.find("energy has drifted"), std::string::npos) << tiny_step.error;
}

TEST_F(CosmicRun, ItsDryRunIsTheSameScene) {
  scratch.write("again.toml", starling(small_box + std::string("--dry-run --set cosmology.sigma8=0.5")).out);
  ASSERT_TRUE(succeeds("run again.toml --device cpu --steps 2 --out a"));
  ASSERT_TRUE(succeeds(small_box + std::string("--set cosmology.sigma8=0.5 --steps 2 --out b")));
  EXPECT_EQ(content_of(scratch / "a/spectrum_0001.csv"), content_of(scratch / "b/spectrum_0001.csv"));
}

TEST_F(CosmicRun, OtherRunsTakeListedTimesAndLighterSnapshots) {
  ASSERT_TRUE(
      succeeds("run evrard --set generate.count=200 --set output.interval=0 --set output.times=0.03,0.01,7 "
               "--set output.precision=single --set output.fields=Velocities --until 0.05 --out run"));
  const sim::ParticleFile file = sim::read_particle_file(scratch / "run/snapshot_0002.hdf5");
  EXPECT_EQ(file.particles.time, 0.03);
  EXPECT_TRUE(file.lacking.internal_energy && file.lacking.velocity.none());
  EXPECT_EQ(file.particles.position[0].x, static_cast<float>(file.particles.position[0].x));
}

TEST_F(CosmicRun, WhatCannotBeDoneIsRefusedBeforeAnythingIsWritten) {
  EXPECT_TRUE(refuses("run plummer --until z=0 --out run", {"does not expand"}));
  EXPECT_TRUE(refuses(small_box + std::string("--until 2Gyr --out run"), {"z=0"}));
  EXPECT_TRUE(refuses("run plummer --set output.measure=spectrum --out run", {"periodic cube"}));
  EXPECT_TRUE(refuses("measure haloes evrard --set generate.count=100 --out run.csv", {"dark matter"}));
  EXPECT_TRUE(refuses("measure profile plummer --out run.hdf5", {".csv"}));
  EXPECT_FALSE(exists(scratch / "run") || exists(scratch / "run.csv"));
  scratch.write("mine.svg", "mine");
  EXPECT_TRUE(refuses("measure profile plummer --out mine.csv", {"mine.svg", "--overwrite"}));
}

}  // namespace
}  // namespace starling::tests
