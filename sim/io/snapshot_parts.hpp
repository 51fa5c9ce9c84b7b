// What snapshots share with halo catalogues.
#pragma once

#include "sim/io/snapshot.hpp"
#include "sim/io/storage/hdf5.hpp"

namespace starling::sim::detail {

/// pynbody looks for these in /Parameters once that group exists, and yt in /Header.
void write_space(const hdf5::Object& group, const SnapshotLabels& labels);

void write_parameters(const hdf5::Object& group, const SnapshotLabels& labels, double time);

/// GADGET-4's attributes of a dataset. The power of the scale factor is by default that of a snapshot's
/// field.
void write_dimension(const hdf5::Object& dataset, const Dimension& powers, const SnapshotLabels& labels,
                     std::optional<double> of_scale_factor = {});

}  // namespace starling::sim::detail
