// What a GADGET-style HDF5 file says about its particles. Each code keeps this in a place of its own.
#pragma once

#include "sim/io/particle_file.hpp"
#include "sim/io/storage/hdf5.hpp"

namespace starling::sim::detail {

/// Throws for a snapshot in a later format than this Starling's.
void require_known_snapshot_version(const hdf5::Object& file);

/// Fills in the time, box, cosmology, units and stated settings, once the particles are read.
void read_description(const hdf5::Object& file, const PerType<std::uint64_t>& counts, ParticleFile& content);

}  // namespace starling::sim::detail
