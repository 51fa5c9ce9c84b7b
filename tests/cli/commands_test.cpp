#include <cmath>
#include <nlohmann/json.hpp>

#include "sim/io/storage/hdf5.hpp"
#include "tests/cli/program.hpp"
#include "tests/io/sample_files.hpp"
#include "tests/support/gpu.hpp"

namespace starling::tests {
namespace {

using nlohmann::json;

TEST_F(Program, PrintsItsVersionAndHelp) {
  EXPECT_TRUE(starling("--version").out.starts_with("starling 0."));
  EXPECT_TRUE(mentions(starling("--help").out, {"view", "run", "info", "forces"}));
  EXPECT_TRUE(mentions(starling("run --help").out, {"--until", "--set", "galaxy-collision"}));
}

TEST_F(Program, BadArgumentsGetOneLineAndStatusTwo) {
  EXPECT_TRUE(refuses("walk", {"walk"}, 2));
  EXPECT_TRUE(refuses("run plummer", {"--out"}, 2));
  EXPECT_TRUE(refuses("run plummer --out a --steps 1 --until 1", {"--steps", "--until"}, 2));
  EXPECT_TRUE(refuses("run plummer --out a --steps -1", {"--steps"}, 2));
  EXPECT_TRUE(refuses("forces plummer --device tpu", {"--device", "gpu"}, 2));
}

TEST_F(Program, ValidatePrintsChecksAndPlotsAndFailsWhenOneDoes) {
  const Outcome passed = starling("validate Sedov --size small --json --out plots");
  EXPECT_EQ(passed.status, 0) << passed.out;
  const json result = json::parse(passed.out);
  EXPECT_EQ(result["passed"], true);
  EXPECT_LE(result["problems"][0]["checks"][0]["value"], result["problems"][0]["checks"][0]["at_most"]);
  EXPECT_TRUE(content_of(scratch / "plots/sedov.svg").starts_with("<svg"));

  const Outcome failed = starling("validate sedov --size small --set generate.across=10");
  EXPECT_EQ(failed.status, 1);
  EXPECT_TRUE(mentions(failed.out, {"peak density", "at least", "FAILED"}));
  EXPECT_TRUE(refuses("validate sodd", {"sodd", "noh"}, 2));
}

TEST_F(Program, ARunGoesOnFromASnapshotWithSinksAndSaysWhenGasLacksNeighbours) {
  ASSERT_TRUE(
      succeeds("run planet-disc --out first --steps 1 --set generate.count=500 --set sinks.radius=0.6"));
  ASSERT_TRUE(succeeds("run first/snapshot_0001.hdf5 --out second --steps 1"));
  const json last = json::parse(starling("info second/snapshot_0001.hdf5 --json").out);
  EXPECT_LT(last["counts"][0], 480);
  EXPECT_EQ(last["counts"][5], 2);
  EXPECT_NEAR(last["mass"], 1.002, 1e-9);
  EXPECT_TRUE(mentions(starling("run evrard --out few --steps 1 --set generate.count=3").error,
                       {"3 gas particles have too few neighbours"}));
}

TEST_F(Program, InfoPrintsTotalsAsTextOrJson) {
  scratch.write("ics.dat", gadget_binary(sample_particles()));
  EXPECT_EQ(json::parse(starling("info ics.dat --json").out), json::parse(R"({
    "format": "GADGET binary format 1, little-endian", "count": 6, "counts": [2, 3, 0, 0, 1, 0], "time": 2.5,
    "mass": 8, "centre_of_mass": [2.28125, 0.390625, -0.0625], "kinetic": 4.75, "thermal": 1.5})"));
  EXPECT_TRUE(mentions(starling("info ics.dat").out, {"halo", "2.28125", "4.75"}));

  scratch.write("glass.dat", gadget_binary(sample_particles(), {.blocks = 1}));
  EXPECT_TRUE(json::parse(starling("info --json glass.dat").out).at("kinetic").is_null());
}

TEST_F(Program, EveryCommandRefusesBadInputInOneLineAndCreatesNothing) {
  scratch.write("cut.dat", gadget_binary(sample_particles()).substr(0, 300));
  for (const std::string command : {"info ", "forces --out out ", "view ", "run --steps 1 --out out "}) {
    EXPECT_TRUE(refuses(command + "absent.dat", {"absent.dat", "No such file"}));
    EXPECT_TRUE(refuses(command + "cut.dat", {"cut.dat", "truncated"}));
  }
  EXPECT_FALSE(std::filesystem::exists(scratch / "out"));
}

TEST_F(Program, ForcesReportsAnErrorWithinTheAccuracyAskedFor) {
  const Outcome outcome = starling("forces --set generate.count=5000 plummer --device cpu --json");
  const json result = json::parse(outcome.out);
  EXPECT_EQ(result.at("count"), 5000);
  EXPECT_EQ(result.at("device"), "cpu");
  EXPECT_EQ(result.at("samples"), 4096);
  EXPECT_GT(result.at("median"), 0);
  EXPECT_LT(result.at("median"), result.at("p99"));
  EXPECT_LT(result.at("p99"), 1e-3);
  EXPECT_GT(result.at("build_ms"), 0);
  EXPECT_GT(result.at("force_ms"), 0);
  EXPECT_TRUE(mentions(outcome.error, {"CPU"}));
}

TEST_F(Program, ForcesRunsOnTheGpu) {
  SKIP_WITHOUT_GPU();
  const json result = json::parse(starling("forces plummer --device gpu --json").out);
  EXPECT_EQ(result.at("device"), "gpu");
  EXPECT_LT(result.at("p99"), 1e-3);
}

TEST_F(Program, ForcesWritesNewtonsAccelerationAndPotential) {
  sim::Particles pair;
  pair.type.assign(2, sim::ParticleType::halo);
  pair.id = {1, 2};
  pair.mass = {3, 5};
  pair.position = {{0, 0, 0}, {2, 0, 0}};
  pair.velocity.resize(2);
  scratch.write("pair.dat", gadget_binary(pair));
  ASSERT_TRUE(
      succeeds("forces pair.dat --out f.hdf5 --set units.G=2 --set 'gravity.softening=[0,0.1,0,0,0,0]'"));

  const auto file = sim::hdf5::Object::open_file(scratch / "f.hdf5");
  std::array<double, 6> acceleration{};
  std::array<double, 2> potential{};
  file.child("PartType1/Acceleration").value().read<double>(acceleration);
  file.child("PartType1/Potential").value().read<double>(potential);
  EXPECT_NEAR(acceleration[0], 2.5, 1e-5);
  EXPECT_NEAR(acceleration[3], -1.5, 1e-5);
  EXPECT_NEAR(potential[0], -5, 1e-5);
  EXPECT_NEAR(potential[1], -3, 1e-5);
}

TEST_F(Program, ForcesSaysWhenItsFileIsNotWhatTheNameSuggests) {
  const std::string forces = "forces plummer --set generate.count=10 --out ";
  EXPECT_TRUE(mentions(starling(forces + "f.CSV").error, {"f.CSV", "HDF5"}));
  EXPECT_FALSE(mentions(starling(forces + "f.h5").error, {"HDF5"}));
}

TEST_F(Program, ForcesNeverReplacesItsInput) {
  const std::string bytes = gadget_binary(sample_particles());
  scratch.write("ics.dat", bytes);
  scratch.write("scene.toml", "input.file = 'ics.dat'");
  EXPECT_TRUE(refuses("forces ics.dat --out ./ics.dat", {"ics.dat", "input"}));
  EXPECT_TRUE(refuses("forces scene.toml --out ics.dat", {"ics.dat", "input"}));
  EXPECT_EQ(content_of(scratch / "ics.dat"), bytes);
}

TEST_F(Program, WithNoArgumentsAndNoDisplayItLeavesAPicture) {
  const Outcome outcome = starling("");
  EXPECT_EQ(outcome.status, 0) << outcome.error;
  EXPECT_TRUE(mentions(outcome.out, {"starling-output/galaxy-collision.png"}));
  EXPECT_TRUE(content_of(scratch / "starling-output/galaxy-collision.png").starts_with("\x89PNG"));
}

}  // namespace
}  // namespace starling::tests
