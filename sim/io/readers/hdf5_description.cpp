#include "sim/io/readers/hdf5_description.hpp"

#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

#include "sim/io/readers/file_part.hpp"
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

void read_cosmology(const Object& file, ParticleFile& content) {
  const auto swift = [&](const char* name) { return find(file, {"Cosmology"}, name); };
  const auto either = [&](const char* name, const char* other) {
    return find(file, name).value_or(find(file, other).value_or(0));
  };
  content.cosmology = {
      .redshift = find(file, "Redshift").value_or(0),
      .omega_matter = swift("Omega_m").value_or(either("Omega0", "Omega_Matter")),
      .omega_lambda = swift("Omega_lambda").value_or(either("OmegaLambda", "Omega_Lambda")),
      .h = usable_h(swift("h").value_or(find(file, "HubbleParam").value_or(1))),
      .has_swift_conventions = find(file, "Scale-factor").has_value(),
      .omega_baryon = swift("Omega_b").value_or(either("OmegaBaryon", "Omega_Baryon")),
      .omega_radiation = swift("Omega_r").value_or(find(file, "Omega_Radiation").value_or(0))};
  // Some of SWIFT's versions and its makers of initial conditions state only the parts.
  if (const auto cold = swift("Omega_cdm"); cold && content.cosmology.omega_matter == 0)
    content.cosmology.omega_matter = *cold + content.cosmology.omega_baryon;
  if (const auto flag = find(file, "ComovingIntegrationOn")) {
    content.comoving = *flag != 0;
  } else if (const auto is_cosmological = swift("Cosmological run")) {
    content.comoving = *is_cosmological != 0;
  } else if (content.cosmology.has_swift_conventions) {
    content.comoving = content.cosmology.redshift > 1e-6;
  } else {
    guess_whether_comoving(content);
  }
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

std::optional<Units> if_usable(const Units& units) {
  const auto usable = [](double unit) { return std::isfinite(unit) && unit > 0; };
  return usable(units.length) && usable(units.mass) && usable(units.velocity) ? std::optional(units)
                                                                              : std::nullopt;
}

std::optional<Units> swift_units(const Object& file, const char* group) {
  const auto unit = [&](const char* name) { return find(file, {group}, name).value_or(0); };
  const double length = unit("Unit length in cgs (U_L)");
  return if_usable({length, unit("Unit mass in cgs (U_M)"), length / unit("Unit time in cgs (U_t)")});
}

/// GADGET and AREPO state their units of length and mass times h, comoving or not. GIZMO and SWIFT do not.
void read_units(const Object& file, ParticleFile& content) {
  const auto unit = [&](const char* name) { return find(file, name).value_or(0); };
  const auto times_h =
      if_usable({unit("UnitLength_in_cm"), unit("UnitMass_in_g"), unit("UnitVelocity_in_cm_per_s")});
  const auto gizmo =
      if_usable({unit("UnitLength_In_CGS"), unit("UnitMass_In_CGS"), unit("UnitVelocity_In_CGS")});
  content.units = times_h ? times_h : gizmo ? gizmo : swift_units(file, "Units");
  content.units_hold_h = times_h.has_value();
  content.has_swift_units = content.units && !times_h && !gizmo;
  const double h = content.cosmology.h;
  if (!times_h || h == 1) return;
  content.units = {times_h->length / h, times_h->mass / h, times_h->velocity};
  content.keys.try_emplace("units.G", std::vector{times_h->gravitational_constant()});
  content.notes.push_back(
      fmt::format("the file's units of length and mass are divided by its HubbleParam, h = {:g}", h));
}

std::string softening_key(std::size_t type) { return fmt::format("gravity.softening.{}", type_names[type]); }

/// A cap that is no less than the comoving softening does nothing until today.
void state_softening(std::size_t type, std::optional<double> comoving, std::optional<double> cap,
                     SceneKeys& keys) {
  if (comoving) keys[softening_key(type)] = {*comoving};
  if (comoving && cap && *cap > 0 && *cap < *comoving)
    keys[fmt::format("gravity.physical_softening.{}", type_names[type])] = {*cap};
}

void read_gizmo_keys(const Object& file, SceneKeys& keys) {
  const std::optional<Object> header = file.child("Header");
  if (!header) return;
  if (const auto constant = find(file, "Gravitational_Constant_In_Code_Inits")) keys["units.G"] = {*constant};
  const std::vector<double> supports = header->numbers("Fixed_ForceSoftening_Keplerian_Kernel_Extent");
  for (std::size_t type = 0; type < std::min(supports.size(), particle_types); ++type) {
    if (supports[type] > 0) keys[softening_key(type)] = {supports[type] / 2.8};
  }
}

/// SWIFT states these in its internal units, which need not be the snapshot's.
void read_swift_keys(const Object& file, bool is_comoving, SceneKeys& keys) {
  const std::optional<Units> stored = swift_units(file, "Units");
  if (!stored) return;
  const Units internal = swift_units(file, "InternalCodeUnits").value_or(*stored);
  const auto in_stored = [&](const Dimension& powers) { return internal.of(powers) / stored->of(powers); };
  if (const std::optional<Object> constants = file.child("PhysicalConstants")) {
    if (const auto constant = find(*constants, {"InternalUnits"}, "newton_G"))
      keys["units.G"] = {*constant * in_stored({.length = 1, .mass = -1, .velocity = 2})};
  }
  for (const auto& [type, kind] : {std::pair{ParticleType::gas, "baryon"},
                                   {ParticleType::halo, "DM"},
                                   {ParticleType::bulge, "baryon"},
                                   {ParticleType::star, "baryon"},
                                   {ParticleType::sink, "baryon"}}) {
    const auto softening = [&, of = kind](const char* which) -> std::optional<double> {
      const auto stated =
          find(file, {"GravityScheme"},
               fmt::format("{} {} softening length (Plummer equivalent) [internal units]", which, of));
      return stated > 0 ? std::optional(stated.value_or(0) * in_stored(dimension::length)) : std::nullopt;
    };
    const auto cap = softening("Maximal physical");
    state_softening(index_of(type), is_comoving && softening("Comoving") ? softening("Comoving") : cap, cap,
                    keys);
  }
  for (const auto& [key, name] : {std::pair{"cosmology.w0", "w_0"}, {"cosmology.wa", "w_a"}}) {
    if (const auto value = find(file, {"Cosmology"}, name)) keys[key] = {*value};
  }
}

void note_swift_types(const Object& file, const PerType<std::uint64_t>& counts, ParticleFile& content) {
  if (!file.child("InternalCodeUnits") && !swift_units(file, "Units")) return;
  for (const auto& [type, meaning] :
       {std::pair{2, "background dark matter"}, {3, "sinks, but here swallow nothing"}, {5, "black holes"}}) {
    if (counts[type] > 0) {
      content.notes.push_back(fmt::format("in SWIFT the particles of type {} are {}; Starling calls them {}",
                                          type, meaning, type_names[type]));
    }
  }
}

/// A snapshot has no count of steps to go on from. Those of earlier releases do not say whether all were
/// made.
void read_scene_of_run(const Object& file, ParticleFile& content) {
  const std::optional<Object> own = file.child("Starling");
  const std::optional<Object> scene = own ? own->child("SceneFile") : std::nullopt;
  if (scene) content.scene_text = scene->read_text();
  if (find(file, {"Starling"}, "ChangesToCome") == 0.0 ||
      content.scene_text.find("\n[change.") == std::string::npos)
    return;
  content.notes.emplace_back(
      "the changes that its run had still to make are not made from a snapshot; to keep them, --resume that "
      "run, or give them again as [change.N]");
}

/// Each type points to a softening "Class" in GADGET-4, and to a softening "Type" in AREPO.
std::optional<double> read_softening(const Object& file, std::size_t type, const char* which) {
  for (const char* word : {"Class", "Type"}) {
    if (const auto number = find(file, fmt::format("Softening{}OfPartType{}", word, type))) {
      return find(file, fmt::format("Softening{}{}{:.0f}", which, word, *number));
    }
  }
  return std::nullopt;
}

SceneKeys read_keys(const Object& file, bool is_comoving) {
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
    state_softening(type, read_softening(file, type, "Comoving"),
                    is_comoving ? read_softening(file, type, "MaxPhys") : std::nullopt, keys);
  }
  read_gizmo_keys(file, keys);
  read_swift_keys(file, is_comoving, keys);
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

void read_description(const Object& file, const PerType<std::uint64_t>& counts, ParticleFile& content) {
  content.particles.time = find(file, {"Header"}, "Time").value_or(0);
  content.box_size = read_box_size(file);
  read_cosmology(file, content);
  content.holds_entropy =
      counts[index_of(ParticleType::gas)] > 0 && find(file, "Flag_Entropy_ICs").value_or(0) != 0;
  content.keys = read_keys(file, content.comoving);
  read_units(file, content);
  if (content.units) content.units->is_chosen = find(file, {"Starling"}, "ChoseUnits").has_value();
  if (const double dimensions = find(file, {"Header"}, "Dimension").value_or(3); dimensions != 3)
    content.foreign_physics =
        fmt::format("its Header/Dimension is {:g}, and Starling has three dimensions", dimensions);
  note_swift_types(file, counts, content);
  read_scene_of_run(file, content);
}

}  // namespace starling::sim::detail
