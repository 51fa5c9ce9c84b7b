// Reads a star's density against its radius, from a text table such as MESA's profiles.
#pragma once

#include <filesystem>
#include <vector>

namespace starling::sim::detail {

struct DensityAtRadius {
  double radius;
  double density;
};

/// From the centre outwards, and in the file's units. The header is the last line above the rows that names a
/// radius and a density, or their logarithms. A fault throws one line with the file and the cause.
std::vector<DensityAtRadius> read_star_profile(const std::filesystem::path& path);

}  // namespace starling::sim::detail
