// Reads a particle file of any supported format: the numbers as stored, and what the file says about them.
// Nothing is converted. Whether Starling can run such a file is for the scene to judge.
#pragma once

#include <bitset>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/particles/particles.hpp"
#include "sim/particles/units.hpp"

namespace starling::sim {

/// Scene keys and their numbers, such as {"units.G", {1}}.
using SceneKeys = std::map<std::string, std::vector<double>>;

using TypeSet = std::bitset<particle_types>;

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
  bool holds_entropy = false;  ///< In place of the internal energy.
  Vector3d box_size{};
  std::optional<Units> units;
  SceneKeys keys;                  ///< The settings that the file states.
  std::vector<std::string> notes;  ///< Oddities that do not stop it being read.
};

/// Whether the content opens as a supported format does.
bool is_particle_file(const std::filesystem::path& path);

/// Any one file of a set stands for the whole set. A fault throws one line with the file and the cause.
ParticleFile read_particle_file(const std::filesystem::path& path);

}  // namespace starling::sim
