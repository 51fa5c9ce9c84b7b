#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <nlohmann/json.hpp>

#include "sim/io/totals.hpp"
#include "tests/cli/batch.hpp"
#include "tests/io/sample_files.hpp"
#include "tests/support/gpu.hpp"

namespace starling::tests {
namespace {

class ResumedRun : public Batch {
 protected:
  /// Each job takes one step and runs out of time.
  void expect_seamless(const std::string& run) const {
    ASSERT_TRUE(succeeds(run + " --out whole --overwrite"));
    std::filesystem::remove_all(scratch / "parts");
    int jobs = 1;
    Outcome outcome;
    while ((outcome = starling(run + " --out parts --resume --max-wall-time 1e-9")).status == 75) ++jobs;
    EXPECT_EQ(outcome.status, 0) << outcome.error;
    EXPECT_GT(jobs, 2);
    expect_same_run("parts", "whole");
  }

  [[nodiscard]] sim::Particles particles_in(const std::string& file) const {
    return sim::read_particle_file(scratch / file).particles;
  }

  const std::string collapse = "run evrard --set generate.count=300 --set output.interval=0.05 ";
};

TEST_F(ResumedRun, EndsWithTheBytesOfAnUnbrokenOne) {
  expect_seamless(collapse + "--until 0.2");
  expect_seamless("run sedov --set generate.count=512 --steps 4");
  expect_seamless("run planet-disc --set generate.count=500 --steps 4");
}

TEST_F(ResumedRun, SoDoesOneWithChanges) {
  scratch.write("changing.toml", R"(
    generate = {model = "plummer", count = 200}
    change.1 = {step = 2, gravity.softening = 0.3}
    change.2 = {step = 4, add = "evrard", generate.count = 100})");
  expect_seamless("run changing.toml --steps 7");
}

TEST_F(ResumedRun, SoDoesOneFromThePastInMovingFields) {
  scratch.write("past.toml", R"(
    generate = {model = "plummer", count = 100, mass = "2e4 Msun", radius = "15 pc"}
    place = {position = [7, 0, 15], velocity = [-50, -160, 0], look_back = "1 Gyr"}
    external = {preset = "mw-lmc", friction = 3}
    field.halo = {axes = [1, 0.9, 0.8], pattern_speed = 2})");
  expect_seamless("run past.toml --steps 5");
}

TEST_F(ResumedRun, SoDoesOneOnTheGpuWhichCanAlsoGoOnWithTheCpu) {
  SKIP_WITHOUT_GPU();
  expect_seamless("run evrard --set generate.count=20000 --device gpu --steps 9");
  expect_seamless("run hernquist --set generate.count=20000 --set time.levels=5 --device gpu --steps 9");
  ASSERT_TRUE(succeeds(collapse + "--until 0.1 --device gpu --out mixed"));
  ASSERT_TRUE(succeeds(collapse + "--until 0.2 --device cpu --out mixed --resume"));
  ASSERT_TRUE(succeeds(collapse + "--until 0.3 --device gpu --out mixed --resume"));
  ASSERT_TRUE(succeeds(collapse + "--until 0.3 --device cpu --out cpu"));
  const auto kinetic = [&](const std::string& folder) {
    return sim::totals_of(sim::read_particle_file(scratch / folder / "snapshot_0006.hdf5"))
        .kinetic.value_or(0);
  };
  EXPECT_NEAR(kinetic("mixed") / kinetic("cpu"), 1, 2e-3);
}

TEST_F(ResumedRun, TenOutputsAndTenMoreAreTwentyAndAFinishedOneIsLeftAlone) {
  ASSERT_TRUE(succeeds(collapse + "--until 1 --out whole"));
  ASSERT_TRUE(succeeds(collapse + "--until 0.5 --out parts"));
  ASSERT_TRUE(succeeds(collapse + "--until 1 --out parts --resume"));
  expect_same_run("parts", "whole");
  ASSERT_TRUE(succeeds(collapse + "--until 1 --out parts --resume"));
  expect_same_run("parts", "whole");
}

TEST_F(ResumedRun, AfterASignalItDropsThePartingSnapshot) {
  const std::string run = "run plummer --set generate.count=300 --set output.interval=50 ";
  const Outcome outcome = shell("\"$starling\" " + run +
                                "--until 1e7 --out parts & while kill -0 $! && ! grep -qs '^2,' "
                                "parts/diagnostics.csv; do sleep 0.01; done; kill $!; wait $!");
  ASSERT_EQ(outcome.status, 128 + SIGTERM) << outcome.error;
  const auto summary = nlohmann::json::parse(content_of(scratch / "parts/summary.json"));
  EXPECT_EQ(summary["status"], "signal");

  const std::string rest = fmt::format("--steps {} ", summary["steps"].get<int>() + 5);
  ASSERT_TRUE(succeeds(run + rest + "--out parts --resume"));
  ASSERT_TRUE(succeeds(run + rest + "--out whole"));
  expect_same_run("parts", "whole");
}

TEST_F(ResumedRun, NeedsNoInputFileButRefusesOtherPhysics) {
  scratch.write("ics.dat", gadget_binary(sample_particles()));
  ASSERT_TRUE(succeeds("run ics.dat --steps 2 --out out"));
  std::filesystem::remove(scratch / "ics.dat");
  EXPECT_TRUE(
      refuses("run ics.dat --steps 4 --out out --resume --set gas.gamma=2", {"another run", "gas.gamma"}));
  EXPECT_TRUE(refuses("run plummer --steps 4 --out out --resume", {"another run", "ics.dat"}));
  EXPECT_TRUE(refuses("run out/checkpoint.ckpt --out other", {"checkpoint", "--resume"}));
  EXPECT_TRUE(succeeds("run ics.dat --steps 4 --out out --resume --set output.interval=1"));
  EXPECT_EQ(particles_in("out/snapshot_0002.hdf5").id, sample_particles().id);
}

class StoredCheckpoint : public ResumedRun, public testing::WithParamInterface<const char*> {
 protected:
  void expect_to_go_on_as_it_did(const std::string& options) const {
    const std::filesystem::path kept = STARLING_SOURCE_DIR "/tests/cli/data";
    std::filesystem::copy(kept / ("checkpoint_" + std::string(GetParam())), scratch / "old");
    const sim::Particles expected = particles_in("old/later.hdf5");
    // Outputs so close together set every step, whatever a release's own rules for steps are.
    const Outcome outcome =
        shell(fmt::format("STARLING_OVERSUBSCRIBE=1 \"$starling\" run old/scene.toml --out old --resume "
                          "--until {} --set output.interval=0.001 {}",
                          expected.time, options));
    ASSERT_EQ(outcome.status, 0) << outcome.error;
    EXPECT_TRUE(mentions(outcome.error, {"after step 2"}));
    const std::set<std::string> names = files_in("old");
    const sim::Particles found = particles_in("old/" + *std::prev(names.upper_bound("snapshot_9")));
    ASSERT_EQ(found.id, expected.id);
    ASSERT_EQ(found.type, expected.type);
    EXPECT_EQ(found.step, expected.step);
    for (std::size_t i = 0; i < found.size(); ++i) {
      ASSERT_NEAR(found.mass[i] / expected.mass[i], 1, 1e-6);
      ASSERT_LE(length(found.position[i] - expected.position[i]), 1e-3);
      ASSERT_LE(length(found.velocity[i] - expected.velocity[i]), 1e-3);
    }
    for (std::size_t i = 0; i < expected.internal_energy.size(); ++i)
      ASSERT_NEAR(found.internal_energy.at(i), expected.internal_energy[i], 1e-4);
  }
};
INSTANTIATE_TEST_SUITE_P(, StoredCheckpoint,
                         testing::Values("format_1/field", "format_1/sinks", "format_1/box",
                                         "format_1/changes", "format_1/file", "format_2/sinks",
                                         "format_2/changes", "format_3/parts"),
                         [](const auto& folder) {
                           std::string name = folder.param;
                           std::ranges::replace(name, '/', '_');
                           return name;
                         });

TEST_P(StoredCheckpoint, GoesOnAsItDid) { expect_to_go_on_as_it_did("--device cpu"); }

TEST_P(StoredCheckpoint, GoesOnAsItDidOnSeveralRanks) { expect_to_go_on_as_it_did("--gpus 2"); }

TEST_P(StoredCheckpoint, GoesOnAsItDidOnAGpu) {
  SKIP_WITHOUT_GPU();
  expect_to_go_on_as_it_did("--device gpu");
}

}  // namespace
}  // namespace starling::tests
