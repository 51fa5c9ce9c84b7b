// Reads an equation of state in the text layout that SWIFT and WoMa use for SESAME, ANEOS and AQUA: comments,
// a date, the numbers of densities and of temperatures, those two axes, and then rows of u, P, c and s with
// the density running fastest. In SI units.
#pragma once

#include <filesystem>

#include "sim/materials/table.hpp"

namespace starling::sim::detail {

/// A fault throws one line with the file and the cause.
MaterialTable read_material_table(const std::filesystem::path& path);

}  // namespace starling::sim::detail
