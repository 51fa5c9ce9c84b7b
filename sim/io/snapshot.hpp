// Writes snapshots: GADGET-style HDF5, laid out as docs/formats.md describes.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>

#include "sim/io/file_labels.hpp"
#include "sim/particles/particles.hpp"
#include "sim/settings.hpp"
#include "sim/units/units.hpp"

namespace starling::sim {

/// Goes up when an older Starling would misread a snapshot.
inline constexpr int snapshot_format = 2;

/// What a snapshot records beside its particles.
struct SnapshotLabels {
  Units units;
  GravitySettings gravity;  ///< For other codes, under GADGET-4's names.
  SceneKeys keys;           ///< For Starling, to go on with the same physics.
  BoxSettings box = {};
  GasKernel kernel = GasKernel::cubic;
  std::string scene = {};  ///< For people: the TOML scene that gives this run.
  int changes_to_come = 0;
  double kelvin_per_energy = 0;  ///< Turns internal energies into temperatures. Zero for none.
  std::optional<Cosmology> cosmology =
      {};  ///< Only of comoving particles, which must be in GADGET's conventions.
  bool is_single_precision = false;
  std::vector<std::string> datasets = {};  ///< Those to write. Empty for all.

  /// Zero in open space, but a piece of a cosmic box keeps the side of the whole.
  [[nodiscard]] double header_box_size() const {
    return cosmology ? box.size.x : box.longest_periodic_side();
  }
  /// That of static space, if there is none.
  [[nodiscard]] Cosmology header_cosmology() const { return cosmology.value_or(Cosmology{}); }
  [[nodiscard]] double redshift_at(double time) const { return cosmology && time > 0 ? 1 / time - 1 : 0; }
};

/// Writes every field that is present. Either the whole file appears under `path`, or this throws and `path`
/// is as it was.
void write_snapshot(const std::filesystem::path& path, const Particles& particles,
                    const SnapshotLabels& labels);

namespace detail {

struct FileSet {
  unsigned files;
  std::array<std::uint64_t, particle_types> counts;  ///< In all of them.
};

/// One file of a set, written in place. The particles must stand alone.
void write_member_of_set(const std::filesystem::path& path, const Particles& particles,
                         const SnapshotLabels& labels, const FileSet& set);

/// Those of the fields with these names, as Python or a snapshot has them, and those that no snapshot may
/// lack. Empty for "all", or for no names. Throws for an unknown one.
std::vector<std::string> datasets_named(const std::vector<std::string>& names);

}  // namespace detail
}  // namespace starling::sim
