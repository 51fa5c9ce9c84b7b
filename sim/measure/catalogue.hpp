// Haloes in the layout of GADGET-4's catalogues, which yt and pynbody open.
#pragma once

#include <array>
#include <filesystem>

#include "sim/io/snapshot.hpp"
#include "sim/measure/measure.hpp"

namespace starling::sim::detail {

/// For NAME.hdf5: that, the link NAME.0.hdf5 that yt looks for, and NAME.particles.hdf5, the snapshot in the
/// order of the haloes, from which pynbody takes their members.
std::array<std::filesystem::path, 3> catalogue_files(const std::filesystem::path& path);

void write_catalogue(const std::filesystem::path& path, const Haloes& haloes, Particles particles,
                     const SnapshotLabels& labels);

}  // namespace starling::sim::detail
