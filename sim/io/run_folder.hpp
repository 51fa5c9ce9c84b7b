// The snapshots that a run leaves in its folder.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace starling::sim {

inline constexpr std::string_view snapshot_prefix = "snapshot_";

/// Of "snapshot_0007.hdf5", or of "snapshot_0007.2.hdf5" in a set.
struct SnapshotName {
  std::string number;
  std::string member;  ///< Empty if it is the only file.

  static std::optional<SnapshotName> of(const std::filesystem::path& file) {
    const std::filesystem::path stem = file.stem();
    const std::string head = stem.stem().string();
    const std::string tail = stem.extension().string();
    if (file.extension() != ".hdf5" || !head.starts_with(snapshot_prefix) || tail == ".") return std::nullopt;
    const SnapshotName name{head.substr(snapshot_prefix.size()), tail.empty() ? "" : tail.substr(1)};
    const bool has_digits = name.number.size() >= 4 &&
                            (name.number + name.member).find_first_not_of("0123456789") == std::string::npos;
    return has_digits ? std::optional(name) : std::nullopt;
  }
};

/// The first file stands for a set. It is the last to get its name.
inline bool names_a_snapshot(const std::filesystem::path& file) {
  const std::optional<SnapshotName> name = SnapshotName::of(file);
  return name && (name->member.empty() || name->member == "0");
}

/// In order. None if it is no folder.
inline std::vector<std::filesystem::path> snapshots_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> snapshots;
  std::error_code absent;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder, absent)) {
    if (names_a_snapshot(entry.path())) snapshots.push_back(entry.path());
  }
  std::ranges::sort(snapshots, {}, [](const std::filesystem::path& path) {
    return std::pair{path.stem().stem().native().size(), path};
  });
  return snapshots;
}

}  // namespace starling::sim
