// A scene's settings as files record them and as users read them.
#pragma once

#include <string>

#include "sim/io/snapshot.hpp"
#include "sim/scene/scene.hpp"

namespace starling::sim {

/// What a run that starts from this scene's output should take up.
SceneKeys lasting_keys(const Scene& scene);

/// For the state after `step`.
SnapshotLabels snapshot_labels(const Scene& scene, std::uint64_t step = 0);

/// TOML for the same run, with every setting spelt out.
std::string resolved_scene_text(const Scene& scene);

namespace detail {

/// What `resolved_scene_text` writes, but for the changes.
std::vector<Assignment> resolved_keys(const Scene& scene);

}  // namespace detail
}  // namespace starling::sim
