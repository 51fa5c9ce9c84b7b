// Lists of stages: what they must declare, where their loans lie, and the checks that tests run with.
#include <gtest/gtest.h>

#include <cmath>
#include <deque>

#include "primitives/executor/cpu_executor.hpp"
#include "sim/stages/stage_runner.hpp"
#include "tests/sim/systems.hpp"
#include "tests/support/scratch.hpp"

namespace starling::tests {
namespace {

using namespace sim::detail;

class Stages : public testing::Test {
 protected:
  static constexpr Index count = 64;

  Stage& add(std::string_view name, Stage::Run run = [](const ParticleArrays&) {}) {
    return list.add(name, &sim::StageTimes::integrate, std::move(run));
  }

  std::string refusal() {
    try {
      lifetimes_in(std::exchange(list, {}));
    } catch (const std::logic_error& error) {
      return error.what();
    }
    return "none";
  }

  void run_once() {
    runner.adopt(list, particles);
    runner.queue();
  }

  primitives::CpuExecutor executor;
  Gate gate{.is_open = true, .is_rebuilding = true};
  sim::detail::Population population{count, count, 0, 0};
  ParticleSet particles{executor, FeatureSet{}, count, &population, &gate};
  StageRunner<primitives::CpuExecutor> runner{executor, &gate, nullptr, Checks::on};
  StageList list;
};

TEST_F(Stages, AListThatCouldGiveAWrongAnswerIsRefused) {
  add("typo").reads({"positions"});
  EXPECT_TRUE(mentions(refusal(), {"typo", "positions"}));

  add("early").reads({"keys"});
  add("lender").borrows("keys", {});
  EXPECT_TRUE(mentions(refusal(), {"early", "not yet borrowed"}));

  add("sort").runs(Runs::when_rebuilding).borrows("keys", {});
  add("each substep").reads({"keys"});
  EXPECT_TRUE(mentions(refusal(), {"each substep", "keys"}));

  add("thief").borrows("mass", {});
  EXPECT_TRUE(mentions(refusal(), {"thief", "taken"}));

  add("kick").changes({"velocity"});
  add("walk").may_run_out_of_room();
  EXPECT_TRUE(mentions(refusal(), {"walk", "kick"}));

  add("sort").may_run_out_of_room();
  add("gather").writes({sorted_fields}).is_safe_to_repeat();
  EXPECT_TRUE(mentions(refusal(), {"sort", "lent"}));
}

TEST_F(Stages, ALoanTakesADeadFieldsMemoryAndIsPoisonedWhenItEnds) {
  float* loan = nullptr;
  std::vector<float> seen;
  add("first", [&](const ParticleArrays&) { loan[0] = 1; }).borrows("loan", {room_for(loan, count)});
  add("last", [&](const ParticleArrays&) { seen.push_back(loan[0]); }).reads({"loan"});
  add("undeclared", [&](const ParticleArrays&) { seen.push_back(loan[0]); });
  add("forces").writes({"gravity"});
  run_once();
  EXPECT_EQ(static_cast<void*>(loan), particles.arrays().gravity);
  EXPECT_EQ(seen.at(0), 1);
  EXPECT_TRUE(std::isnan(seen.at(1)));
}

TEST_F(Stages, AStageRunsOnlyWhenItsGateSaysSo) {
  std::string ran;
  add("a", [&](const ParticleArrays&) { ran += 'a'; }).runs(Runs::always);
  add("o", [&](const ParticleArrays&) { ran += 'o'; });
  add("r", [&](const ParticleArrays&) { ran += 'r'; }).runs(Runs::when_rebuilding);
  run_once();
  gate.is_rebuilding = false;
  runner.queue();
  gate.close(Shortage::tree_nodes, 1);
  runner.queue();
  EXPECT_EQ(ran, "aoraoa");
}

using StagesDeathTest = Stages;

TEST_F(StagesDeathTest, TouchingAFieldThatIsNotNamedFaults) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  Stage& stage = add("weigh", [](const ParticleArrays& p) { p.mass[0] = 1; }).reads({"position"});
  EXPECT_DEATH(run_once(), "");
  stage.changes({"mass"});
  run_once();
  EXPECT_EQ(particles.arrays().mass[0], 1);
}

TEST_F(Stages, InRandomListsEveryArrayKeepsItsContentWhileItIsNeeded) {
  struct Array {
    std::string name;
    std::uint8_t* bytes;
    std::size_t size;
  };
  Dice dice(3);
  const auto roll = [&](std::size_t sides) { return static_cast<std::size_t>(dice.fraction() * sides); };
  for (int trial = 0; trial < 200; ++trial) {
    list = {};
    std::deque<Array> arrays;
    for (std::size_t number = 0; number < 12; ++number) {
      Array& own = arrays.emplace_back(Array{std::to_string(number), nullptr, 1 + roll(3000)});
      const std::size_t earlier = roll(number + 1);
      const auto run = [&, number, earlier](const ParticleArrays&) {
        std::fill_n(arrays[number].bytes, arrays[number].size, number);
        ASSERT_EQ(std::count(arrays[earlier].bytes, arrays[earlier].bytes + arrays[earlier].size, earlier),
                  std::ssize(std::span(arrays[earlier].bytes, arrays[earlier].size)));
      };
      Stage& stage = add(own.name, run).borrows(own.name, {room_for(own.bytes, own.size)});
      if (earlier < number) stage.reads({arrays[earlier].name});
      if (roll(6) == 0) stage.writes({"gravity"});
    }
    std::fill_n(particles.arrays().mass, count, 2.0F);
    run_once();
    ASSERT_EQ(std::count(particles.arrays().mass, particles.arrays().mass + count, 2.0F), count);
  }
}

}  // namespace
}  // namespace starling::tests
