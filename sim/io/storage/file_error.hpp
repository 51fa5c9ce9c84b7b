// Puts a file's name in front of the faults found while working on it.
#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>

namespace starling::sim {

/// Returns work(). A std::runtime_error from it comes out as "path: cause".
template <class Work>
auto naming_file(const std::filesystem::path& path, const Work& work) {
  try {
    return work();
  } catch (const std::filesystem::filesystem_error& error) {
    throw std::runtime_error(path.string() + ": " + error.code().message());
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(path.string() + ": " + error.what());
  }
}

}  // namespace starling::sim
