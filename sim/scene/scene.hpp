// A scene, ready to run: checked particles and every setting decided.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/io/file_labels.hpp"
#include "sim/memory_needs.hpp"
#include "sim/particles/particles.hpp"
#include "sim/scene/change.hpp"
#include "sim/scene/picture_settings.hpp"
#include "sim/settings.hpp"
#include "sim/units/units.hpp"

namespace starling::sim {

struct Scene {
  std::string name;
  Particles particles;
  Settings settings;
  Units units;
  PictureSettings picture;
  std::optional<std::uint64_t> end_step;
  std::optional<double> end_time;
  OutputSettings output;

  std::vector<detail::Assignment> keys;  ///< What the user gave, from which the same scene can be made again.
  std::vector<Change> changes;           ///< In order.

  std::vector<std::filesystem::path> sources;  ///< The files it was read from, which output must spare.
  std::vector<std::string> notes;              ///< What was assumed or chosen, one line each, for the user.

  bool has_units = true;               ///< Otherwise `units` are made up to suit G.
  std::optional<Cosmology> cosmology;  ///< Of comoving particles, which are in GADGET's conventions.
  std::string why_it_cannot_run;       ///< Empty unless `LoadOptions::only_to_show` let it through.

  [[nodiscard]] std::optional<double> redshift() const {
    return cosmology ? std::optional(cosmology->redshift) : std::nullopt;
  }
};

struct LoadOptions {
  /// Hears of the size before any particle is made, so that it can throw. The scene has its settings but for
  /// the softening.
  std::function<void(RunSize, const Scene&)> check_size = {};
  bool only_samples = false;  ///< Models make few particles, but all else is decided as for the full number.
  bool only_to_show = false;  ///< Takes particles whose physics Starling lacks.
  detail::Communicator ranks =
      {};  ///< All load the scene together, and each gets an even slice of its particles.
  std::optional<Device> device = {};  ///< Where planets and stars settle; as for `choose_device`.
  std::function<void(const std::string&)> tell = {};  ///< Hears of work that may take long.
  /// Beside `only_to_show`: keeps the IDs of materials that no simulation could take.
  bool only_to_measure = false;

  /// Refuses a scene that the device cannot hold.
  static LoadOptions fitting(const detail::Processors& processors) {
    return {.check_size =
                [processors](RunSize size, const Scene& scene) {
                  MemoryNeeds(size, scene.settings, processors).require();
                },
            .ranks = processors.ranks,
            .device = processors.device};
  }
};

/// `input` is a built-in scene's name, a TOML scene or a particle file. Each override is "key=value", and
/// later ones win. Faults throw std::runtime_error with one line that names the file or key and the cause.
Scene load_scene(const std::string& input, const std::vector<std::string>& overrides = {},
                 const LoadOptions& options = {});

std::vector<std::string> built_in_scene_names();

/// Its file, or nothing if there is no such scene. Any letter case will do.
std::string_view built_in_scene_text(const std::string& name);

/// A line on what it shows.
std::string describe_built_in_scene(const std::string& name);

/// Those of the run in the folder `input`, unless that is also a built-in scene's name.
std::vector<std::filesystem::path> snapshots_named_by(const std::string& input);

}  // namespace starling::sim
