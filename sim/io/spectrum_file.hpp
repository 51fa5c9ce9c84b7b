// A linear power spectrum in text, as CAMB and CLASS write it or as CSV.
#pragma once

#include <filesystem>
#include <map>

namespace starling::sim::detail {

/// P by k: at least two rows, all finite and above zero. Faults throw, and name the file.
std::map<double, double> read_spectrum_table(const std::filesystem::path& path);

}  // namespace starling::sim::detail
