// What snapshots share with halo catalogues and other formats.
#pragma once

#include <algorithm>

#include "sim/io/snapshot.hpp"
#include "sim/io/storage/hdf5.hpp"

namespace starling::sim::detail {

/// Just inside a periodic edge, rounding to a float would put a particle on it. It goes to the other edge.
inline Vector3d safe_to_round(const Vector3d& position, const BoxSettings& box) {
  const auto inside = [](double x, double side, bool is_periodic) {
    return is_periodic && static_cast<float>(x) >= std::min<double>(side, static_cast<float>(side)) ? 0 : x;
  };
  return {inside(position.x, box.size.x, box.periodic[0]), inside(position.y, box.size.y, box.periodic[1]),
          inside(position.z, box.size.z, box.periodic[2])};
}

/// pynbody looks for these in /Parameters once that group exists, and yt in /Header.
void write_space(const hdf5::Object& group, const SnapshotLabels& labels);

void write_parameters(const hdf5::Object& group, const SnapshotLabels& labels, double time);

/// GADGET-4's attributes of a dataset. The power of the scale factor is by default that of a snapshot's
/// field.
void write_dimension(const hdf5::Object& dataset, const Dimension& powers, const SnapshotLabels& labels,
                     std::optional<double> of_scale_factor = {});

}  // namespace starling::sim::detail
