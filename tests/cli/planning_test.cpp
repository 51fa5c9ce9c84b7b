// What comes before a run: looking at scenes, a dry run, and converting files.
#include <nlohmann/json.hpp>

#include "sim/host/memory_limit.hpp"
#include "tests/cli/batch.hpp"
#include "tests/io/sample_files.hpp"

namespace starling::tests {
namespace {

using Planning = Batch;

TEST_F(Planning, APrintedSceneAndADryRunsOneGiveTheSameRun) {
  EXPECT_TRUE(mentions(starling("scenes").out, {"plummer", "kelvin-helmholtz"}));
  EXPECT_TRUE(refuses("scenes plumer", {"plummer"}));
  const std::string options = " --set generate.count=200 --until 0.1 ";
  scratch.write("printed.toml", starling("scenes evrard").out);
  const Outcome dry = starling("run evrard --dry-run --out unmade" + options);
  EXPECT_TRUE(mentions(dry.out, {"200 particles", "MB", "softening"}));
  EXPECT_FALSE(std::filesystem::exists(scratch / "unmade"));
  scratch.write("resolved.toml", dry.out);

  ASSERT_TRUE(succeeds("run evrard --out built-in" + options));
  ASSERT_TRUE(succeeds("run printed.toml --out printed" + options));
  ASSERT_TRUE(succeeds("run resolved.toml --out resolved"));
  for (const char* folder : {"printed", "resolved"}) {
    EXPECT_EQ(content_of(scratch / folder / "diagnostics.csv"),
              content_of(scratch / "built-in/diagnostics.csv"));
  }
}

TEST_F(Planning, ARunThatCannotFitIsRefusedWithTheSizeThatWould) {
  if (sim::host_memory_limit() > 250e9) GTEST_SKIP() << "the largest run fits on this machine";
  for (const std::string input : {"evrard --set generate.count=5e8", "sedov --set generate.across=800"}) {
    EXPECT_TRUE(refuses("run " + input + " --device cpu --out out", {"GB", "enough for"}));
    EXPECT_TRUE(refuses("run " + input + " --device cpu --dry-run", {"GB", "enough for"}));
  }
  EXPECT_FALSE(std::filesystem::exists(scratch / "out"));
}

TEST_F(Planning, AnEndMayHaveAUnit) {
  ASSERT_TRUE(succeeds("run disc-galaxy --set generate.count=100 --until '5 Myr' --out out"));
  EXPECT_NEAR(nlohmann::json::parse(content_of(scratch / "out/summary.json"))["time"], 0.005 / 0.977792,
              1e-7);
  EXPECT_TRUE(refuses("run plummer --until '5 kpc' --out out", {"--until"}, 2));
}

TEST_F(Planning, ConvertingThroughEveryFormatKeepsTheParticles) {
  scratch.write("a.dat", gadget_binary(sample_particles()));
  for (const char* files :
       {"a.dat b.HDF5", "b.HDF5 c --format gadget2 --double", "c d.tipsy", "d.tipsy e.csv", "e.csv f.dat"}) {
    ASSERT_TRUE(succeeds(std::string("convert ") + files));
  }
  sim::Particles expected = sample_particles();
  expect_same_particles(sim::read_particle_file(scratch / "c").particles, expected);
  expected.time = 0;
  expected.id = {0, 1, 2, 3, 4, 5};
  expect_same_particles(sim::read_particle_file(scratch / "f.dat").particles, expected);
}

TEST_F(Planning, APeriodicBoxHoldsItsParticlesInSinglePrecisionToo) {
  scratch.write("a.csv", "m,x,y,z,vx,vy,vz\n1,-1e-7,100,250,0,0,0\n");
  for (const std::string name : {"b.dat", "b.tipsy", "b.hdf5"}) {
    ASSERT_TRUE(succeeds(
        "convert a.csv --set box.size=100 --set box.periodic=true --set output.precision=single " + name));
    EXPECT_EQ(sim::read_particle_file(scratch / name).particles.position.at(0), (sim::Vector3d{0, 0, 50}));
  }
}

TEST_F(Planning, ConvertReplacesNothingUnaskedAndNeverItsInput) {
  scratch.write("a.dat", gadget_binary(sample_particles()));
  scratch.write("mine.csv", "mine");
  EXPECT_TRUE(refuses("convert a.dat mine.csv", {"mine.csv", "--overwrite"}));
  EXPECT_TRUE(refuses("convert a.dat ./a.dat --overwrite", {"input"}));
  EXPECT_TRUE(refuses("convert a.dat b.xyz", {"--format", "tipsy"}));
  EXPECT_EQ(content_of(scratch / "mine.csv"), "mine");
  EXPECT_TRUE(succeeds("convert a.dat mine.csv --overwrite"));
}

}  // namespace
}  // namespace starling::tests
