// The scenes of assets/scenes, which the build compiles in.
#pragma once

#include <map>
#include <string_view>

namespace starling::sim::detail {

/// From a file's name, such as "plummer.toml", to its text.
const std::map<std::string_view, std::string_view>& built_in_scenes();

}  // namespace starling::sim::detail
