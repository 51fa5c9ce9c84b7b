// Haloes in the layout of GADGET-4's catalogues, which yt and pynbody open.
#pragma once

#include <array>
#include <filesystem>

#include "sim/io/snapshot.hpp"
#include "sim/measure/measure.hpp"

namespace starling::sim::detail {

/// For NAME.hdf5: that, the snapshot NAME.particles.hdf5 in the order of the haloes, from which pynbody takes
/// their members, and links to the catalogue under the names that yt and pynbody look for.
std::array<std::filesystem::path, 4> catalogue_files(const std::filesystem::path& path);

void write_catalogue(const std::filesystem::path& path, const Haloes& haloes, Particles particles,
                     const SnapshotLabels& labels);

}  // namespace starling::sim::detail
