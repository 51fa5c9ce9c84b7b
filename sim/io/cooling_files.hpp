// The tables that users bring for cooling; docs/formats.md describes both. Faults throw, and name the file.
#pragma once

#include <filesystem>

#include "sim/cooling/metals.hpp"
#include "sim/cooling/primordial.hpp"

namespace starling::sim::detail {

/// GADGET's TREECOOL.
BackgroundTable read_background_table(const std::filesystem::path& path);

/// A Cloudy table of Grackle's.
MetalTable read_metal_table(const std::filesystem::path& path);

}  // namespace starling::sim::detail
