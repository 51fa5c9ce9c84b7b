// Measuring during a run, and runs that go backwards.
#include <fstream>

#include "sim/scene/scene.hpp"
#include "tests/cli/batch.hpp"

namespace starling::tests {
namespace {

using Tracking = Batch;

TEST_F(Tracking, ChangesNoResultAndResumesToTheByte) {
  const std::string disc =
      "run planet-disc --set generate.count=600 --set sinks.radius=0.3 --set time.levels=2 ";
  const std::string tracked = disc + "--set output.track_every=2 ";
  ASSERT_TRUE(succeeds(disc + "--steps 7 --out plain"));
  ASSERT_TRUE(succeeds(tracked + "--steps 7 --out whole"));
  EXPECT_EQ(content_of(scratch / "whole/diagnostics.csv"), content_of(scratch / "plain/diagnostics.csv"));
  EXPECT_EQ(shell("cut -d, -f1,3,4 whole/components.csv | tail -n 4 | xargs").out,
            "6,0,0 6,0,5 7,0,0 7,0,5\n");
  EXPECT_EQ(shell("cut -d, -f1 whole/sinks.csv | uniq -c | xargs").out, "1 step 2 0 2 2 2 4 2 6 2 7\n");
  EXPECT_TRUE(files_in("whole").contains("components.svg") && files_in("whole").contains("sinks.svg"));

  ASSERT_TRUE(succeeds(tracked + "--steps 4 --out broken"));
  std::ofstream(scratch / "broken/sinks.csv", std::ios::app) << "6,1,1,1,1,1,1,1,1,1\n8,half a r";
  ASSERT_TRUE(succeeds(tracked + "--steps 7 --out broken --resume"));
  for (const char* const name : {"components.csv", "sinks.csv", "components.svg"})
    EXPECT_EQ(content_of(scratch / "broken" / name), content_of(scratch / "whole" / name)) << name;

  ASSERT_TRUE(succeeds("measure sinks whole/snapshot_0001.hdf5 --out last.csv"));
  EXPECT_EQ(shell("tail -n 2 last.csv").out, shell("tail -n 2 whole/sinks.csv | cut -d, -f3-").out);
  ASSERT_TRUE(succeeds("measure components whole/snapshot_0001.hdf5 --out parts.csv"));
  EXPECT_EQ(shell("tail -n 2 parts.csv | cut -d, -f1-3,14").out,
            shell("tail -n 2 whole/components.csv | cut -d, -f3-5,16").out);
}

TEST_F(Tracking, SparesAFileOfTheUsersAndRefusesACosmicBox) {
  std::filesystem::create_directory(scratch / "out");
  std::ofstream(scratch / "out/sinks.csv") << "mine\n";
  const std::string run = "run plummer --set generate.count=50 --steps 1 --out out --overwrite";
  ASSERT_TRUE(succeeds(run));
  EXPECT_TRUE(
      mentions(starling(run + " --set output.track_every=1").error, {"sinks.csv", "output.track_every"}));
  EXPECT_EQ(content_of(scratch / "out/sinks.csv"), "mine\n");
  EXPECT_TRUE(files_in("out").contains("summary.json"));
  EXPECT_TRUE(refuses("run cosmic-box --set generate.count=512 --set output.track_every=1 --out box",
                      {"static space"}));
}

using BackwardRuns = Batch;

TEST_F(BackwardRuns, HaveTheirSnapshotsOnTheWayAndResume) {
  const std::string run =
      "run plummer --set generate.count=200 --set output.interval=0.25 --set output.times=-0.3,0.1 ";
  ASSERT_TRUE(succeeds(run + "--until -0.6 --out whole"));
  std::vector<double> times;
  for (const auto& snapshot : sim::snapshots_named_by(scratch / "whole")) {
    const sim::Scene scene = sim::load_scene(snapshot);
    times.push_back(scene.particles.time);
    EXPECT_FALSE(scene.settings.time.is_backwards);
  }
  EXPECT_EQ(times, (std::vector{0.0, -0.25, -0.3, -0.5, -0.6}));

  ASSERT_TRUE(succeeds(run + "--until -0.25 --out broken"));
  ASSERT_TRUE(succeeds(run + "--until -0.6 --out broken --resume"));
  expect_same_run("broken", "whole");
  EXPECT_TRUE(refuses(run + "--until -0.4 --out broken --resume", {"past the end"}));
  EXPECT_TRUE(refuses(run + "--until 1 --out broken --resume", {"up to 0"}));
  ASSERT_TRUE(succeeds("run whole/snapshot_0004.hdf5 --until 0 --out again"));
  EXPECT_TRUE(refuses("run whole/snapshot_0004.hdf5 --until -1 --out again --resume", {"goes forwards"}));
  EXPECT_TRUE(succeeds("render whole --frames 9 --size 64x64 --out frames"));
}

TEST_F(BackwardRuns, TakeStepsByTheirKeyAndRefuseGas) {
  const Outcome stepped =
      starling("run plummer --set generate.count=50 --set time.backwards=true --steps 3 --out steps");
  EXPECT_TRUE(mentions(stepped.out, {"Reached t = -", "3 steps"})) << stepped.error;
  EXPECT_TRUE(mentions(starling("run evrard --set generate.count=50 --until -1 --out gas").error,
                       {"gas cannot run backwards"}));
  EXPECT_FALSE(exists(scratch / "gas"));
}

}  // namespace
}  // namespace starling::tests
