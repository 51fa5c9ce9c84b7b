#include "sim/scene/keys/reference.hpp"

#include <fmt/format.h>

#include "sim/scene/keys/parameters.hpp"

namespace starling::sim {

std::string key_reference() {
  std::string rows =
      "| key | unit | range | default | live | meaning |\n| --- | --- | --- | --- | --- | --- |\n";
  for (const Parameter& parameter : parameters()) {
    SceneConfig defaults;
    std::string value(parameter.chosen_default);
    if (value.empty()) {
      const double number = parameter.numbers(defaults).front();
      value = parameter.holds<double>() ? fmt::format("{:.5g}", number) : parameter.spell(number);
    }
    rows += fmt::format("| `{}` | {} | {} | {} | {} | {} |\n", parameter.key, parameter.unit,
                        parameter.allowed(), value, parameter.live ? "yes" : "", parameter.help);
  }
  return rows;
}

}  // namespace starling::sim
