// A scene, ready to run: checked particles and every setting decided.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sim/particles/particles.hpp"
#include "sim/particles/units.hpp"
#include "sim/scene/changes.hpp"
#include "sim/settings.hpp"

namespace starling::sim {

struct Scene {
  std::string name;
  Particles particles;
  Settings settings;
  Units units;
  PictureSettings picture;
  std::optional<std::uint64_t> end_step;
  std::optional<double> end_time;
  double output_interval = 0;  ///< Zero asks for the first and last state only.

  std::vector<detail::Assignment> keys;  ///< What the user gave, from which the same scene can be made again.
  std::vector<Change> changes;           ///< In order.

  std::vector<std::filesystem::path> sources;  ///< The files it was read from, which output must spare.
  std::vector<std::string> notes;              ///< What was assumed or chosen, one line each, for the user.
};

/// `input` is a built-in scene's name, a TOML scene or a particle file. Each override is "key=value", and
/// later ones win. Faults throw std::runtime_error with one line that names the file or key and the cause.
Scene load_scene(const std::string& input, const std::vector<std::string>& overrides = {});

std::vector<std::string> built_in_scene_names();

/// The first line of its file.
std::string describe_built_in_scene(const std::string& name);

/// Those of the run in the folder `input`, unless that is also a built-in scene's name.
std::vector<std::filesystem::path> snapshots_named_by(const std::string& input);

namespace detail {
Scene load_scene_with(const std::string& input, const std::vector<Assignment>& overrides);
}

}  // namespace starling::sim
