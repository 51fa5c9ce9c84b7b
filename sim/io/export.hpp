// Writes particles in other codes' formats. Numbers stay in the units that they have.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/io/snapshot.hpp"

namespace starling::sim {

struct Export {
  std::filesystem::path path;
  const Particles& particles;  ///< Gas needs its densities and smoothing lengths.
  const SnapshotLabels& labels;
  bool in_double = false;  ///< For a format that has the choice.
};

struct ExportFormat {
  std::string_view name;
  std::string_view extensions;  ///< Those that ask for it, each between spaces.
  /// Writes all of the file or none. Returns notes on what the format could not hold.
  std::vector<std::string> (*write)(const Export&);
};

std::span<const ExportFormat> export_formats();

/// The one that is named, or else that which the extension asks for. Throws if there is none.
const ExportFormat& export_format_for(const std::filesystem::path& path, std::string_view name);

}  // namespace starling::sim
