// Checkpoints: HDF5 behind a checksum of the whole file, laid out as docs/formats.md describes.
#pragma once

#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>

#include "sim/io/file_labels.hpp"
#include "sim/particles/saved_state.hpp"

namespace starling::sim {

/// Goes up when an old checkpoint would be misread; a new field alone needs no new format. Every earlier one
/// must stay readable.
inline constexpr int checkpoint_format = 3;

/// What a checkpoint says of a file in which one rank has left its particles.
struct CheckpointPart {
  std::uint64_t slots;
  std::uint64_t input_masses;
  std::uint64_t checksum;
};

struct Checkpoint {
  detail::SavedState state;
  SceneKeys keys;  ///< The settings in force.
  Units units;
  std::string identity;                    ///< Tells this run from others.
  SceneKeys stats;                         ///< What the run has done so far.
  std::uint64_t number = 0;                ///< It counts those of a run, and names their parts.
  std::vector<CheckpointPart> parts = {};  ///< Then the state needs only its numbers.
};

/// The file is not as it was written. An older checkpoint may stand in for it.
struct DamagedCheckpoint : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Whole or not at all. One that is already at `path` becomes `previous`.
void write_checkpoint(const std::filesystem::path& path, const std::filesystem::path& previous,
                      const Checkpoint& checkpoint);

/// Whole or not at all. It counts only once `write_checkpoint` has listed it.
CheckpointPart write_checkpoint_part(const std::filesystem::path& folder, std::uint64_t number,
                                     const detail::SavedState& state);

/// That of the checkpoint to which the file belongs, if it is a part.
std::optional<std::uint64_t> number_of_checkpoint_part(const std::filesystem::path& file);

/// Each rank gets an even slice of the state, however many wrote it.
Checkpoint read_checkpoint(const std::filesystem::path& path, const detail::Communicator& ranks = {});

}  // namespace starling::sim
