// Whatever befalls a run, nothing is lost and nothing half-written has a final name.
#include <fmt/format.h>

#include <csignal>
#include <random>

#include "sim/io/checkpoint/checkpoint.hpp"
#include "sim/io/particle_file.hpp"
#include "tests/cli/batch.hpp"

namespace starling::tests {
namespace {

class Faults : public Batch {
 protected:
  void expect_only_whole_files(const std::string& folder) const {
    for (const std::string& name : files_in(folder)) {
      if (name.starts_with("snapshot")) sim::read_particle_file(scratch / folder / name);
      if (name.starts_with("checkpoint")) sim::read_checkpoint(scratch / folder / name);
    }
  }

  /// It spends most of its time writing.
  const std::string run =
      "run plummer --device cpu --set generate.count=300 --set output.interval=0.25 --set "
      "checkpoint.interval=1e-9 ";
};

TEST_F(Faults, AHundredKillsChangeNothing) {
  std::mt19937 random(4);
  const std::string job = run + "--until 5 --resume --out ";
  ASSERT_TRUE(succeeds(job + "whole"));
  for (int kills = 0; kills < 100;) {
    // The moment counts from the job's first words, so that it falls in the work on a machine of any speed.
    const Outcome outcome =
        shell(fmt::format("rm -f pipe; mkfifo pipe; \"$starling\" {}cut 2>pipe & {{ read -r line; sleep {}; "
                          "kill -KILL $!; cat >&2; }} <pipe; wait $!",
                          job, 1e-5 * static_cast<double>(random() % 3000)));
    if (outcome.status == 0) {
      expect_same_run("cut", "whole");
      std::filesystem::remove_all(scratch / "cut");
      continue;
    }
    ASSERT_EQ(outcome.status, 128 + SIGKILL) << outcome.error;
    ++kills;
    if (std::filesystem::exists(scratch / "cut")) expect_only_whole_files("cut");
  }
  ASSERT_TRUE(succeeds(job + "cut"));
  expect_same_run("cut", "whole");
}

TEST_F(Faults, AFullDiskSparesTheLastCheckpoint) {
  ASSERT_TRUE(succeeds(run + "--until 2 --out whole"));
  ASSERT_TRUE(succeeds(run + "--until 1 --out full"));
  const std::string before = content_of(scratch / "full/checkpoint.ckpt");
  // The limit on a file's size, in blocks of 512 bytes, stands in for a full disk.
  for (const std::size_t blocks : {std::size_t{1}, std::size_t{20}, before.size() / 512 - 1}) {
    const Outcome outcome =
        shell(fmt::format("ulimit -f {}; \"$starling\" {} --until 2 --out full --resume", blocks, run));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_TRUE(mentions(outcome.error, {"full/", "File too large"}));
    EXPECT_TRUE(content_of(scratch / "full/checkpoint.ckpt") == before);
    expect_only_whole_files("full");
  }
  ASSERT_TRUE(succeeds(run + "--until 2 --out full --resume"));
  expect_same_run("full", "whole");
}

TEST_F(Faults, ADamagedCheckpointGivesWayToThePreviousOne) {
  ASSERT_TRUE(succeeds(run + "--until 2 --out whole"));
  ASSERT_TRUE(succeeds(run + "--until 1 --out out"));
  std::string bytes = content_of(scratch / "out/checkpoint.ckpt");
  bytes[bytes.size() / 2] ^= 1;
  scratch.write("out/checkpoint.ckpt", bytes);
  const Outcome outcome = starling(run + "--until 2 --out out --resume");
  EXPECT_TRUE(mentions(outcome.error, {"checkpoint.ckpt", "damaged", "previous"}));
  expect_same_run("out", "whole");

  scratch.write("out/checkpoint.ckpt", "");
  scratch.write("out/checkpoint.previous.ckpt", bytes.substr(0, 999));
  EXPECT_TRUE(refuses(run + "--until 3 --out out --resume", {"damaged", "last snapshot"}));
  expect_same_run("out", "whole");
}

TEST_F(Faults, ASecondRunInOneFolderIsRefusedWhateverItsFlags) {
  const Outcome outcome =
      shell(fmt::format("\"$starling\" {0} --until 1e5 --out out 2>/dev/null & "
                        "while kill -0 $! && [ ! -e out/checkpoint.ckpt ]; do sleep 0.01; done; "
                        "for flag in '' --resume --overwrite; do \"$starling\" {0} --until 1 --out out "
                        "$flag; echo $?; done; kill $!; wait $!",
                        run));
  EXPECT_TRUE(outcome.out.starts_with("1\n1\n1\nInterrupted")) << outcome.out;
  EXPECT_TRUE(mentions(outcome.error, {"another run is writing"}));
  expect_only_whole_files("out");
}

TEST_F(Faults, OfTwoRunsThatStartTogetherOneWins) {
  ASSERT_TRUE(succeeds(run + "--until 1 --out whole"));
  const Outcome outcome = shell(fmt::format(
      R"(for job in 1 2; do {{ "$starling" {} --until 1 --out out >/dev/null; echo $?; }} & done | sort)",
      run));
  EXPECT_EQ(outcome.out, "0\n1\n") << outcome.error;
  expect_same_run("out", "whole");
}

}  // namespace
}  // namespace starling::tests
