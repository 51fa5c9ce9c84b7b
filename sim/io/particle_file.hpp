// Reads a particle file of any supported format: the numbers as stored, and what the file says about them.
// Nothing is converted. Whether Starling can run such a file is for the scene to judge.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sim/io/file_labels.hpp"
#include "sim/particles/types.hpp"
#include "sim/units/units.hpp"

namespace starling::sim {

/// The types that have particles but not this field. Its entries for them are zero.
struct Lacking {
  TypeSet id;
  TypeSet mass;
  TypeSet velocity;
  bool internal_energy = false;
};

struct ParticleFile {
  std::string format;                        ///< Such as "GADGET binary format 1, little-endian".
  std::vector<std::filesystem::path> paths;  ///< Several for a multi-file set.
  Particles particles;                       ///< At least one; all finite; no negative mass or energy.
  Lacking lacking;

  bool comoving = false;
  Cosmology cosmology;
  std::string foreign_physics;     ///< Why Starling cannot run it, whatever the keys.
  bool holds_entropy = false;      ///< In place of the internal energy.
  bool holds_temperature = false;  ///< Likewise, though many codes put the energy in that field.
  Vector3d box_size{};
  std::optional<Units> units;  ///< With no factor of h left in them.
  bool units_hold_h = false;   ///< The file stated them times h.
  bool has_swift_units = false;
  std::optional<double> customary_constant;  ///< The G that files of its format mean, without saying so.
  SceneKeys keys;                            ///< The settings that the file states.
  std::string scene_text;                    ///< The TOML scene of the run that wrote it.
  std::vector<std::string> notes;            ///< Oddities that do not stop it being read.
  std::uint64_t sampled_from = 0;            ///< If these particles only stand for so many.
};

struct ReadOptions {
  std::string columns = {};         ///< The names of a text table's columns, in place of its header.
  std::uint64_t skip_rows = 0;      ///< Lines at the top of a text table that are not read.
  detail::Communicator ranks = {};  ///< Each reads a slice.
};

/// Whether the content opens as a supported format other than text does.
bool is_binary_particle_file(const std::filesystem::path& path);

/// The size and checksum of the file, or of its whole set. Reads no particles.
std::string fingerprint_of(const std::filesystem::path& path);

/// Any one file of a set stands for the whole set. A fault throws one line with the file and the cause.
ParticleFile read_particle_file(const std::filesystem::path& path, const ReadOptions& options = {});

}  // namespace starling::sim
