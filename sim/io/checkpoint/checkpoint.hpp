// Checkpoints: HDF5 behind a checksum of the whole file, laid out as docs/formats.md describes.
#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>

#include "sim/io/file_labels.hpp"
#include "sim/particles/saved_state.hpp"

namespace starling::sim {

/// Goes up when an old checkpoint would be misread; a new field alone needs no new format. Every earlier one
/// must stay readable.
inline constexpr int checkpoint_format = 2;

struct Checkpoint {
  detail::SavedState state;
  SceneKeys keys;  ///< The settings in force.
  Units units;
  std::string identity;  ///< Tells this run from others.
  SceneKeys stats;       ///< What the run has done so far.
};

/// The file is not as it was written. An older checkpoint may stand in for it.
struct DamagedCheckpoint : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Whole or not at all. One that is already at `path` becomes `previous`.
void write_checkpoint(const std::filesystem::path& path, const std::filesystem::path& previous,
                      const Checkpoint& checkpoint);

Checkpoint read_checkpoint(const std::filesystem::path& path);

}  // namespace starling::sim
