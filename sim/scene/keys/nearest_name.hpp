// Matches names as people type them: in any letter case, or misspelt.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sim/host/words.hpp"

namespace starling::sim::detail {

/// `names` must not be empty.
std::string nearest_name(std::string_view wrong, std::span<const std::string> names);

}  // namespace starling::sim::detail
