// Several ranks must give the bits of one.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "primitives/executor/cpu_executor.hpp"
#include "primitives/reduce/reduce.hpp"
#include "sim/domains/cuts.hpp"
#include "sim/io/checkpoint/checkpoint.hpp"
#include "sim/ranks/pairwise_total.hpp"
#include "tests/sim/interstellar.hpp"
#include "tests/sim/planets.hpp"
#include "tests/support/crews.hpp"
#include "tests/support/quick_scenes.hpp"
#include "tests/support/scratch.hpp"

namespace starling::tests {
namespace {

class OnRanks : public OnEngine {
 protected:
  static sim::Scene scene_of(const std::string& name, std::size_t count, std::vector<std::string> keys = {}) {
    keys.push_back(fmt::format("generate.count={}", sized(count, 1200)));
    return sim::load_scene(name, keys);
  }

  struct State {
    explicit State(const Driver& driver)
        : particles(driver.snapshot(sim::WithForces::yes)), report(driver.report()) {}

    Particles particles;
    sim::StepReport report;
  };

  static void expect_same_state(const Driver& found, const State& expected) {
    expect_slice_of(expected.particles, found.snapshot(sim::WithForces::yes));
    const auto counts = [](const sim::StepReport& report) {
      return std::tuple{report.leaves,   report.nodes,   report.substeps,
                        report.rebuilds, report.updates, report.limit.particle};
    };
    EXPECT_EQ(counts(found.report()), counts(expected.report));
    const auto sums = [](const sim::StepReport& report) {
      return std::tuple{report.kinetic,          report.potential,          report.thermal,
                        report.momentum,         report.angular_momentum,   report.radiated,
                        report.supernova_energy, report.star_formation_rate};
    };
    EXPECT_TRUE(sums(found.report()) == sums(expected.report));
  }

  /// Returns the single rank's last report.
  static sim::StepReport expect_same_run(const Particles& particles, const Settings& settings,
                                         std::uint64_t steps, std::vector<unsigned> sizes = {2, 3, 4, 7}) {
    if (GetParam() == Engine::emulated) sizes = {3};
    Driver one = start(particles, settings);
    one.advance({.steps = steps});
    const State expected(one);
    for (const unsigned size : sizes) {
      on_ranks(size, [&](const Communicator& ranks) {
        Driver many = start(slice_of(particles, ranks), settings);
        many.advance({.steps = steps});
        expect_same_state(many, expected);
      });
    }
    return one.report();
  }
};
ON_EVERY_ENGINE(OnRanks);

using OnRealRanks = OnRanks;
ON_REAL_ENGINES(OnRealRanks);

TEST_P(OnRanks, OpenGravity) {
  const sim::Scene scene = scene_of("plummer", 20'000, {"time.levels=1"});
  expect_same_run(scene.particles, scene.settings, sized(5, 1));
}

TEST_P(OnRealRanks, GalaxiesWithTwoSofteningsAndBlockSteps) {
  const sim::Scene scene = scene_of("galaxy-collision", 12'000, {"time.levels=4"});
  EXPECT_GT(expect_same_run(scene.particles, scene.settings, 2).substeps, 2);
}

TEST_P(OnRanks, EncountersOnDeepLevelsWhileTheRestCoasts) {
  sim::Scene scene = scene_of("plummer", 6000, {"time.levels=7", "gravity.softening=0.05"});
  scene.settings.gravity.softening[sim::index_of(ParticleType::sink)] = 0;
  for (const double side : {-1, 1})
    add(scene.particles, {{0.004 * side, 0, 0}, {0, 0.8 * side, 0}, 0.01, ParticleType::sink});
  scene.particles.internal_energy.clear();
  const sim::StepReport report = expect_same_run(scene.particles, scene.settings, sized(2, 1), {2, 7});
  EXPECT_GT(report.substeps, 4 * report.rebuilds);
}

TEST_P(OnRanks, GasThatGravitates) {
  Settings settings = softened(0.02);
  settings.gravity.adaptive = true;
  settings.time.levels = 3;
  expect_same_run(stirred_cloud(sized(6000, 500)), settings, sized(3, 1));
}

TEST_P(OnRealRanks, MaterialsMeetAcrossCuts) {
  for (const char* const levels : {"time.levels=1", "time.levels=6"}) {
    const sim::Scene scene =
        touching_planets(2500, {"gas.correct_interfaces=true", "component.impactor.impact.speed=30", levels});
    expect_same_run(scene.particles, scene.settings, 3, {2, 5});
  }
}

TEST_P(OnRealRanks, AViscousDisc) {
  const sim::Scene scene = scene_of("planet-disc", 5000, {"gas.disc_alpha=0.05", "time.levels=4"});
  expect_same_run(scene.particles, scene.settings, 2, {2, 5});
}

TEST_P(OnRealRanks, ABlastWakesGasAcrossCuts) {
  const sim::Scene scene = scene_of("sedov", 27'000, {"time.levels=8"});
  EXPECT_GT(expect_same_run(scene.particles, scene.settings, 2, {4, 7}).substeps, 16);
}

TEST_P(OnRealRanks, AnExpandingBoxWithGas) {
  const sim::Scene scene =
      scene_of("cosmic-box", 1728, {"generate.baryons=true", "generate.redshift=4", "box.size=12"});
  expect_same_run(scene.particles, scene.settings, 4, {2, 7});
}

TEST_P(OnRealRanks, StarsFormAndExplodeAcrossCuts) {
  const sim::Scene scene = hasty_galaxy(6000, {"stars.efficiency=0.03", "time.max_step=4 Myr"});
  EXPECT_GT(expect_same_run(scene.particles, scene.settings, 3, {2, 7}).supernova_energy, 0);
}

TEST_P(OnRealRanks, ASupernovaWakesGasThatCoastsOnAnotherRank) {
  EvenGas gas(36, 1, 10, 1e4);
  gas.settings.time = {.max_step = 0.1 * myr, .levels = 8};
  gas.settings.external.centre = gas.side * Vector3d{0.5, 0.5, 0.5};
  gas.settings.external.point = {.mass = 1e-9, .radius = 1e-4};
  gas.add_star(gas.settings.external.centre + Vector3d{1e-5, 0, 0}, {}, 4e4, 0.03 * myr);
  const sim::StepReport report = expect_same_run(gas.particles, gas.settings, 1, {4});
  EXPECT_GT(report.supernova_energy, 0);
  EXPECT_GT(report.substeps, 4 * report.rebuilds);
}

TEST_P(OnRealRanks, TheMatrixScheme) {
  const sim::Scene scene = scene_of("sedov", 8000, {"time.levels=6", "gas.scheme=matrix"});
  expect_same_run(scene.particles, scene.settings, 1, {3});
}

TEST_P(OnRanks, SinksFormAndFeedAcrossCuts) {
  Settings settings = softened(0.02);
  settings.sinks = {.radius = 0.08, .density = 20};
  settings.time.levels = 3;
  Particles cloud = stirred_cloud(sized(4000, 500));
  add(cloud, {{0.2, 0, 0}, {}, 0.3, ParticleType::sink});
  for (double& energy : cloud.internal_energy) energy /= 100;
  expect_same_run(cloud, settings, sized(4, 1), {2, 7});
  Driver one = start(cloud, settings);
  one.advance({.steps = 1});
  EXPECT_LT(one.snapshot(sim::WithForces::no).size(), cloud.size());
}

TEST_P(OnRanks, ThreeParticlesLeaveRanksEmpty) {
  Particles three;
  for (const double x : {-1.0, 0.2, 1.5}) add(three, {{x, x * x, 0}, {0, 0.3 * x, 0}});
  expect_same_run(three, softened(0), 3, {7});
}

TEST_P(OnRanks, ParticlesAtOnePoint) {
  Settings settings = softened(0.1);
  settings.time.max_step = 0.01;
  Particles all;
  while (all.size() < 150) add(all, {{1, 2, 3}, {0, 0, 1e-9 * static_cast<double>(all.size() % 2)}});
  expect_same_run(all, settings, 2, {4});
  Dice dice(3);
  while (all.size() < 500) add(all, {2 * dice.point() + Vector3d{0, 1, 2}});
  expect_same_run(all, settings, 2, {4});
}

TEST_P(OnRealRanks, GasOnOneRankAndAStrayThatMustReachForIt) {
  Particles particles = generated("plummer", 4000);
  Dice dice(5);
  for (int i = 0; i < 300; ++i)
    add(particles, {Vector3d{2, 2, 2} + 0.1 * dice.point(), {}, 1e-4, ParticleType::gas, 0.01});
  add(particles, {{-0.3, -0.3, -0.3}, {}, 1e-4, ParticleType::gas, 0.01});
  expect_same_run(particles, softened(0.02), 2, {4});
}

TEST_P(OnRealRanks, ResumesWithinAStepOnAnyOtherCount) {
  Settings settings = softened(0.02);
  settings.time.levels = 4;
  const Particles cloud = stirred_cloud(3000);
  Driver one = start(cloud, settings);
  one.advance({.steps = 4});

  const Scratch scratch;
  const auto write_in_parts = [&](const Driver& driver, std::uint64_t number) {
    sim::Checkpoint checkpoint{driver.save(), {}, {}, {}, {}, number};
    const Communicator& ranks = checkpoint.state.ranks;
    checkpoint.parts = ranks.gather(sim::write_checkpoint_part(scratch.folder(), number, checkpoint.state));
    checkpoint.state.numbers["owned"] = {static_cast<double>(cloud.size())};
    ranks.on_first([&] { sim::write_checkpoint(scratch / "last", {}, checkpoint); });
  };
  on_ranks(3, [&](const Communicator& ranks) {
    Driver driver = start(slice_of(cloud, ranks), settings);
    driver.advance({.steps = 4}, {}, [](double /*time*/) { return false; });
    EXPECT_TRUE(driver.paused_at());
    write_in_parts(driver, 1);
  });
  on_ranks(7, [&](const Communicator& ranks) {
    Driver driver = resume_on(GetParam(), sim::read_checkpoint(scratch / "last", ranks).state, settings);
    driver.advance({.steps = 2});
    write_in_parts(driver, 2);
  });
  Driver last = resume_on(GetParam(), sim::read_checkpoint(scratch / "last").state, settings);
  last.advance({.steps = 4 - last.report().step});
  expect_same_state(last, State(one));
}

TEST_P(OnRealRanks, SinksThatAreTurnedOnLaterGetTheExactMasses) {
  Particles cloud = stirred_cloud(2000);
  add(cloud, {{0.2, 0, 0}, {}, 0.3, ParticleType::sink});
  for (std::size_t i = 0; i < cloud.size(); ++i) cloud.mass[i] *= 1 + 1e-12 * static_cast<double>(i);
  const auto run = [&](const Particles& input) {
    Settings settings = softened(0.02);
    Driver driver = start(input, settings);
    driver.advance({.steps = 1});
    settings.sinks.radius = 0.1;
    driver.configure(settings);
    driver.advance({.steps = 1});
    return driver;
  };
  const State expected(run(cloud));
  EXPECT_LT(expected.particles.size(), cloud.size());
  on_ranks(4, [&](const Communicator& ranks) { expect_same_state(run(slice_of(cloud, ranks)), expected); });
}

// Beyond 2^32 particles, several share each low word. Here they share it already among a few thousand.
TEST_P(OnRealRanks, LongOriginsKeepTheOrderWhereShortOnesRepeat) {
  Particles cloud = stirred_cloud(2000);
  std::ranges::reverse(cloud.id);
  Driver one = start(cloud, softened(0.02));
  one.advance({.steps = 2});
  const State expected(one);
  on_ranks(3, [&](const Communicator& ranks) {
    using sim::detail::SavedArray;
    sim::detail::SavedState saved = start(slice_of(cloud, ranks), softened(0.02)).save();
    const std::span origins = saved.array<Index>("origin");
    std::vector<Index> low_words(origins.begin(), origins.end());
    saved.arrays["long_origin"] = SavedArray::of(std::vector<std::uint64_t>(origins.begin(), origins.end()));
    for (Index& word : low_words) word %= 64;
    saved.arrays["origin"] = SavedArray::of(low_words);
    Driver many = resume_on(GetParam(), saved, softened(0.02));
    many.advance({.steps = 2});
    expect_same_state(many, expected);
  });
}

TEST(ManyParticles, StepsAreChosenAlikeBeyondFourBillion) {
  using namespace sim::detail;
  const auto levels_for = [](std::uint64_t particles) {
    StepCensus census{};
    census.in_octave[0] = particles / 1024;
    census.in_octave[5] = particles - particles / 1024;
    return StepChooser{1, sim::automatic_levels, {0, false}}.levels_for(1e-4, 1, census, particles);
  };
  EXPECT_GT(levels_for(1U << 20U), 1);
  EXPECT_EQ(levels_for(std::uint64_t{1} << 34U), levels_for(1U << 20U));
  EXPECT_FALSE(RebuildRule{}.aged(1000).asks_for_rebuild(std::uint64_t{1} << 32U));
}

TEST_P(OnRealRanks, AllNameTheParticlesThatBreakARun) {
  Particles particles = generated("plummer", 600);
  particles.position[500] = particles.position[20];
  on_ranks(3, [&](const Communicator& ranks) {
    EXPECT_TRUE(
        is_refused([&] { start(slice_of(particles, ranks), softened(0)); }, {"particles 21 and 501"}));
  });
}

TEST_P(OnRealRanks, EveryBuiltInScene) {
  for (const std::string& name : sim::built_in_scene_names()) {
    SCOPED_TRACE(name);
    sim::Scene scene = sim::load_scene(name, quick_keys(name, 1500));
    if (scene.settings.gravity.method == sim::GravityMethod::direct)
      scene.settings.gravity.method = sim::GravityMethod::tree;
    expect_same_run(scene.particles, scene.settings, 2, {3});
  }
}

TEST(Cuts, ChangeNoBitOfAPairwiseTotal) {
  using namespace sim::detail;
  std::mt19937_64 random(3);
  primitives::CpuExecutor executor;
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<double> items(random() % 5000);
    for (double& item : items) item = std::normal_distribution()(random);
    const auto reduced = [&](const Stretch& part) {
      double total = 0;
      primitives::sum(items.data() + part.first, part.size(), &total, primitives::Environment(executor));
      return total;
    };
    PairwiseTotal<double> all;
    for (Stretch own{0, 0}; own.end < items.size();) {
      own = {own.end, std::min<std::uint64_t>(own.end + random() % 2000, items.size())};
      PairwiseTotal<double> part;
      for (const Stretch& subtree : subtrees_of(own, 1U << random() % 12))
        part.add(subtree, reduced(subtree));
      all.add(part);
    }
    ASSERT_EQ(all.added_to(0), reduced({0, items.size()})) << trial;
  }
}

TEST(Crews, AFaultOfAnyRankAtAnyTimeEndsAllWithItsCause) {
  const Particles cloud = stirred_cloud(300);
  std::mt19937_64 random(11);
  for (int kill = 0; kill < 30; ++kill) {
    const RankFault fault{static_cast<unsigned>(random() % 4), random() % 400};
    const auto run = [&] {
      on_ranks(
          4,
          [&](const Communicator& ranks) {
            start_on(Engine::cpu, slice_of(cloud, ranks), softened(0.05)).advance({.steps = 100});
          },
          fault);
    };
    EXPECT_THAT(run, ::testing::ThrowsMessage<std::runtime_error>(::testing::HasSubstr("a lost link")))
        << kill;
  }
}

TEST(Crews, RefuseTheDirectSum) {
  Settings settings = softened(0.05);
  settings.gravity.method = sim::GravityMethod::direct;
  on_ranks(2, [&](const Communicator& ranks) {
    EXPECT_TRUE(is_refused([&] { start_on(Engine::cpu, slice_of(stirred_cloud(10), ranks), settings); },
                           {"gravity.method"}));
  });
}

TEST(Cuts, ASlowRankGivesUpParticlesUntilOthersAreFull) {
  using namespace sim::detail;
  constexpr double all = 0x1p63;
  // The particles lie evenly, and those of the first half cost more.
  const auto settled_share = [&](double cost) {
    double share = 0.5;
    for (int step = 0; step < 20; ++step) {
      std::vector<Key> samples;
      for (const auto& [low, high] : {std::pair{0.0, share}, {share, 1.0}}) {
        for (Index k = 0; k < key_samples; ++k)
          samples.push_back(static_cast<Key>(all * std::lerp(low, high, (k + 0.5) / key_samples)));
      }
      const double first = cost * std::min(share, 0.5) + std::max(share - 0.5, 0.0);
      const std::array<Load, 2> loads{{{first, static_cast<Index>(1e6 * share)},
                                       {(cost + 1) / 2 - first, static_cast<Index>(1e6 * (1 - share))}}};
      share = static_cast<double>(even_cuts(loads, samples)[1]) / all;
    }
    return share;
  };
  EXPECT_EQ(settled_share(1), 0.5);
  EXPECT_NEAR(settled_share(1.25), 0.45, 0.005);
  EXPECT_NEAR(settled_share(100), 1 - 0.5 * 1.25, 0.025);
}

}  // namespace
}  // namespace starling::tests
