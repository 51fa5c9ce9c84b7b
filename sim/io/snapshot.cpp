#include "sim/io/snapshot.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "sim/io/file_error.hpp"
#include "sim/io/file_part.hpp"
#include "sim/io/hdf5.hpp"

namespace starling::sim {
namespace {

using hdf5::Object;

/// yt needs one number, so a box that is no cube is given as the cube around it. Open space is zero.
double longest_periodic_side(const BoxSettings& box) {
  return std::max(
      {box.periodic[0] ? box.size.x : 0, box.periodic[1] ? box.size.y : 0, box.periodic[2] ? box.size.z : 0});
}

/// pynbody looks for these in /Parameters once that group exists, and yt in /Header.
void write_static_space(const Object& group, const BoxSettings& box) {
  group.set("BoxSize", longest_periodic_side(box));
  group.set("Omega0", 0.0);
  group.set("OmegaLambda", 0.0);
  group.set("HubbleParam", 1.0);
}

void write_header(const Object& header, const PerType<std::uint64_t>& counts, double time,
                  const BoxSettings& box) {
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
  header.set("Redshift", 0.0);
  header.set("NumFilesPerSnapshot", 1);
  write_static_space(header, box);
  for (const char* flag :
       {"Flag_Sfr", "Flag_Cooling", "Flag_Feedback", "Flag_StellarAge", "Flag_Metals", "Flag_Entropy_ICs"}) {
    header.set(flag, 0);
  }
  header.set("Flag_DoublePrecision", 1);
}

void write_parameters(const Object& group, const SnapshotLabels& labels, double time) {
  group.set("UnitLength_in_cm", labels.units.length);
  group.set("UnitMass_in_g", labels.units.mass);
  group.set("UnitVelocity_in_cm_per_s", labels.units.velocity);
  group.set("GravityConstantInternal", labels.gravity.constant);
  group.set("ComovingIntegrationOn", 0);
  group.set("Time_GYR", time * labels.units.time_in_gigayears());
  write_static_space(group, labels.box);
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
  group.set_text("Kernel", fmt::format("{}; SmoothingLength is the full support radius",
                                       kernels[static_cast<std::size_t>(labels.kernel)]));
  const Object scene = group.create_group("Scene");
  for (const auto& [key, numbers] : labels.keys) {
    if (numbers.size() == 1) {
      scene.set(key, numbers.front());
    } else {
      scene.set(key, numbers);
    }
  }
}

/// The powers of the three base units in a quantity's unit.
struct Dimension {
  double length = 0;
  double mass = 0;
  double velocity = 0;
};

void write_dimension(const Object& dataset, const Dimension& powers, const Units& units) {
  dataset.set("length_scaling", powers.length);
  dataset.set("mass_scaling", powers.mass);
  dataset.set("velocity_scaling", powers.velocity);
  dataset.set("a_scaling", 0.0);
  dataset.set("h_scaling", 0.0);
  dataset.set("to_cgs", std::pow(units.length, powers.length) * std::pow(units.mass, powers.mass) *
                            std::pow(units.velocity, powers.velocity));
}

void write_type(const Object& group, const Particles& particles, ParticleType type, std::uint64_t count,
                const Units& units) {
  const auto write = [&]<class T>(const char* name, const std::vector<T>& field, const Dimension& powers) {
    if (field.empty()) {
      return;
    }
    std::vector<T> values;
    values.reserve(count);
    for (std::size_t i = 0; i < field.size(); ++i) {
      if (particles.type[i] == type) {
        values.push_back(field[i]);
      }
    }
    if constexpr (std::is_same_v<T, Vector3d>) {
      write_dimension(group.write<double>(name, detail::components(values), 3), powers, units);
    } else {
      write_dimension(group.write<T>(name, values), powers, units);
    }
  };
  write("Coordinates", particles.position, {.length = 1});
  write("Velocities", particles.velocity, {.velocity = 1});
  write("Masses", particles.mass, {.mass = 1});
  write("ParticleIDs", particles.id, {});
  write("Acceleration", particles.acceleration, {.length = -1, .velocity = 2});
  write("Potential", particles.potential, {.velocity = 2});
  if (type == ParticleType::gas) {
    write("InternalEnergy", particles.internal_energy, {.velocity = 2});
    write("Density", particles.density, {.length = -3, .mass = 1});
    write("SmoothingLength", particles.smoothing_length, {.length = 1});
  }
}

void write_file(const std::filesystem::path& path, const Particles& particles, const SnapshotLabels& labels) {
  const PerType<std::uint64_t> counts = count_by_type(particles);
  Object file = Object::create_file(path);
  write_header(file.create_group("Header"), counts, particles.time, labels.box);
  write_parameters(file.create_group("Parameters"), labels, particles.time);
  // Empty, but pynbody reads GADGET-4's unit attributes only if it is there.
  std::ignore = file.create_group("Config");
  write_own_group(file.create_group("Starling"), labels);
  for (std::size_t type = 0; type < particle_types; ++type) {
    if (counts[type] > 0) {
      write_type(file.create_group(fmt::format("PartType{}", type)), particles,
                 static_cast<ParticleType>(type), counts[type], labels.units);
    }
  }
  file.close();
}

}  // namespace

void write_snapshot(const std::filesystem::path& path, const Particles& particles,
                    const SnapshotLabels& labels) {
  namespace fs = std::filesystem;
  const fs::path unfinished =
      path.parent_path() / fmt::format(".{}.{}.part", path.filename().string(), getpid());
  naming_file(path, [&] {
    // Renaming would replace a device or a pipe, where the user expects to write into it.
    if (fs::exists(path) && !fs::is_regular_file(path)) {
      throw std::runtime_error("exists, and is not an ordinary file");
    }
    try {
      write_file(unfinished, particles, labels);
      fs::rename(unfinished, path);
    } catch (...) {
      std::error_code ignored;
      fs::remove(unfinished, ignored);
      throw;
    }
  });
}

}  // namespace starling::sim
