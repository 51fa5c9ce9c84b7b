#include <fmt/core.h>

#include "sim/scene/parameters.hpp"
#include "tests/support/scratch.hpp"

namespace starling::tests {
namespace {

std::string row_of(const sim::Parameter& parameter) {
  sim::Recipe defaults;
  std::string value(parameter.chosen_default);
  if (value.empty()) {
    const double number = parameter.numbers(defaults).front();
    value = parameter.holds<double>() ? fmt::format("{:.5g}", number) : parameter.spell(number);
  }
  return fmt::format("| `{}` | {} | {} | {} | {} | {} |\n", parameter.key, parameter.unit,
                     parameter.allowed(), value, parameter.live ? "yes" : "", parameter.help);
}

TEST(SceneReference, ListsEveryKeyAsTheParameterTableHasIt) {
  std::string rows;
  for (const sim::Parameter& parameter : sim::parameters()) {
    rows += row_of(parameter);
  }
  EXPECT_NE(content_of(STARLING_SOURCE_DIR "/docs/scenes.md").find("--- |\n" + rows + "\n"),
            std::string::npos)
      << "The table of keys in docs/scenes.md should read:\n"
      << rows;
}

}  // namespace
}  // namespace starling::tests
