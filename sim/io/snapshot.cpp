#include "sim/io/snapshot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "sim/io/storage/hdf5.hpp"
#include "sim/io/storage/whole_file.hpp"
#include "sim/particles/columns.hpp"
#include "sim/particles/types.hpp"

namespace starling::sim {
namespace {

using hdf5::Object;

/// pynbody looks for these in /Parameters once that group exists, and yt in /Header.
void write_space(const Object& group, const SnapshotLabels& labels) {
  const Cosmology cosmology = labels.header_cosmology();
  group.set("BoxSize", labels.header_box_size());  // yt needs one number.
  group.set("Omega0", cosmology.omega_matter);
  group.set("OmegaLambda", cosmology.omega_lambda);
  group.set("HubbleParam", cosmology.h);
}

/// As GADGET states them.
Units units_times_h(const SnapshotLabels& labels) {
  const double h = labels.header_cosmology().h;
  return {labels.units.length * h, labels.units.mass * h, labels.units.velocity};
}

void write_header(const Object& header, const PerType<std::uint64_t>& counts, double time,
                  const SnapshotLabels& labels) {
  static_assert(most_particles <= INT32_MAX, "the counts below have no high word");
  PerType<std::int32_t> in_file{};
  PerType<std::uint32_t> total{};
  for (std::size_t type = 0; type < particle_types; ++type) {
    in_file[type] = static_cast<std::int32_t>(counts[type]);
    total[type] = static_cast<std::uint32_t>(counts[type]);
  }
  header.set("NumPart_ThisFile", in_file);
  header.set("NumPart_Total", total);
  header.set("NumPart_Total_HighWord", PerType<std::uint32_t>{});
  header.set("MassTable", PerType<double>{});
  header.set("Time", time);
  header.set("Redshift", labels.header_cosmology().redshift);
  header.set("NumFilesPerSnapshot", 1);
  write_space(header, labels);
  for (const char* flag :
       {"Flag_Sfr", "Flag_Cooling", "Flag_Feedback", "Flag_StellarAge", "Flag_Metals", "Flag_Entropy_ICs"}) {
    header.set(flag, 0);
  }
  header.set("Flag_DoublePrecision", 1);
}

void write_parameters(const Object& group, const SnapshotLabels& labels, double time) {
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
    group.set(fmt::format("SofteningMaxPhysClass{}", type), labels.gravity.softening[type]);
  }
}

void write_own_group(const Object& group, const SnapshotLabels& labels) {
  constexpr std::array kernels{"cubic spline", "Wendland C2", "Wendland C4"};
  group.set_text("Version", STARLING_VERSION);
  group.set("SnapshotFormat", snapshot_format);
  group.set("ChangesToCome", labels.changes_to_come);
  group.set_text("Kernel", fmt::format("{}; SmoothingLength is the full support radius",
                                       kernels[static_cast<std::size_t>(labels.kernel)]));
  group.write_text("SceneFile", labels.scene);
  group.create_group("Scene").set_all(labels.keys);
}

void write_dimension(const Object& dataset, const Dimension& powers, const SnapshotLabels& labels) {
  dataset.set("length_scaling", static_cast<double>(powers.length));
  dataset.set("mass_scaling", static_cast<double>(powers.mass));
  dataset.set("velocity_scaling", static_cast<double>(powers.velocity));
  // GADGET's comoving velocities are the peculiar ones over the root of the scale factor.
  const double of_scale_factor = powers == dimension::velocity ? 0.5 : powers.length;
  dataset.set("a_scaling", labels.cosmology ? of_scale_factor : 0.0);
  dataset.set("h_scaling", labels.cosmology ? -static_cast<double>(powers.length + powers.mass) : 0.0);
  dataset.set("to_cgs", units_times_h(labels).of(powers));
}

/// pynbody cannot work them out from the energies. They are only for show, so single precision serves.
void write_temperatures(const Object& group, const Particles& particles, double kelvin_per_energy) {
  std::vector<float> temperatures;
  for (std::size_t i = 0; i < particles.internal_energy.size(); ++i) {
    if (particles.type[i] == ParticleType::gas)
      temperatures.push_back(static_cast<float>(kelvin_per_energy * particles.internal_energy[i]));
  }
  std::ignore = group.write<float>("Temperature", temperatures);
}

template <class T>
void write_column(const Object& group, const detail::Field& field, std::span<const T> values,
                  const SnapshotLabels& labels) {
  const std::string name(field.dataset);
  if constexpr (std::is_same_v<T, Vector3d>) {
    write_dimension(group.write<double>(name, {&values.front().x, 3 * values.size()}, 3), field.dimension,
                    labels);
  } else if constexpr (std::is_same_v<T, std::uint64_t>) {
    write_dimension(group.write(name, values), field.dimension, labels);
  } else if constexpr (std::is_same_v<T, double>) {
    if (!is_integer(field.element))
      return write_dimension(group.write(name, values), field.dimension, labels);
    const std::vector<std::uint32_t> whole(values.begin(), values.end());
    write_dimension(group.write<std::uint32_t>(name, whole), field.dimension, labels);
  }
}

void write_type(const Object& group, const Particles& particles, ParticleType type, std::uint64_t count,
                const SnapshotLabels& labels) {
  const auto first =
      static_cast<std::size_t>(std::ranges::find(particles.type, type) - particles.type.begin());
  const bool are_together = std::ranges::all_of(std::span(particles.type).subspan(first, count),
                                                [&](ParticleType other) { return other == type; });
  detail::for_each_column(particles, [&]<class T>(const detail::Field& field, const std::vector<T>& column) {
    if (column.empty() || field.dataset.empty() || !detail::includes(field.carriers, type)) return;
    std::vector<T> gathered;
    gathered.reserve(are_together ? 0 : count);
    for (std::size_t i = first; i < column.size() && !are_together; ++i) {
      if (particles.type[i] == type) gathered.push_back(column[i]);
    }
    write_column(group, field, std::span<const T>(are_together ? &column[first] : gathered.data(), count),
                 labels);
  });
  if (type == ParticleType::gas && labels.kelvin_per_energy > 0)
    write_temperatures(group, particles, labels.kelvin_per_energy);
}

void write_file(const std::filesystem::path& path, const Particles& particles, const SnapshotLabels& labels) {
  detail::check_extra_fields(particles);
  const PerType<std::uint64_t> counts = count_by_type(particles);
  Object file = Object::create_file(path);
  write_header(file.create_group("Header"), counts, particles.time, labels);
  write_parameters(file.create_group("Parameters"), labels, particles.time);
  // Empty, but pynbody reads GADGET-4's unit attributes only if it is there.
  std::ignore = file.create_group("Config");
  write_own_group(file.create_group("Starling"), labels);
  for (std::size_t type = 0; type < particle_types; ++type) {
    if (counts[type] > 0) {
      write_type(file.create_group(fmt::format("PartType{}", type)), particles,
                 static_cast<ParticleType>(type), counts[type], labels);
    }
  }
  file.close();
}

}  // namespace

void write_snapshot(const std::filesystem::path& path, const Particles& particles,
                    const SnapshotLabels& labels) {
  write_whole_file(
      path, [&](const std::filesystem::path& unfinished) { write_file(unfinished, particles, labels); });
}

}  // namespace starling::sim
