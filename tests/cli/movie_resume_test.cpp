#include "tests/cli/batch.hpp"

namespace starling::tests {
namespace {

class ResumedMovie : public Batch {
 protected:
  std::string run =
      "run plummer --device cpu --set generate.count=300 --set place.velocity=1,0,0 --set "
      "picture.follow=centre --set "
      "keyframe.1.time=0 --set keyframe.2.time=1 --set keyframe.2.azimuth=90 --until 1 --size 96x64 ";

  /// Each job gets one step further. Returns how many it took.
  int run_in_short_jobs(const std::string& arguments) {
    for (int jobs = 1; jobs < 200; ++jobs) {
      const Outcome outcome = shell("STARLING_OVERSUBSCRIBE=1 \"$starling\" " + run + arguments +
                                    " --resume --max-wall-time 1e-6");
      EXPECT_TRUE(outcome.status == 0 || outcome.status == 75) << outcome.error;
      if (outcome.status != 75) return jobs;
    }
    return 0;
  }
};

TEST_F(ResumedMovie, ManyJobsGiveTheFramesOfOne) {
  for (const std::string pace : {"--frame-interval 0.125", "--set output.interval=0.25"}) {
    ASSERT_EQ(shell("rm -rf whole* broken*").status, 0);
    ASSERT_TRUE(succeeds(run + pace + " --out whole --movie whole-frames"));
    EXPECT_GT(run_in_short_jobs(pace + " --out broken --movie broken-frames"), 8);
    EXPECT_EQ(files_in("whole-frames").size(), pace.ends_with("0.125") ? 9U : 5U);
    expect_same_run("broken-frames", "whole-frames");
    EXPECT_EQ(content_of(scratch / "broken/snapshot_0001.hdf5"),
              content_of(scratch / "whole/snapshot_0001.hdf5"));
  }
}

TEST_F(ResumedMovie, SoDoJobsOfSeveralRanks) {
  run.erase(run.find("--device cpu"), 12);  // which --gpus refuses
  const std::string film = "--set picture.follow=7 --frame-interval 0.125 ";
  ASSERT_TRUE(succeeds(run + film + "--out whole --movie whole-frames"));
  EXPECT_GT(run_in_short_jobs(film + "--gpus 3 --out broken --movie broken-frames"), 8);
  expect_same_run("broken-frames", "whole-frames");
}

TEST_F(ResumedMovie, AVideoGrowsAcrossJobsAndSurvivesTheLossOfACheckpoint) {
  if (shell("command -v ffprobe").status != 0) GTEST_SKIP() << "ffmpeg is not installed";
  const std::string arguments =
      "--frame-interval 0.125 --set time.accuracy=0.3 --out 'a run?' --movie 'a#b.mp4'";
  const auto frames = [&] {
    return shell(
               "ffprobe -v error -count_frames -show_entries stream=nb_read_frames,duration -of csv=p=0 "
               "a*.mp4")
        .out;
  };
  EXPECT_GT(run_in_short_jobs(arguments), 3);
  EXPECT_EQ(frames(), "0.300000,9\n");
  ASSERT_EQ(shell("rm a*/checkpoint.ckpt").status, 0);
  ASSERT_TRUE(succeeds(run + arguments + " --resume"));
  EXPECT_EQ(frames(), "0.300000,9\n");
}

TEST_F(ResumedMovie, AMovieThatIsNotTheRunsOwnIsLeftAlone) {
  const std::string job = run + "--frame-interval 0.125 --out out --resume --max-wall-time 1e-6 --movie ";
  ASSERT_TRUE(
      succeeds("render plummer --set generate.count=10 --size 8x8 --frames 2 --until 0.1 --out other"));
  EXPECT_TRUE(refuses(job + "other", {"other", "earlier movie"}));
  ASSERT_EQ(starling(job + "own").status, 75);
  EXPECT_TRUE(refuses(job + "other", {"other", "--size 96x64 --movie own"}));
  EXPECT_EQ(files_in("other").size(), 2U);

  std::filesystem::remove(scratch / "own/frame_00000.png");
  EXPECT_TRUE(mentions(starling(job + "own").error, {"own", "no longer"}));
  EXPECT_EQ(starling(job + "rest").status, 75);
  EXPECT_EQ(files_in("rest").size(), 2U);
}

}  // namespace
}  // namespace starling::tests
