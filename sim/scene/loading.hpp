// The ways into `load_scene` that the program and the Python package use.
#pragma once

#include "sim/io/particle_file.hpp"
#include "sim/scene/replay/changes.hpp"
#include "sim/scene/scene.hpp"
#include "sim/units/quantity.hpp"
#include "sim/units/temperature.hpp"

namespace starling::sim::detail {

inline double kelvin_per_energy(const Scene& scene, double molecular_weight) {
  return kelvin_per_energy(scene.units, scene.settings.gas.gamma, molecular_weight);
}

/// An end as users write it: 2.5, "2 Gyr" or "z=0".
struct Until {
  Quantity time;
  bool is_redshift = false;  ///< `time` is then the scale factor.

  static std::optional<Until> parse(std::string_view text);

  /// Throws if it does not suit the scene.
  [[nodiscard]] double in(const Scene& scene) const;
};

/// For a value that has a unit, in a scene that has none of its own.
std::string note_on_made_up_units(const Scene& scene);

Scene load_scene_with(const std::string& input, const std::vector<Assignment>& overrides,
                      const LoadOptions& options = {});

/// With particles that are in memory, in place of an input. Their `format` names them.
Scene load_scene_with(ParticleFile given, const std::vector<Assignment>& overrides,
                      const LoadOptions& options = {});

/// Only the name, the checked keys and the changes, and the scene file as a source. Reads no particles.
Scene read_keys(const std::string& input, const std::vector<Assignment>& overrides);

/// The same for particles that are in memory.
Scene keys_for_particles(const std::string& name, const std::vector<Assignment>& overrides);

std::vector<Assignment> parse_overrides(const std::vector<std::string>& overrides);

/// From a scene that has only what `read_keys` gives.
Scene load_scene_from_keys(Scene keys, const LoadOptions& options = {});

/// Gives the scene what a file and then the user say of its end, its output and its pictures. Returns their
/// settings. `components` has the names that `picture.follow` may use.
Settings take_run_keys(std::vector<Assignment> stored, const std::vector<Assignment>& users,
                       const std::vector<std::string>& components, Scene& scene);

/// Gives the scene's settings, which must have their G, the list of external fields.
void take_fields(const std::vector<Assignment>& stored, const std::vector<Assignment>& users, Scene& scene);

}  // namespace starling::sim::detail
