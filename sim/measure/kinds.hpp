// What can be measured in a snapshot.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "sim/host/words.hpp"

namespace starling::sim::detail {

enum class Measurement : std::uint8_t { spectrum, haloes, profile, components, sinks, remnants };
inline constexpr std::array<std::string_view, 6> measurement_names{"spectrum",   "haloes", "profile",
                                                                   "components", "sinks",  "remnants"};

/// These can be measured where the particles are, as a run goes.
inline bool is_tracked(Measurement kind) {
  return kind == Measurement::components || kind == Measurement::sinks;
}

inline std::vector<Measurement> measurements_named(const std::vector<std::string>& names) {
  std::vector<Measurement> kinds;
  for (const std::string& name : names) {
    if (lower_case(name) == "none") continue;
    const auto* found =
        std::ranges::find(measurement_names, lower_case(name) == "halos" ? "haloes" : lower_case(name));
    if (found == measurement_names.end())
      throw std::runtime_error(
          "Starling measures spectrum, haloes, profile, components, sinks and remnants, but no \"" + name +
          '"');
    kinds.push_back(static_cast<Measurement>(found - measurement_names.begin()));
  }
  return kinds;
}

}  // namespace starling::sim::detail
