// What a snapshot must record about a scene for a run from it to go on in the same way.
#pragma once

#include "sim/io/snapshot.hpp"
#include "sim/scene/scene.hpp"

namespace starling::sim {

SnapshotLabels snapshot_labels(const Scene& scene);

}  // namespace starling::sim
