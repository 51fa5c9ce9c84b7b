#include "sim/io/hdf5_description.hpp"

#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

#include "sim/io/file_part.hpp"
#include "sim/io/snapshot.hpp"

namespace starling::sim::detail {
namespace {

using hdf5::Object;

/// The first number of an attribute, from the first of `groups` that has it.
std::optional<double> find(const Object& file, std::initializer_list<const char*> groups,
                           const std::string& attribute) {
  for (const char* name : groups) {
    if (const std::optional<Object> group = file.child(name)) {
      if (const std::vector<double> numbers = group->numbers(attribute); !numbers.empty()) {
        return numbers.front();
      }
    }
  }
  return std::nullopt;
}

std::optional<double> find(const Object& file, const std::string& attribute) {
  return find(file, {"Header", "Parameters", "Units"}, attribute);
}

bool is_comoving(const Object& file, double time) {
  if (const auto flag = find(file, "ComovingIntegrationOn")) {
    return *flag != 0;
  }
  if (const auto flag = find(file, {"Cosmology"}, "Cosmological run")) {
    return *flag != 0;
  }
  return looks_comoving(find(file, "Scale-factor").value_or(time), find(file, "Redshift").value_or(0),
                        find(file, "Omega0").value_or(0));
}

/// SWIFT gives a side for each axis.
Vector3d read_box_size(const Object& file) {
  if (const std::optional<Object> header = file.child("Header")) {
    if (const std::vector<double> sides = header->numbers("BoxSize"); sides.size() == 3) {
      return {sides[0], sides[1], sides[2]};
    }
  }
  const double side = find(file, "BoxSize").value_or(0);
  return {side, side, side};
}

std::optional<Units> read_units(const Object& file) {
  const auto gadget = [&](const char* name) { return find(file, name).value_or(0); };
  const auto swift = [&](const char* name) { return find(file, {"Units"}, name).value_or(0); };
  const double swift_length = swift("Unit length in cgs (U_L)");
  const Units as_gadget{.length = gadget("UnitLength_in_cm"),
                        .mass = gadget("UnitMass_in_g"),
                        .velocity = gadget("UnitVelocity_in_cm_per_s")};
  const Units as_gizmo{.length = gadget("UnitLength_In_CGS"),
                       .mass = gadget("UnitMass_In_CGS"),
                       .velocity = gadget("UnitVelocity_In_CGS")};
  const Units as_swift{.length = swift_length,
                       .mass = swift("Unit mass in cgs (U_M)"),
                       .velocity = swift_length / swift("Unit time in cgs (U_t)")};
  const auto usable = [](double unit) { return std::isfinite(unit) && unit > 0; };
  for (const Units& units : {as_gadget, as_gizmo, as_swift}) {
    if (usable(units.length) && usable(units.mass) && usable(units.velocity)) {
      return units;
    }
  }
  return std::nullopt;
}

/// Each type points to a softening "Class" in GADGET-4, and to a softening "Type" in AREPO.
std::optional<double> read_softening(const Object& file, std::size_t type) {
  for (const char* word : {"Class", "Type"}) {
    if (const auto number = find(file, fmt::format("Softening{}OfPartType{}", word, type))) {
      return find(file, fmt::format("SofteningComoving{}{:.0f}", word, *number));
    }
  }
  return std::nullopt;
}

SceneKeys read_keys(const Object& file) {
  SceneKeys keys;
  if (const std::optional<Object> own = file.child("Starling")) {
    if (const std::optional<Object> scene = own->child("Scene")) {
      keys = scene->all_numbers();
      // Format 1 was written by a scheme with neither a viscosity switch nor conduction.
      if (keys.contains("gas.viscosity") && keys.try_emplace("gas.conduction", std::vector{0.0}).second) {
        keys.try_emplace("gas.viscosity_floor", keys["gas.viscosity"]);
      }
      return keys;
    }
  }
  // Zero asks GADGET to work G out from the units.
  if (const double constant = find(file, "GravityConstantInternal").value_or(0); constant != 0) {
    keys["units.G"] = {constant};
  }
  if (const auto gamma = find(file, {"HydroScheme"}, "Adiabatic index")) {
    keys["gas.gamma"] = {*gamma};
  }
  for (std::size_t type = 0; type < particle_types; ++type) {
    if (const auto softening = read_softening(file, type)) {
      keys[fmt::format("gravity.softening.{}", type_names[type])] = {*softening};
    }
  }
  return keys;
}

}  // namespace

void require_known_snapshot_version(const Object& file) {
  if (const double version = find(file, {"Starling"}, "SnapshotFormat").value_or(0);
      version > snapshot_format) {
    throw std::runtime_error(
        fmt::format("its snapshot format is {}, but this Starling reads up to {}: use a newer one", version,
                    snapshot_format));
  }
}

void read_description(const Object& file, ParticleFile& content) {
  content.particles.time = find(file, {"Header"}, "Time").value_or(0);
  content.box_size = read_box_size(file);
  content.comoving = is_comoving(file, content.particles.time);
  content.holds_entropy =
      !content.particles.internal_energy.empty() && find(file, "Flag_Entropy_ICs").value_or(0) != 0;
  content.units = read_units(file);
  content.keys = read_keys(file);
}

}  // namespace starling::sim::detail
