#include <fmt/format.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <sstream>

#include "sim/io/totals.hpp"
#include "tests/cli/batch.hpp"
#include "tests/io/sample_files.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/material_tables.hpp"

namespace starling::tests {
namespace {

namespace fs = std::filesystem;

// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
const std::string cluster = "run plummer --set generate.count=300 ";

struct Row {
  double step, time, kinetic, potential, thermal, total;
};

class RunCommand : public Program {
 protected:
  [[nodiscard]] std::vector<Row> diagnostics(const std::string& folder) const {
    std::string text = content_of(scratch / folder / "diagnostics.csv");
    EXPECT_TRUE(text.starts_with("step,time,kinetic,potential,thermal,total,px,py,pz,lx,ly,lz\n"));
    std::ranges::replace(text, ',', ' ');
    std::istringstream lines(text.substr(text.find('\n')));
    std::vector<Row> rows;
    std::string momenta;
    for (Row row{};
         lines >> row.step >> row.time >> row.kinetic >> row.potential >> row.thermal >> row.total;) {
      EXPECT_EQ(row.step, rows.size());
      std::getline(lines, momenta);
      rows.push_back(row);
    }
    return rows;
  }

  [[nodiscard]] fs::path snapshot(const std::string& folder, std::size_t number) const {
    return scratch / folder / fmt::format("snapshot_{:04}.hdf5", number);
  }

  [[nodiscard]] std::vector<double> snapshot_times(const std::string& folder) const {
    std::vector<double> times;
    while (fs::exists(snapshot(folder, times.size()))) {
      times.push_back(sim::read_particle_file(snapshot(folder, times.size())).particles.time);
    }
    return times;
  }
};

TEST_F(RunCommand, WritesSnapshotsAtExactTimesThatAgreeWithTheDiagnostics) {
  const Outcome outcome =
      starling("run evrard --set generate.count=500 --set output.interval=0.1 --until 0.35 --out a/b");
  ASSERT_EQ(outcome.status, 0) << outcome.error;
  EXPECT_TRUE(mentions(outcome.out, {"t = 0.35", "energy drift", "5 snapshots"}));
  EXPECT_EQ(snapshot_times("a/b"), (std::vector{0.0, 0.1, 0.2, 0.3, 0.35}));

  const std::vector<Row> rows = diagnostics("a/b");
  const sim::FileTotals last = sim::totals_of(sim::read_particle_file(snapshot("a/b", 4)));
  EXPECT_EQ(rows.back().time, 0.35);
  EXPECT_NEAR(rows.back().kinetic / last.kinetic.value(), 1, 1e-6);
  EXPECT_NEAR(rows.back().thermal / last.thermal.value(), 1, 1e-6);
  EXPECT_NEAR(rows.back().total / rows.front().total, 1, 5e-3);
}

TEST_F(RunCommand, StopsAfterItsStepsOrAtTheScenesEndWithNoStateDoubled) {
  ASSERT_TRUE(succeeds(cluster + "--steps 3 --set output.interval=0 --out steps"));
  ASSERT_EQ(diagnostics("steps").size(), 4U);
  EXPECT_EQ(snapshot_times("steps"), (std::vector{0.0, diagnostics("steps").back().time}));

  ASSERT_TRUE(succeeds(cluster + "--steps 0 --out none"));
  EXPECT_EQ(snapshot_times("none"), std::vector{0.0});

  ASSERT_TRUE(succeeds(cluster + "--set time.end=0.9 --set output.interval=0.3 --out end"));
  EXPECT_EQ(snapshot_times("end"), (std::vector{0.0, 0.3, 0.6, 0.9}));
}

TEST_F(RunCommand, WithNoUnitOfTimeStopsWithAnError) {
  const Outcome outcome = shell(
      "timeout 5 \"$starling\" run king --set generate.count=20 --set generate.radius=1e-300 --out out "
      "--device cpu");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(mentions(outcome.error, {"starling: "}));
  EXPECT_FALSE(std::filesystem::exists(scratch / "out/snapshot_0000.hdf5"));
}

TEST_F(RunCommand, NeedsAnEndThatIsNotInThePastNorAMillionSnapshotsAway) {
  scratch.write("ics.dat", gadget_binary(sample_particles()));
  EXPECT_TRUE(refuses("run ics.dat --out out", {"--until", "--steps"}));
  EXPECT_TRUE(refuses("run ics.dat --out out --until 1", {"--until", "2.5"}));
  EXPECT_TRUE(refuses("run ics.dat --out out --set time.end=2.5", {"time.end", "--until"}));
  EXPECT_TRUE(refuses("run ics.dat --out out --until 3 --set output.interval=1e-9", {"output.interval"}));
  EXPECT_FALSE(fs::exists(scratch / "out"));
}

TEST_F(RunCommand, GoesOnFromASnapshotWithTheSamePhysics) {
  ASSERT_TRUE(succeeds(cluster + "--set units.G=2 --set gravity.softening=0.3 --set time.end=2 --out whole"));
  ASSERT_TRUE(succeeds("run whole/snapshot_0001.hdf5 --out rest"));
  EXPECT_EQ(snapshot_times("rest"), (std::vector{1.0, 2.0}));
  EXPECT_NEAR(diagnostics("rest").back().potential / diagnostics("whole").back().potential, 1, 1e-3);
}

TEST_F(RunCommand, ReplacesAnEarlierRunOnlyWhenToldAndNeverItsInput) {
  ASSERT_TRUE(succeeds(cluster + "--until 2 --out out"));
  scratch.write("out/snapshot_notes.hdf5", "mine");
  EXPECT_TRUE(refuses(cluster + "--until 1 --out out", {"out", "--overwrite"}));
  EXPECT_TRUE(refuses("run out/snapshot_0001.hdf5 --out out --overwrite", {"snapshot_0001.hdf5", "input"}));
  EXPECT_EQ(snapshot_times("out").size(), 3U);

  ASSERT_TRUE(succeeds(cluster + "--until 1 --out out --overwrite"));
  EXPECT_EQ(snapshot_times("out").size(), 2U);
  EXPECT_EQ(diagnostics("out").back().time, 1);
  EXPECT_EQ(content_of(scratch / "out/snapshot_notes.hdf5"), "mine");
}

TEST_F(RunCommand, AFailedWriteIsReportedAndLeavesNoHalfSnapshot) {
  // The limit, in blocks of 512 bytes, stands in for a full disk.
  const Outcome early = shell("ulimit -f 20; \"$starling\" " + cluster + "--steps 1 --out early");
  EXPECT_EQ(early.status, 1);
  EXPECT_TRUE(mentions(early.error, {"snapshot_0000.hdf5", "File too large"}));
  for (const fs::directory_entry& file : fs::directory_iterator(scratch / "early")) {
    EXPECT_FALSE(mentions(file.path().filename(), {"snapshot"}));
  }

  const Outcome late =
      shell("ulimit -f 100; \"$starling\" " + cluster + "--steps 9999 --set output.interval=0 --out late");
  EXPECT_EQ(late.status, 1);
  EXPECT_TRUE(mentions(late.error, {"diagnostics.csv", "File too large"}));

  scratch.write("file", "");
  EXPECT_TRUE(refuses(cluster + "--out file", {"file", "Not a directory"}));
}

TEST_F(RunCommand, ASignalStopsItWithTheLastStateWritten) {
  for (const auto& [name, number] : {std::pair{"INT", SIGINT}, std::pair{"TERM", SIGTERM}}) {
    const Outcome outcome =
        shell(fmt::format("\"$starling\" {0} --until 1e9 --set output.interval=0 --out {1} & "
                          "while kill -0 $! && ! grep -qs '^2,' {1}/diagnostics.csv; do sleep 0.02; done; "
                          "kill -{1} $!; wait $!",
                          cluster, name));
    EXPECT_EQ(outcome.status, 128 + number) << outcome.error;
    EXPECT_EQ(snapshot_times(name), (std::vector{0.0, diagnostics(name).back().time}));
  }
}

TEST_F(RunCommand, SumsItselfUpAndWarnsOnceOfADriftingEnergy) {
  const Outcome outcome = starling(cluster + "--until 2 --set output.energy_tolerance=1e-9 --out out");
  const std::size_t warning = outcome.error.find("warning: ");
  ASSERT_NE(warning, std::string::npos) << outcome.error;
  EXPECT_EQ(outcome.error.rfind("warning: "), warning);
  EXPECT_FALSE(mentions(starling(cluster + "--until 2 --out quiet").error, {"warning"}));

  const std::vector<Row> rows = diagnostics("out");
  const auto summary = nlohmann::json::parse(content_of(scratch / "out/summary.json"));
  EXPECT_EQ(summary["status"], "finished");
  EXPECT_EQ(summary["steps"], rows.size() - 1);
  EXPECT_NEAR(summary["energy_error"]["final"], 1 - rows.back().total / rows.front().total, 1e-12);
  EXPECT_GT(summary["stage_seconds"]["near_field"], 0);
  const std::string plot = content_of(scratch / "out/conservation.svg");
  EXPECT_TRUE(mentions(plot, {"<svg", "angular momentum"}));

  ASSERT_TRUE(succeeds(cluster + "--steps 0 --out still"));
  EXPECT_FALSE(mentions(plot + content_of(scratch / "still/conservation.svg"), {"nan"}));
}

TEST_F(RunCommand, OnTheGpuEndsWhereTheCpuDoes) {
  SKIP_WITHOUT_GPU();
  for (const std::string device : {"cpu", "gpu"}) {
    ASSERT_TRUE(succeeds(
        fmt::format("run evrard --set generate.count=2000 --until 0.4 --device {0} --out {0}", device)));
  }
  EXPECT_EQ(snapshot_times("gpu"), (std::vector{0.0, 0.2, 0.4}));
  EXPECT_NEAR(diagnostics("gpu").back().kinetic / diagnostics("cpu").back().kinetic, 1, 2e-3);
}

using Impacts = Batch;

TEST_F(Impacts, ConvertingAsksForADeviceOnlyToSettleABody) {
  const std::string convert =
      "CUDA_VISIBLE_DEVICES= \"$starling\" convert --device gpu --set generate.count=100 ";
  EXPECT_EQ(shell(convert + "plummer stars.hdf5").status, 0);
  EXPECT_EQ(shell(convert + "tidal-disruption star.hdf5").status, 1);
}

TEST_F(Impacts, AResumedOneReadsItsTableAgainAndMeasuresItsRemnants) {
  scratch.write("tables/air.txt", table_of_ideal_gas());
  const std::string run =
      "run moon-impact --device cpu --set generate.count=1200 --set component.target.settle=0.5 --set "
      "component.impactor.settle=0.5 "
      "--set component.target.materials=iron,granite,air --set component.target.fractions=30,66,4 --set "
      "component.target.surface_pressure=1e9 "
      "--set material.air.id=900 --set material.air.file=tables/air.txt --set output.measure=remnants --set "
      "output.interval=600 ";
  ASSERT_TRUE(succeeds(run + "--until 1200 --out whole"));
  ASSERT_TRUE(succeeds(run + "--until 600 --out cut"));
  std::filesystem::rename(scratch / "tables", scratch / "gone");
  EXPECT_TRUE(mentions(starling(run + "--until 1200 --out cut --resume").error, {"air.txt"}));
  std::filesystem::rename(scratch / "gone", scratch / "tables");
  ASSERT_TRUE(succeeds(run + "--until 1200 --out cut --resume"));
  expect_same_run("cut", "whole");

  // A snapshot holds no table, which only a run needs.
  EXPECT_TRUE(refuses("run whole/snapshot_0002.hdf5 --steps 1 --out on", {"material.air.file"}));
  ASSERT_TRUE(succeeds("render whole/snapshot_0002.hdf5 --size 32x32 --device cpu --out still.png"));
  ASSERT_TRUE(succeeds("measure remnants whole/snapshot_0002.hdf5 --device cpu --out found.csv"));
  EXPECT_TRUE(mentions(content_of(scratch / "found.csv"), {"material_900", "disc_component_1"}));
  EXPECT_EQ(content_of(scratch / "found.csv"), content_of(scratch / "whole/remnants_0002.csv"));
}

TEST_F(Impacts, AResumedOneRefusesAnotherTableUnderTheSameName) {
  const std::string name = "tables/ANEOS_forsterite_S19.txt";
  const std::string table = table_of_ideal_gas();
  scratch.write(name, table);
  const std::string run =
      "run moon-impact --device cpu --set generate.count=1200 --set component.target.settle=0 --set "
      "component.impactor.settle=0 --set component.target.materials=iron,granite,forsterite --set "
      "component.target.fractions=30,66,4 --set component.target.surface_pressure=1e9 --set "
      "gas.tables=tables --out out --resume --steps ";
  ASSERT_TRUE(succeeds(run + "1"));
  scratch.write(name, std::string(table).replace(table.find("10 300"), 2, "20"));
  EXPECT_TRUE(refuses(run + "2", {"other tables", "gas.tables"}));
  scratch.write(name, table);
  EXPECT_TRUE(succeeds(run + "2"));
}

}  // namespace
}  // namespace starling::tests
