// However a job ends, it leaves what is needed to go on, and says what happened.
#include <fmt/format.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "sim/io/checkpoint/checkpoint.hpp"
#include "sim/io/particle_file.hpp"
#include "tests/cli/batch.hpp"

namespace starling::tests {
namespace {

class Endings : public Batch {
 protected:
  [[nodiscard]] nlohmann::json summary(const std::string& folder = "out") const {
    return nlohmann::json::parse(content_of(scratch / folder / "summary.json"));
  }

  void expect_checkpoint_of_the_last_step() const {
    EXPECT_EQ(sim::read_checkpoint(scratch / "out/checkpoint.ckpt").state.number("step"), summary()["steps"]);
  }

  const std::string small = "run plummer --device cpu --set generate.count=100 --out out ";
  const std::string endless = "\"$starling\" " + small + "--until 9e4 --set output.interval=0 ";
};

TEST_F(Endings, EverySignalOfAQueueLeadsToACheckpoint) {
  for (const int signal : {SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU}) {
    const Outcome outcome =
        shell(fmt::format("rm -rf out; env --default-signal {} & until [ -s out/diagnostics.csv ]; do sleep "
                          "0.01; done; kill -{} $!; wait $!",
                          endless, signal));
    EXPECT_EQ(outcome.status, 128 + signal) << outcome.error;
    EXPECT_EQ(summary()["status"], "signal");
    expect_checkpoint_of_the_last_step();
  }
}

TEST_F(Endings, AStepOfManyLevelsStopsWithinItselfAndGoesOn) {
  const std::string deep =
      "run plummer --device cpu --set generate.count=500 --out out --until 1e5 "
      "--set output.interval=0 --set time.levels=24 ";
  EXPECT_EQ(starling(deep + "--max-wall-time 0.01").status, 75);
  const double first_stop = summary()["time"];
  EXPECT_GT(first_stop, 0);
  EXPECT_EQ(summary()["steps"], 0);

  const Outcome outcome =
      shell("touch began; \"$starling\" " + deep +
            "--resume --set checkpoint.interval=0.01 & while kill -0 $! && ! [ out/checkpoint.ckpt "
            "-nt began ]; do sleep 0.01; done; kill $!; wait $!");
  EXPECT_EQ(outcome.status, 128 + SIGTERM) << outcome.error;
  EXPECT_GT(summary()["time"], first_stop);
  EXPECT_GT(sim::read_particle_file(scratch / "out/snapshot_0001.hdf5").particles.time, summary()["time"]);
  EXPECT_TRUE(
      refuses("run plummer --set generate.count=500 --out out --steps 0 --set time.levels=24 --resume",
              {"past the end"}));

  const double end = summary()["time"].get<double>() + 5;
  ASSERT_TRUE(succeeds(
      fmt::format("run plummer --set generate.count=500 --out out --until {} --set output.interval=0 "
                  "--set time.levels=24 --resume",
                  end)));
  EXPECT_EQ(summary()["time"], end);
}

TEST_F(Endings, ASecondCtrlCQuitsAtOnce) {
  const Outcome outcome = shell(
      "OMP_NUM_THREADS=1 \"$starling\" run plummer --device cpu --set generate.count=20000 --set "
      "gravity.method=direct "
      "--out out & while kill -0 $! && ! [ -s out/snapshot_0000.hdf5 ]; do sleep 0.01; done; "
      "kill -INT $!; sleep 0.15; kill -INT $!; wait $!");
  EXPECT_EQ(outcome.status, 128 + SIGINT) << outcome.error;
  EXPECT_FALSE(files_in("out").contains("summary.json"));
}

TEST_F(Endings, TheSummaryAndTheLogNameTheRuleAndTheParticleThatLimitTheStep) {
  scratch.write("moon.csv",
                "id,mass,x,y,z,vx,vy,vz\n7,1,0,0,0,0,0,0\n8,1e-6,1,0,0,0,1,0\n9,0,1.001,0,0,0,1.0316,0\n");
  const Outcome outcome = starling("run moon.csv --set units.G=1 --set time.levels=Auto --steps 3 --out out");
  EXPECT_TRUE(mentions(outcome.error, {"no softening", "particle 9", "encounter"}));
  EXPECT_EQ(summary()["step_limits"]["steps"], (nlohmann::json{{"encounter", 3}}));
  EXPECT_EQ(summary()["step_limits"]["shortest"]["particle"], 9);
  EXPECT_EQ(summary()["keys"]["time.levels"], "auto");
}

TEST_F(Endings, ALogThatIsFullOrHasNoReaderLeadsToACheckpoint) {
  EXPECT_EQ(shell(endless + "2>/dev/full").status, 1);
  EXPECT_EQ(summary()["failure"]["kind"], "log");
  expect_checkpoint_of_the_last_step();

  std::ignore = shell(endless + "--overwrite 2>&1 | head -n 3");
  EXPECT_EQ(summary()["status"], "signal");
  expect_checkpoint_of_the_last_step();
}

TEST_F(Endings, AFailedEncoderLeadsToACheckpointAndNoMovie) {
  scratch.write(
      "bin/ffmpeg",
      "#!/bin/sh\nfor last; do :; done\necho half >\"${last#file:}\"\nhead -c 9000 >/dev/null\nexit 1\n");
  const Outcome outcome = shell("chmod +x bin/ffmpeg; PATH=$PWD/bin:$PATH " + endless +
                                "--movie a.mp4 --size 32x32 --frame-interval 0.1");
  EXPECT_TRUE(mentions(outcome.error, {"a.mp4", "ffmpeg", "--resume"}));
  EXPECT_EQ(summary()["failure"]["kind"], "movie");
  expect_checkpoint_of_the_last_step();
  for (const std::string& name : files_in(".")) EXPECT_EQ(name.find("mp4"), std::string::npos) << name;
}

TEST_F(Endings, ANumericalFailureLeavesTheLastGoodState) {
  // A head-on fall stalls the clock. Twins break as soon as a change takes their softening away.
  scratch.write("fall.csv", "m,x,y,z,vx,vy,vz\n1,-1,0,0,0,0,0\n1,1,0,0,0,0,0\n");
  scratch.write("twins.csv", "m,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n1,0,0,0,0,0,0\n1,1,0,0,0,1,0\n");
  for (const std::string job :
       {"fall.csv --set gravity.softening=0 --set gravity.method=direct",
        "twins.csv --set gravity.softening=0.1 --set change.1.step=5 --set change.1.gravity.softening=0"}) {
    const std::string run = "run " + job + " --device cpu --set units.G=1 --overwrite ";
    const Outcome outcome = starling(run + "--until 10 --out out");
    ASSERT_EQ(outcome.status, 1) << outcome.error;
    EXPECT_EQ(summary()["status"], "failed");
    EXPECT_EQ(summary()["failure"]["kind"], "numerical");
    EXPECT_GE(summary()["steps"], 4);
    expect_checkpoint_of_the_last_step();
    ASSERT_TRUE(succeeds(run + "--out good --steps " + summary()["steps"].dump()));
    EXPECT_EQ(content_of(scratch / "out/diagnostics.csv"), content_of(scratch / "good/diagnostics.csv"));
    EXPECT_EQ(sim::read_particle_file(scratch / "out/snapshot_0001.hdf5").particles.position,
              sim::read_particle_file(scratch / "good/snapshot_0001.hdf5").particles.position);
  }
}

TEST_F(Endings, WhatWouldFailOnTheWayIsRefusedAtTheStart) {
  std::filesystem::create_directory(scratch / "folder.mp4");
  EXPECT_TRUE(refuses(small + "--movie folder.mp4", {"folder.mp4", "not an ordinary file"}));
  EXPECT_TRUE(refuses(small + "--movie a.gif", {"a.gif", ".mp4"}));
  EXPECT_TRUE(
      refuses(small + "--set change.1.step=7 --set change.1.add=king --set change.1.generate.count=536870912",
              {"after step 7", "particles"}));
  for (const char* scene : {"cosmic-box", "moon-impact"})
    EXPECT_TRUE(refuses(small + "--set change.1.step=7 --set change.1.add=" + scene,
                        {"after step 7", "from the start"}));
  EXPECT_FALSE(std::filesystem::exists(scratch / "out"));
}

TEST_F(Endings, TheSummaryHasTheKeysAndTheSeed) {
  ASSERT_TRUE(succeeds(small + "--steps 010 --set generate.seed=42 --set gravity.method=direct"));
  const nlohmann::json found = summary();
  EXPECT_EQ(found["steps"], 10);
  EXPECT_EQ(found["seed"], 42);
  EXPECT_EQ(found["set"]["generate.count"], "100");
  EXPECT_EQ(found["keys"]["generate.count"], 100);
  EXPECT_EQ(found["keys"]["gravity.method"], "direct");
  EXPECT_EQ(found["keys"]["gravity.adaptive"], false);
  EXPECT_TRUE(found["failure"].is_null());
  // Forces are stored in single precision.
  EXPECT_LT(found["momentum_error"]["relative"], 1e-6);
  EXPECT_GT(found["momentum_error"]["scale"], 0.3);
}

TEST_F(Endings, NeitherATotalNearZeroNorNewParticlesAreDrift) {
  scratch.write("parabola.toml", R"(
    component.a = {model = "plummer", count = 1}
    component.b = {model = "plummer", count = 1, orbit = {pericentre = 1, eccentricity = 1, separation = 10}}
    gravity.softening = 0)");
  for (const std::string& run :
       {std::string("run parabola.toml --out out --until 20 "),
        small +
            "--steps 20 --set change.1.step=10 --set change.1.add=king --set change.1.generate.count=50 "}) {
    const Outcome outcome = starling(run + "--overwrite");
    EXPECT_EQ(outcome.error.find("warning"), std::string::npos) << outcome.error;
    EXPECT_LT(summary()["energy_error"]["largest"], 0.01);
    EXPECT_GT(summary()["energy_error"]["largest"], 0);
  }
}

TEST_F(Endings, TheAdviceOnEnergyFitsTheRun) {
  const std::string strict = "--steps 5 --overwrite --set output.energy_tolerance=1e-14";
  EXPECT_TRUE(mentions(starling(small + strict).error, {"time.max_step", "gravity.method=direct"}));
  const std::string gas = starling("run sound-wave --set generate.count=500 --out out " + strict).error;
  EXPECT_TRUE(mentions(gas, {"gas.courant"}));
  EXPECT_FALSE(mentions(gas, {"softening"}));
}

TEST_F(Endings, ARunKnowsItsInputByContent) {
  const std::string table = "m,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n1,1,0,0,0,1,";
  scratch.write("a/ic.csv", table + "0\n");
  scratch.write("b/ic.csv", table + "1\n");
  scratch.write("renamed.csv", table + "0\n");
  const std::string rest = " --out out --resume --steps ";
  ASSERT_TRUE(succeeds("run a/ic.csv" + rest + "1"));
  EXPECT_TRUE(refuses("run b/ic.csv" + rest + "2", {"other content", "b/ic.csv"}));
  EXPECT_TRUE(refuses("run nowhere/ic.csv" + rest + "2", {"nowhere/ic.csv", "cannot be read"}));
  EXPECT_TRUE(succeeds("run renamed.csv" + rest + "2"));

  std::filesystem::remove(scratch / "renamed.csv");
  EXPECT_TRUE(succeeds("run renamed.csv" + rest + "3"));
  scratch.write("renamed.csv", table + "2\n");
  EXPECT_TRUE(refuses("run renamed.csv" + rest + "4", {"other content"}));
}

TEST_F(Endings, AResumedRunIsHonestAboutItsPast) {
  const std::string run = small + "--set output.interval=0.5 --resume --until ";
  ASSERT_TRUE(succeeds(run + "2"));
  const double initial = summary()["initial_energy"];
  EXPECT_TRUE(refuses(run + "1", {"already at t = 2"}));
  std::filesystem::remove(scratch / "out/snapshot_0001.hdf5");
  std::filesystem::remove(scratch / "out/diagnostics.csv");
  EXPECT_TRUE(mentions(starling(run + "2.5").out, {"5 snapshots"}));
  EXPECT_EQ(summary()["initial_energy"], initial);
}

TEST_F(Endings, ASnapshotSaysThatItLacksTheChangesToCome) {
  ASSERT_TRUE(succeeds(small + "--steps 4 --set change.1.step=2 --set change.1.gravity.accuracy=1e-4"));
  EXPECT_TRUE(mentions(starling("run out/snapshot_0000.hdf5 --dry-run").error, {"changes", "--resume"}));
  EXPECT_FALSE(mentions(starling("run out/snapshot_0001.hdf5 --dry-run").error, {"changes"}));
}

TEST_F(Endings, ARunNeedsNoFileLocks) {
  const std::string lockless = "LD_PRELOAD='" STARLING_NO_LOCKS "' \"$starling\" ";
  const Outcome outcome = shell(lockless + small + "--steps 1 && " + lockless + small +
                                "--steps 2 --resume && " + lockless + "info out/snapshot_0002.hdf5");
  EXPECT_EQ(outcome.status, 0) << outcome.error;
}

}  // namespace
}  // namespace starling::tests
