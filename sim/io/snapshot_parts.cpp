#include "sim/io/snapshot_parts.hpp"

#include <fmt/format.h>

namespace starling::sim::detail {
namespace {

/// As GADGET states them.
Units units_times_h(const SnapshotLabels& labels) {
  const double h = labels.header_cosmology().h;
  return {labels.units.length * h, labels.units.mass * h, labels.units.velocity};
}

}  // namespace

void write_space(const hdf5::Object& group, const SnapshotLabels& labels) {
  const Cosmology cosmology = labels.header_cosmology();
  group.set("BoxSize", labels.header_box_size());  // yt needs one number.
  group.set("Omega0", cosmology.omega_matter);
  group.set("OmegaLambda", cosmology.omega_lambda);
  group.set("HubbleParam", cosmology.h);
}

void write_parameters(const hdf5::Object& group, const SnapshotLabels& labels, double time) {
  group.set("UnitLength_in_cm", units_times_h(labels).length);
  group.set("UnitMass_in_g", units_times_h(labels).mass);
  group.set("UnitVelocity_in_cm_per_s", labels.units.velocity);
  group.set("GravityConstantInternal", labels.gravity.constant);
  group.set("ComovingIntegrationOn", labels.cosmology ? 1 : 0);
  if (!labels.cosmology) group.set("Time_GYR", time * labels.units.time_in_gigayears());
  write_space(group, labels);
  for (std::size_t type = 0; type < particle_types; ++type) {
    group.set(fmt::format("SofteningClassOfPartType{}", type), static_cast<std::int32_t>(type));
    group.set(fmt::format("SofteningComovingClass{}", type), labels.gravity.softening[type]);
    const double cap = labels.gravity.physical_softening[type];
    group.set(fmt::format("SofteningMaxPhysClass{}", type), cap > 0 ? cap : labels.gravity.softening[type]);
  }
}

void write_dimension(const hdf5::Object& dataset, const Dimension& powers, const SnapshotLabels& labels,
                     std::optional<double> of_scale_factor) {
  dataset.set("length_scaling", static_cast<double>(powers.length));
  dataset.set("mass_scaling", static_cast<double>(powers.mass));
  dataset.set("velocity_scaling", static_cast<double>(powers.velocity));
  // GADGET's comoving velocities are the peculiar ones over the root of the scale factor.
  const double usual = powers == dimension::velocity       ? 0.5
                       : powers == dimension::acceleration ? -2
                                                           : powers.length;
  dataset.set("a_scaling", labels.cosmology ? of_scale_factor.value_or(usual) : 0.0);
  dataset.set("h_scaling", labels.cosmology ? -static_cast<double>(powers.length + powers.mass) : 0.0);
  dataset.set("to_cgs", units_times_h(labels).of(powers));
}

}  // namespace starling::sim::detail
