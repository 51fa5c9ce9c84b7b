// The files of a checkpoint: one HDF5 group behind a checksum of the whole.
#pragma once

#include <functional>

#include "sim/io/storage/hdf5.hpp"

namespace starling::sim::detail {

inline constexpr const char* input_masses = "input_masses";

/// As `write_whole_file`. Returns the checksum.
std::uint32_t write_sealed(const std::filesystem::path& path, const std::filesystem::path& previous,
                           const std::function<void(const hdf5::Object& group)>& write);

/// Throws `DamagedCheckpoint`. HDF5 trusts what it reads, so it must see no file that fails this. A part must
/// have the checksum that is `listed` for it.
void require_whole(const std::filesystem::path& path, std::optional<std::uint64_t> listed = {});

/// Both throw if it is not there.
hdf5::Object part_of(const hdf5::Object& group, const std::string& name);
std::size_t numbers_in(const hdf5::Object& dataset);

}  // namespace starling::sim::detail
