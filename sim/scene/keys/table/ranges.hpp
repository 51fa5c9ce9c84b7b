// The ranges and names that many rows of the table of keys share.
#pragma once

#include "sim/scene/keys/parameters.hpp"

namespace starling::sim::detail {

inline constexpr ValueRange not_negative{.lowest = 0};
inline constexpr ValueRange above_zero{.lowest = std::numeric_limits<double>::min()};
inline constexpr std::array<std::string_view, 2> truth_names{"false", "true"};

}  // namespace starling::sim::detail
