// The snapshots that a run leaves in its folder.
#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace starling::sim {

inline constexpr std::string_view snapshot_prefix = "snapshot_";

inline bool names_a_snapshot(const std::filesystem::path& file) {
  const std::string stem = file.stem().string();
  return file.extension() == ".hdf5" && stem.starts_with(snapshot_prefix) &&
         stem.size() >= snapshot_prefix.size() + 4 &&
         stem.find_first_not_of("0123456789", snapshot_prefix.size()) == std::string::npos;
}

/// In order. None if it is no folder.
inline std::vector<std::filesystem::path> snapshots_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> snapshots;
  std::error_code absent;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder, absent)) {
    if (names_a_snapshot(entry.path())) snapshots.push_back(entry.path());
  }
  std::ranges::sort(snapshots, {},
                    [](const std::filesystem::path& path) { return std::pair{path.native().size(), path}; });
  return snapshots;
}

}  // namespace starling::sim
