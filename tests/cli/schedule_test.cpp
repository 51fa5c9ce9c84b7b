#include "app/batch/schedule.hpp"
#include "app/cli/job/ending.hpp"

#include "tests/support/scratch.hpp"

namespace starling::tests {
namespace {

std::vector<double> output_times(double start, double interval, double end) {
  std::vector<double> times;
  for (double time = start; time < end;) {
    times.push_back(time = app::next_output_time(time, interval, end));
  }
  return times;
}

TEST(Schedule, TimesAreTheDecimalMultiplesAndTheEnd) {
  EXPECT_EQ(output_times(0, 0.1, 0.75), (std::vector{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75}));
  EXPECT_EQ(output_times(-0.25, 0.2, 0.3), (std::vector{-0.2, 0.0, 0.2, 0.3}));
  EXPECT_EQ(output_times(0, 0, 2), std::vector{2.0});
}

TEST(Schedule, AMultipleAtTheStartOrEndIsNotDoubled) {
  EXPECT_EQ(output_times(0.6, 0.3, 0.9), std::vector{0.9});
  EXPECT_EQ(output_times(0.3F, 0.1, 0.5), (std::vector{0.4, 0.5}));
  EXPECT_EQ(output_times(0, 1.0 / 3, 1000).size(), 3000U);
}

TEST(Schedule, AnIntervalLostInTheTimesRoundingIsRefused) {
  EXPECT_TRUE(is_refused([] { app::next_output_time(1, 1e-20, 2); }, {"output.interval"}));
}

TEST(WallTime, IsReadAsSecondsWithAUnitOrAsSlurmWritesIt) {
  for (const char* text : {"5400", "1.5h", "90 min", "1:30:00", "0-01:30:00"})
    EXPECT_EQ(app::parse_wall_seconds(text), 5400) << text;
  EXPECT_EQ(app::parse_wall_seconds("2-00:00:00"), 172'800);
  for (const char* text : {"", "0", "-5", "soon", "5 kpc", "1:30"})
    EXPECT_FALSE(app::parse_wall_seconds(text)) << text;
}

}  // namespace
}  // namespace starling::tests
