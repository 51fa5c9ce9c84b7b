// Finds what a misspelt name probably meant.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace starling::sim::detail {

/// `names` must not be empty.
std::string nearest_name(std::string_view wrong, std::span<const std::string> names);

}  // namespace starling::sim::detail
