// What the commands do with files that are there, and with files that cannot run.
#include "sim/io/particle_file.hpp"
#include "sim/io/snapshot.hpp"
#include "sim/scene/scene.hpp"
#include "tests/cli/batch.hpp"
#include "tests/support/gpu.hpp"

namespace starling::tests {
namespace {

using Files = Batch;

TEST_F(Files, NoCommandReplacesOneUnasked) {
  scratch.write("mine.hdf5", "mine");
  scratch.write("plots/sod.svg", "mine");
  const std::string forces = "forces plummer --set generate.count=10 --out mine.hdf5";
  EXPECT_TRUE(refuses(forces, {"mine.hdf5", "--overwrite"}));
  EXPECT_TRUE(refuses("validate sod --out plots", {"sod.svg", "--overwrite"}));
  EXPECT_EQ(content_of(scratch / "mine.hdf5") + content_of(scratch / "plots/sod.svg"), "minemine");
  EXPECT_TRUE(succeeds(forces + " --overwrite"));
}

TEST_F(Files, AFullDiskLeavesNoPartOfAPictureOrMovie) {
  for (const std::string name : {"a.png", "a.mp4"}) {
    const Outcome outcome = shell(
        "mkdir -p out; ulimit -f 2; \"$starling\" render plummer --set generate.count=2000 --size 320x200 "
        "--steps 1 --out out/" +
        name + (name == "a.mp4" ? " --frames 2" : "") + " 2>/dev/null");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_TRUE(files_in("out").empty());
  }
}

TEST_F(Files, AMovieSaysWhichColoursItHas) {
  if (shell("command -v ffprobe").status != 0) GTEST_SKIP() << "there is no ffmpeg";
  ASSERT_TRUE(
      succeeds("render plummer --set generate.count=50 --size 65x65 --steps 1 --frames 2 --out a.mp4"));
  EXPECT_TRUE(mentions(shell("ffprobe -show_streams a.mp4").out, {"codec_name=h264", "color_space=bt709"}));
}

TEST_F(Files, AFinishedRunGivesTheFramesThatAreAskedFor) {
  ASSERT_TRUE(succeeds("run plummer --set generate.count=50 --set output.interval=0.25 --until 1 --out run"));
  EXPECT_TRUE(mentions(starling("render run --size 16x16 --frames 3 --out few").out, {"3 frames"}));
  EXPECT_TRUE(mentions(starling("render run --size 16x16 --frames 9 --out all").error, {"only 5 snapshots"}));
  EXPECT_TRUE(refuses("render run --out a.jpg", {"a.jpg", ".png"}));
}

TEST_F(Files, AComovingOneWithTheWrongMassIsShownAndConvertedButNotRun) {
  sim::Scene scene = sim::load_scene("uniform", {"generate.count=100", "box.size=50", "box.periodic=true"});
  scene.particles.time = 0.25;
  sim::write_snapshot(
      scratch / "box.hdf5", scene.particles,
      {.units = {}, .gravity = {}, .keys = {}, .box = scene.settings.box, .cosmology = {{3, 0.3, 0.7, 0.5}}});
  EXPECT_TRUE(succeeds("render box.hdf5 --size 200x100 --out box.png"));
  EXPECT_TRUE(refuses("render box.hdf5 --steps 1 --out later.png", {"cosmology.omega_m"}));
  for (const std::string name : {"copy.hdf5", "copy.dat"}) {
    ASSERT_TRUE(succeeds("convert box.hdf5 " + name));
    const sim::ParticleFile copy = sim::read_particle_file(scratch / name);
    EXPECT_EQ((std::array{copy.particles.time, copy.cosmology.redshift, copy.cosmology.h, copy.box_size.x}),
              (std::array{0.25, 3.0, 0.5, 50.0}));
    EXPECT_TRUE(refuses("run --out out --steps 1 " + name, {"mass", "cosmology.omega_m"}));
  }
  EXPECT_EQ(sim::read_particle_file(scratch / "copy.hdf5").units, sim::Units{});
  EXPECT_TRUE(succeeds("run copy.dat --out out --steps 1 --set cosmology.comoving=false"));
  EXPECT_TRUE(
      refuses("run out/snapshot_0001.hdf5 --dry-run --set cosmology.comoving=true", {"cosmology.omega_m"}));
}

TEST_F(Files, AreRightForTheCodesThatReadThem) {
  const std::string convert = "convert disc-galaxy --set generate.count=100 ";
  EXPECT_TRUE(mentions(starling(convert + "plain.tipsy").error, {"G = 1", "--unit-gravity"}));
  ASSERT_TRUE(succeeds(convert + "scaled.tipsy --unit-gravity"));
  const auto first_mass = [&](const char* name) {
    return sim::read_particle_file(scratch / name).particles.mass.at(0);
  };
  EXPECT_NEAR(first_mass("scaled.tipsy") / first_mass("plain.tipsy"), 43009.17, 0.02);

  ASSERT_TRUE(succeeds(convert + "double.dat --double"));
  EXPECT_EQ(content_of(scratch / "double.dat").at(4 + 196), 1);  // flag_doubleprecision
}

TEST_F(Files, APipeOrANameThatIsNoUtf8IsExplained) {
  scratch.write("caf\xe9.csv", "m,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n");
  EXPECT_TRUE(mentions(shell("cat caf*.csv | \"$starling\" info /dev/stdin").error, {"pipe", "save it"}));
  EXPECT_TRUE(mentions(starling("run caf*.csv --dry-run").error, {"UTF-8", "rename"}));
}

TEST_F(Files, AGpuThatCannotLoadTheKernelsIsPassedOver) {
  SKIP_WITHOUT_GPU();
  // Together these leave the driver neither the machine code nor the PTX.
  const std::string run =
      "CUDA_FORCE_PTX_JIT=1 CUDA_DISABLE_PTX_JIT=1 \"$starling\" run plummer --set generate.count=10 --steps "
      "1 --out out";
  EXPECT_TRUE(mentions(shell(run + " --device gpu").error, {"cannot use a GPU", "no machine code"}));
  const Outcome outcome = shell(run);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(mentions(outcome.error, {"device: CPU", "no machine code"}));
}

}  // namespace
}  // namespace starling::tests
