// The program under Open MPI's launcher.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <random>

#include "sim/io/particle_file.hpp"
#include "sim/io/run_folder.hpp"
#include "tests/cli/batch.hpp"
#include "tests/support/crews.hpp"
#include "tests/support/gpu.hpp"

namespace starling::tests {
namespace {

class Launched : public Batch {
 protected:
  void SetUp() override {
    if (shell("'" STARLING_MPIRUN "' --version | grep -q 'Open'").status != 0) GTEST_SKIP() << "no Open MPI";
  }

  /// Open MPI 5 refuses this, and needs no network to launch on one machine.
  static std::string on_loopback() {
    return " $('" STARLING_MPIRUN "' --version | grep -q ') [1-4]\\.' && echo --mca oob_tcp_if_include lo)";
  }

  /// It keeps to this machine, and leaves two cores to any number of ranks.
  static std::string mpirun(const std::string& transport = "--mca btl self,vader" + on_loopback()) {
    return "timeout 100 '" STARLING_MPIRUN
           "' --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 "
           "--mca mpi_yield_when_idle 1 --mca btl_vader_single_copy_mechanism none " +
           transport;
  }

  [[nodiscard]] Outcome on_ranks(int ranks, const std::string& arguments,
                                 const std::string& environment = "") const {
    return shell(fmt::format("{} {} -np {} \"$starling\" {}", environment, mpirun(), ranks, arguments));
  }

  void expect_same_file(const std::string& name) const {
    ASSERT_TRUE(exists(scratch / "one" / name));
    EXPECT_TRUE(content_of(scratch / "many" / name) == content_of(scratch / "one" / name)) << name;
  }

  /// Of a set in the one folder, and a single file in the other.
  void expect_same_snapshot(const std::string& number) const {
    const sim::ParticleFile one = sim::read_particle_file(scratch / ("one/snapshot_" + number + ".hdf5"));
    const sim::ParticleFile many = sim::read_particle_file(scratch / ("many/snapshot_" + number + ".0.hdf5"));
    expect_slice_of(one.particles, many.particles);
    EXPECT_EQ(many.keys, one.keys);
    EXPECT_EQ(many.notes, one.notes);
  }

  [[nodiscard]] nlohmann::json summary() const {
    return nlohmann::json::parse(content_of(scratch / "many/summary.json"));
  }

  const std::string collapse = "run evrard --set generate.count=1500 --set output.interval=0.1 --device cpu ";
};

TEST_F(Launched, RanksWriteTheSnapshotsOfOneAlsoWhenResumedOnAnotherCount) {
  ASSERT_TRUE(succeeds(collapse + "--until 0.3 --out one"));
  const Outcome first = on_ranks(3, collapse + "--until 0.1 --out many", "STARLING_MPI_PIECE_BYTES=1000");
  ASSERT_EQ(first.status, 0) << first.error;
  EXPECT_TRUE(mentions(first.error, {"3 ranks"}));
  EXPECT_EQ(std::ranges::count(first.out, '\n'), 1) << first.out;
  EXPECT_EQ(summary()["ranks"], 3);
  EXPECT_GT(summary()["imbalance"], 0);
  EXPECT_GT(summary()["waiting_seconds"], 0);
  ASSERT_EQ(on_ranks(2, collapse + "--until 0.2 --out many --resume").status, 0);
  ASSERT_TRUE(succeeds(collapse + "--until 0.3 --out many --resume"));
  for (const char* const number : {"0000", "0001", "0002"}) expect_same_snapshot(number);
  for (const char* const name : {"snapshot_0003.hdf5", "diagnostics.csv"}) expect_same_file(name);
  EXPECT_EQ(summary()["snapshots"], 4);

  // Only the parts of the previous checkpoint remain, and the sets can be filmed and replaced.
  EXPECT_EQ(std::ranges::count_if(files_in("many"),
                                  [](const std::string& name) { return name.ends_with(".ckpt"); }),
            2 + 2);
  ASSERT_TRUE(succeeds("render many --size 32x32 --device cpu --out frames"));
  EXPECT_EQ(files_in("frames").size(), 4);
  ASSERT_TRUE(succeeds(collapse + "--until 0.3 --out many --overwrite"));
  EXPECT_EQ(files_in("many"), files_in("one"));
}

TEST_F(Launched, ADamagedOrMissingPartLeavesThePreviousCheckpoint) {
  ASSERT_TRUE(succeeds(collapse + "--until 0.3 --out one"));
  for (const char* const damage : {"rm", "truncate -s 2000", "cp many/checkpoint.1.2.ckpt"}) {
    ASSERT_EQ(on_ranks(3, collapse + "--until 0.1 --out many --overwrite").status, 0);
    ASSERT_EQ(on_ranks(3, collapse + "--until 0.2 --out many --resume").status, 0);
    ASSERT_EQ(shell(std::string(damage) + " many/checkpoint.2.2.ckpt").status, 0);
    const Outcome outcome = on_ranks(2, collapse + "--until 0.3 --out many --resume");
    EXPECT_TRUE(
        mentions(outcome.error, {"checkpoint.2.2.ckpt", "using the previous", "resuming at t = 0.1 "}));
    expect_same_snapshot("0002");
    expect_same_snapshot("0003");
  }
}

TEST_F(Launched, OneRanksFullDiskIsToldOnceAndLeavesNoHalfSnapshot) {
  const Outcome outcome = shell(fmt::format(
      R"({} -np 3 sh -c '[ $OMPI_COMM_WORLD_RANK = 2 ] && ulimit -f 16; exec "$@"' - "$starling" {} --until 0.3 --out many)",
      mpirun("--mca btl self,tcp --mca btl_tcp_if_include lo" + on_loopback()), collapse));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(mentions(outcome.error, {"starling: ", "snapshot_0000.2.hdf5"}));
  EXPECT_EQ(outcome.error.find("starling: "), outcome.error.rfind("starling: "));
  EXPECT_FALSE(exists(scratch / "many/snapshot_0000.0.hdf5"));
  EXPECT_EQ(summary()["failure"]["kind"], "output");
  EXPECT_EQ(on_ranks(3, collapse + "--until 0.1 --out many --resume").status, 0);
}

TEST_F(Launched, SoDoRanksThatShareAGpu) {
  SKIP_WITHOUT_GPU();
  const std::string run = "run evrard --set generate.count=50000 --device gpu --steps 3 ";
  ASSERT_TRUE(succeeds(run + "--out one"));
  const Outcome outcome = on_ranks(3, run + "--out many");
  ASSERT_EQ(outcome.status, 0) << outcome.error;
  expect_same_snapshot("0001");
}

TEST_F(Launched, FramesAndMeasurementsAreThoseOfOneRank) {
  const std::string run =
      "run cosmic-box --set generate.count=1728 --set box.size=12 --set generate.redshift=4 --device cpu "
      "--steps 3 "
      "--set output.measure=spectrum,haloes --size 64x64 ";
  ASSERT_TRUE(succeeds(run + "--out one --movie one/frames"));
  const Outcome outcome = on_ranks(2, run + "--out many --movie many/frames");
  ASSERT_EQ(outcome.status, 0) << outcome.error;
  for (const char* const name : {"spectrum_0001.csv", "haloes_0001.csv"}) expect_same_file(name);
  ASSERT_FALSE(files_in("one/frames").empty());
  for (const std::string& frame : files_in("one/frames")) expect_same_file("frames/" + frame);
}

TEST_F(Launched, BadInputIsToldOnce) {
  for (const char* const fault : {"--set gravity.sofetning=1", "--sofetning"}) {
    const Outcome outcome = on_ranks(3, collapse + "--steps 1 --out many " + fault);
    EXPECT_TRUE(outcome.status == 1 || outcome.status == 2);
    const std::size_t told = outcome.error.find("starling: ");
    EXPECT_TRUE(told != std::string::npos && told == outcome.error.rfind("starling: ")) << outcome.error;
  }
}

TEST_F(Launched, ThirtyKillsOfRandomRanksEndEachJobAndLoseNothing) {
  const std::string run =
      collapse + "--set time.max_step=0.002 --set output.interval=0.01 --set checkpoint.interval=0.001 ";
  std::mt19937 random(7);
  for (int kill = 0; kill < 30; ++kill) {
    const unsigned ranks = 2 + random() % 3;
    // Some time after the job's first snapshot, while checkpoints are written without a break.
    const Outcome outcome = shell(fmt::format(
        R"(rm -f pid*; next=many/snapshot_$(printf %04d $(ls many/snapshot_*.0.hdf5 | wc -l)).0.hdf5; )"
        R"({} --mca odls_base_sigkill_timeout 0 -np {} sh -c 'echo $$ >pid$OMPI_COMM_WORLD_RANK; exec "$@"' - "$starling" {} --until 100 --out many --resume & )"
        R"(while [ ! -e $next ] && kill -0 $!; do sleep 0.02; done; sleep 0.0{}; kill -9 $(cat pid{}); wait $!)",
        mpirun(), ranks, run, random() % 10, random() % ranks));
    ASSERT_EQ(outcome.status, 128 + 9) << outcome.error;
    EXPECT_EQ(outcome.error.find("using the previous"), std::string::npos) << outcome.error;
    // The launcher may return while a rank that is waiting for the disk still holds the folder.
    ASSERT_EQ(shell("flock --wait 100 many/.starling-run true").status, 0);
  }
  const std::size_t last = sim::snapshots_in(scratch / "many").size();
  // The very time that the killed run was heading for: 35 * 0.01 is not 0.35, and would change its last
  // steps.
  const std::string end = fmt::format("--until {}e-2 ", last);
  EXPECT_TRUE(mentions(on_ranks(4, run + end + "--out many --resume").error, {"resuming"}));
  ASSERT_TRUE(succeeds(run + end + "--set checkpoint.interval=600 --out one"));
  for (std::size_t number = 0; number <= last; ++number) expect_same_snapshot(fmt::format("{:04}", number));
}

TEST_F(Launched, ARunThatBreaksDownSavesItsLastGoodState) {
  scratch.write("fall.csv", "x,y,z,vx,vy,vz,mass\n-1,0,0,0,0,0,1\n1,0,0,0,0,0,1\n");
  const std::string run = "run fall.csv --set units.G=1 --set gravity.method=tree --until 10 --device cpu ";
  const Outcome one = shell("\"$starling\" " + run + "--out one");
  const Outcome many = on_ranks(3, run + "--out many");
  EXPECT_EQ(many.status, 1);
  EXPECT_TRUE(mentions(many.error, {one.error.substr(one.error.find("starling: "), 80)}));
  EXPECT_EQ(summary()["failure"]["kind"], "numerical");
  expect_same_snapshot("0001");
}

TEST_F(Launched, ASignalToAllRanksLeavesACheckpoint) {
  const Outcome outcome = shell(fmt::format(
      R"({} -np 2 sh -c 'echo $$ >>pids; exec "$@"' - "$starling" {} --until 100 --out many & )"
      R"(while [ ! -e many/snapshot_0001.0.hdf5 ] && kill -0 $!; do sleep 0.02; done; kill -USR1 $(cat pids); wait $!)",
      mpirun(), collapse));
  EXPECT_TRUE(mentions(outcome.out, {"Interrupted", "--resume"})) << outcome.error;
  EXPECT_EQ(summary()["status"], "signal");
}

TEST_F(Launched, CopiesWithTheirOwnArgumentsRunAlone) {
  // By a script, since the mpirun of Debian 13 crashes when it is given two commands.
  scratch.write("own.sh", R"([ "$OMPI_COMM_WORLD_RANK" = 0 ] && out=one || out=many; exec "$@" --out $out)");
  const Outcome outcome =
      shell(fmt::format(R"({} -np 2 sh own.sh "$starling" {} --steps 1)", mpirun(), collapse));
  ASSERT_EQ(outcome.status, 0) << outcome.error;
  EXPECT_EQ(summary()["ranks"], 1);
  expect_same_file("snapshot_0001.hdf5");
}

// Each namespace has its own addresses and name, so the ranks can only reach each other by TCP over the pair.
TEST_F(Launched, RanksOnTwoHostsGiveTheSameBits) {
  if (shell("unshare --net --uts ip link add name here type veth peer name there").status != 0)
    GTEST_SKIP() << "no network namespaces";
  ASSERT_TRUE(succeeds(collapse + "--steps 3 --out one"));
  scratch.write("enter", "#!/bin/sh\nshift\nexec nsenter --net --uts --target \"$far\" sh -c \"$*\"\n");
  scratch.write("hosts.sh", fmt::format(R"(set -e
    unshare --net --uts sh -c 'hostname far; touch ready; exec sleep 100' & export far=$!
    trap 'kill $far' EXIT
    while [ ! -e ready ]; do sleep 0.02; done
    hostname near
    ip link add name here type veth peer name there netns $far
    ip address add 192.0.2.1/24 dev here; ip link set here up; ip link set lo up
    nsenter --net --target $far sh -c 'ip address add 192.0.2.2/24 dev there; ip link set there up; ip link set lo up'
    chmod +x enter
    {} --mca plm_rsh_agent "$PWD/enter" --host localhost,192.0.2.2 -x OMP_NUM_THREADS -np 2 "$1" {} --steps 3 --out many)",
                                        mpirun("--mca btl self,tcp"), collapse));
  const Outcome outcome = shell("unshare --net --uts sh hosts.sh \"$starling\"");
  ASSERT_EQ(outcome.status, 0) << outcome.error;
  EXPECT_EQ(summary()["ranks"], 2);
  expect_same_snapshot("0001");
}

TEST_F(Launched, ThreadsServeAsRanksWithNoLauncher) {
  const std::string run = "run evrard --set generate.count=1500 --steps 3 ";
  ASSERT_TRUE(succeeds(run + "--out one"));
  const Outcome outcome = shell("STARLING_OVERSUBSCRIBE=1 \"$starling\" " + run + "--gpus 3 --out many");
  ASSERT_EQ(outcome.status, 0) << outcome.error;
  EXPECT_EQ(std::ranges::count(outcome.out, '\n'), 1) << outcome.out;
  EXPECT_EQ(summary()["ranks"], 3);
  expect_same_snapshot("0001");
}

using Unlaunched = Program;

TEST_F(Unlaunched, SlurmsCopiesWithoutMpiSaySoAndTooManyGpusAreRefused) {
  const std::string run = "run plummer --set generate.count=100 --steps 1 --out a --overwrite ";
  const Outcome outcome = shell("SLURM_STEP_NUM_TASKS=4 \"$starling\" " + run);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(mentions(outcome.error, {"4 copies", "each runs alone"}));
  EXPECT_TRUE(refuses(run + "--gpus 64", {"GPU"}));
  EXPECT_TRUE(refuses(run + "--gpus 2 --device cpu", {"--gpus", "--device"}));
}

}  // namespace
}  // namespace starling::tests
