#include <fmt/core.h>

#include "sim/scene/parameters.hpp"
#include "tests/support/scratch.hpp"

namespace starling::tests {
namespace {

std::string row_of(const sim::Parameter& parameter) {
  sim::Recipe defaults;
  const sim::Field field = parameter.field(defaults);
  std::string value(parameter.chosen_default);
  if (value.empty()) {
    const auto* whole = std::get_if<std::uint64_t*>(&field);
    value = whole != nullptr ? std::to_string(**whole)
                             : fmt::format("{:.5g}", parameter.numbers(defaults).front());
  }
  const std::string range = std::holds_alternative<std::string*>(field) ? "text" : parameter.range.describe();
  return fmt::format("| `{}` | {} | {} | {} | {} | {} |\n", parameter.key, parameter.unit, range, value,
                     parameter.live ? "yes" : "", parameter.help);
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
