// Input that looks right but is not gets a refusal or a note, before any work is lost.
#include "tests/cli/program.hpp"

namespace starling::tests {
namespace {

class Slips : public Program {
 protected:
  [[nodiscard]] testing::AssertionResult notes(const std::string& arguments,
                                               const std::vector<std::string>& words) const {
    const Outcome outcome = starling(arguments);
    return outcome.status == 0 ? mentions(outcome.error, words)
                               : testing::AssertionFailure() << outcome.error;
  }

  const std::string cluster = "run plummer --set generate.count=100 --out run ";
  const std::string gas = "run evrard --set generate.count=100 --out run ";
};

TEST_F(Slips, ADryRunRefusesWhatARunWould) {
  EXPECT_TRUE(refuses(gas + "--dry-run --set gas.eos=isothermal", {"gas.sound_speed"}));
  EXPECT_TRUE(refuses(cluster + "--dry-run --set output.measure=spectrum", {"periodic cube"}));
}

TEST_F(Slips, AChangeThatCannotWorkIsRefusedAtTheStart) {
  const std::string change = cluster + "--set change.1.step=4 --set change.1.stars.efficiency=0.1 ";
  EXPECT_TRUE(refuses(change + "--steps 6", {"after step 4", "units"}));
  EXPECT_TRUE(succeeds(change + "--steps 3"));
}

TEST_F(Slips, ResumingRefusesAMeasurementBeforeItRuns) {
  ASSERT_TRUE(succeeds(cluster + "--steps 1"));
  EXPECT_TRUE(refuses(cluster + "--steps 3 --resume --set output.measure=spectrum", {"periodic cube"}));
  EXPECT_TRUE(succeeds(cluster + "--steps 3 --resume --set output.measure=haloes,profile"));
}

TEST_F(Slips, KeysThatDoNotActGetANote) {
  EXPECT_TRUE(
      notes(cluster + "--dry-run --set time.steps=3 --set time.end=5", {"time.steps outranks time.end"}));
  for (const std::string key : {"gas.cooling_beta", "gas.disc_alpha"})
    EXPECT_TRUE(
        notes(gas + "--dry-run --set gravity.method=none --set " + key + "=0.1", {key + " does nothing"}));
}

TEST_F(Slips, ASnapshotSaysWhatItKeepsAndWhatItGuesses) {
  ASSERT_TRUE(succeeds(gas + "--steps 0"));
  const std::string again = "run run/snapshot_0000.hdf5 --out again --dry-run --set ";
  EXPECT_TRUE(notes(again + "gas.kernel=wendland-c4", {"gas.neighbours stays", "200"}));
  EXPECT_TRUE(notes(again + "gas.scheme=matrix", {"gas.kernel stays", "gas.viscosity_floor stays"}));
  EXPECT_TRUE(notes(again + "input.temperature=1e4", {"kelvin", "made-up"}));
}

TEST_F(Slips, FieldsThatWouldGiveAWrongAnswerAreNamed) {
  EXPECT_TRUE(notes(gas + "--dry-run --set gas.disc_alpha=0.1 --set field.h.kind=logarithmic --set "
                          "field.h.speed=1 --set field.h.radius=1",
                    {"gas.disc_alpha", "logarithmic"}));
  const std::string orbit =
      cluster +
      "--dry-run --set field.h.kind=hernquist --set field.h.mass=1000 --set field.h.radius=5 --set "
      "field.h.position=100,0,0 --set place.orbit.pericentre=10 ";
  EXPECT_TRUE(refuses(orbit, {"external.centre"}));
  EXPECT_TRUE(succeeds(orbit + "--set external.centre=100,0,0"));
  EXPECT_TRUE(succeeds(orbit + "--set field.h.position=1,0,0 --set field.twin.kind=point --set "
                               "field.twin.mass=1000 --set field.twin.position=-1,0,0"));
}

TEST_F(Slips, KeysTakeTheUnitsThatTheirTableLists) {
  const auto particles = [&](const std::string& arguments) {
    EXPECT_TRUE(succeeds("convert " + arguments + " --set generate.count=1000 a.csv --overwrite"));
    return content_of(scratch / "a.csv");
  };
  EXPECT_EQ(particles("plummer --set 'place.rotation=0,0,30 degrees'"),
            particles("plummer --set place.rotation=0,0,30"));
  const std::string planet =
      "plummer --set generate.model=planet --set generate.settle=0 --set generate.mass=6e24 --set "
      "generate.surface_pressure=";
  EXPECT_EQ(particles(planet + "2e9Pa"), particles(planet + "2e9"));
  EXPECT_TRUE(mentions(starling(gas + "--dry-run --set gas.temperature_floor=100K").out,
                       {"temperature_floor = 100"}));
  EXPECT_TRUE(refuses("run cosmic-box --out run --set 'box.size=50 Mpc/h'", {"h is an hour"}));
  EXPECT_TRUE(refuses(cluster + "--movie frames --frame-interval '10 Myr'", {"plain number"}, 2));
}

TEST_F(Slips, APrintedSceneWithALongListOpens) {
  std::string times = "0.5";
  for (int i = 1; i < 300; ++i) times += "," + std::to_string(i) + ".5";
  scratch.write("long.toml", starling(cluster + "--dry-run --set output.times=" + times).out);
  EXPECT_TRUE(succeeds("run long.toml --dry-run --out run"));
}

TEST_F(Slips, FilesThatCouldBeMisreadAreRefusedWithTheCause) {
  scratch.write("stars.csv", "X,Y,Z,U,V,W,mass\n0,0,0,1,2,3,1\n1,0,0,1,2,3,1\n");
  EXPECT_TRUE(refuses("convert stars.csv a.hdf5", {"velocity", "input.columns"}));
  EXPECT_TRUE(succeeds("convert stars.csv a.hdf5 --set input.columns=x,y,z,vx,vy,vz,mass"));
  EXPECT_TRUE(refuses("measure haloes a.hdf5 --out a.csv", {"no volume"}));
  EXPECT_TRUE(refuses("measure haloes a.hdf5 --out fof_subhalo_tab_007.hdf5", {"pynbody"}));
  EXPECT_TRUE(
      refuses("run agora-disc --out run --set gas.background=absent.txt", {"absent.txt", "no such file"}));
}

TEST_F(Slips, ProseAboveASpectrumIsNoHeader) {
  const std::string rows = "1e-4 1e4\n1 1e2\n1e3 1e-2\n";
  scratch.write("plain.txt", rows);
  scratch.write("prose.txt", "# Power spectrum at z = 0, k in h/Mpc\n" + rows);
  for (const char* files : {"plain.txt plain.csv", "prose.txt prose.csv"})
    ASSERT_TRUE(succeeds(std::string("convert cosmic-box --set generate.count=512 --set generate.spectrum=") +
                         files));
  EXPECT_EQ(content_of(scratch / "prose.csv"), content_of(scratch / "plain.csv"));
}

TEST_F(Slips, APictureOfAnExpandingRunHasTheRedshiftThatItReached) {
  const std::string box = " cosmic-box --set generate.count=512 --until z=9 ";
  const std::string view = " --set picture.centre=50,50,50 --set picture.width=150 --size 320x200";
  ASSERT_TRUE(succeeds("run" + box + "--out run --set 'output.redshifts=[]'"));
  ASSERT_TRUE(succeeds("render run --out saved.png" + view));
  ASSERT_TRUE(succeeds("render" + box + "--out live.png" + view));
  EXPECT_TRUE(content_of(scratch / "live.png") == content_of(scratch / "saved.png"));
}

}  // namespace
}  // namespace starling::tests
