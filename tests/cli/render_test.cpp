#include "tests/cli/program.hpp"

namespace starling::tests {
namespace {

class RenderCommand : public Program {
 protected:
  const std::string small = " --size 400x320 --set generate.count=300";
};

TEST_F(RenderCommand, ASnapshotGivesThePictureOfItsRunAndIsNeverOverwrittenUnasked) {
  ASSERT_TRUE(succeeds(
      "run plummer --out run --until 0.2 --set output.interval=0.1 --movie frames --frame-interval 0.05" +
      small));
  EXPECT_EQ(shell("ls frames | wc -l; ls run/*.hdf5 | wc -l").out, "5\n3\n");
  ASSERT_TRUE(succeeds("render run/snapshot_0000.hdf5 --out first.png --size 400x320"));
  EXPECT_EQ(content_of(scratch / "first.png"), content_of(scratch / "frames/frame_00000.png"));

  EXPECT_TRUE(refuses("render run --out first.png", {"first.png", "--overwrite"}));
  EXPECT_TRUE(refuses("render run --out frames", {"frames", "--overwrite"}));
  ASSERT_TRUE(succeeds("render run --out frames --overwrite --size 40x30"));
  EXPECT_EQ(shell("ls frames | wc -l").out, "3\n");
}

TEST_F(RenderCommand, AFinishedRunGetsFramesBetweenItsSnapshots) {
  ASSERT_TRUE(
      succeeds("run plummer --out run --until 0.2 --set output.interval=0.1 --set generate.count=300"));
  ASSERT_TRUE(succeeds("render run --out stills --size 99x77"));
  EXPECT_TRUE(mentions(starling("render run --out smooth --frames 9 --size 99x77").error, {"interpolated"}));
  EXPECT_EQ(shell("md5sum smooth/* | cut -c-32 | sort -u | wc -l").out, "9\n");
  EXPECT_EQ(content_of(scratch / "smooth/frame_00004.png"), content_of(scratch / "stills/frame_00001.png"));
}

TEST_F(RenderCommand, AFrameWithNothingInItIsReported) {
  const std::string flight =
      "render king --out frames --overwrite --frames 3 --until 0.1 --set place.velocity=9000,0,0" + small;
  EXPECT_TRUE(mentions(starling(flight).error, {"t = 0.05 has nothing", "picture.follow"}));
  EXPECT_FALSE(mentions(starling(flight + " --set picture.follow=centre").error, {"nothing"}));
  EXPECT_TRUE(mentions(starling(flight + " --set picture.follow=301").error, {"picture.follow = 301"}));
}

TEST_F(RenderCommand, AVideosNameStaysAName) {
  if (shell("command -v ffprobe").status != 0) GTEST_SKIP() << "ffmpeg is not installed";
  ASSERT_TRUE(
      succeeds("render evrard --out './-a b:$(c);.mp4' --until 0.1 --frames 4 --size 401x321 --set "
               "generate.count=300"));
  EXPECT_EQ(shell("ffprobe -v error -show_entries stream=nb_frames -of csv=p=0 ./-a*.mp4").out, "4\n");
}

TEST_F(RenderCommand, FaultsAreNamed) {
  const Outcome lacking = shell("PATH=/none \"$starling\" render plummer --out a.mp4" + small);
  EXPECT_EQ(lacking.status, 1);
  EXPECT_TRUE(mentions(lacking.error, {"ffmpeg", "PNG"}));
  EXPECT_TRUE(refuses("render plummer --out none/a.png" + small, {"none/a.png", "folder"}));
  EXPECT_TRUE(refuses("render plummer --out a.png --size 0x5", {"--size"}, 2));
  EXPECT_TRUE(refuses("render plummer --out a.png --set picture.colours=jet", {"embers"}));
}

TEST_F(RenderCommand, ChangesThatCannotHappenAreRefusedBeforeTheRun) {
  for (const auto& [table, cause] :
       {std::pair{"[change.1]\ntime.accuracy = 0.1", "needs a step"},
        std::pair{"[change.1]\nstep = 2\nunits.G = 3", "cannot change"},
        std::pair{"[change.1]\nstep = 2\nadd = 'moon'", "built-in scene"},
        std::pair{"[change]\nstep = 2", "numbered"},
        std::pair{"[change.1]\nstep = 2\ntime.accuracy = 7", "from 1e-06 to 1"}}) {
    scratch.write("scene.toml", std::string("generate.model = 'plummer'\n") + table);
    EXPECT_TRUE(refuses("run scene.toml --out run --steps 3", {"scene.toml:", cause})) << table;
  }
}

}  // namespace
}  // namespace starling::tests
