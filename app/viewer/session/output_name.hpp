// Where the viewer puts what it saves.
#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <string>

namespace starling::app {

/// The first of starling-output/NAME-1, -2 and so on, with this ending, that does not exist.
inline std::filesystem::path unused_output(const std::string& name, const std::string& ending) {
  for (int number = 1;; ++number) {
    const std::filesystem::path path = fmt::format("starling-output/{}-{}{}", name, number, ending);
    if (std::error_code unreadable; !std::filesystem::exists(path, unreadable)) return path;
  }
}

}  // namespace starling::app
