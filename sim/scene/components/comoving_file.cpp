// Each code's conventions, turned into GADGET's: the time is the scale factor, velocities are the peculiar
// ones over its root, and internal energies are physical (Springel 2005).
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "sim/particles/slices.hpp"
#include "sim/scene/components/cosmology.hpp"
#include "sim/time/expansion.hpp"

namespace starling::sim::detail {
namespace {

void scale_velocities(Particles& particles, double factor) {
  for (Vector3d& velocity : particles.velocity) velocity = factor * velocity;
}

void take_swift_snapshot(ParticleFile& file) {
  const double a = file.particles.time;
  const auto gamma = file.keys.find("gas.gamma");
  const double heat = std::pow(a, -3 * ((gamma != file.keys.end() ? gamma->second.front() : 5.0 / 3) - 1));
  scale_velocities(file.particles, 1 / std::sqrt(a));
  for (double& energy : file.particles.internal_energy) energy *= heat;
}

bool fills_tipsy_box(const ParticleFile& file) {
  if (!file.format.starts_with("Tipsy")) return false;
  const auto [low, high] = bounds_of(file.particles);
  const double reach = std::max({-low.x, -low.y, -low.z, high.x, high.y, high.z});
  return reach > 0.4 && reach < 0.501 && total_mass(file.particles) < 1.01;
}

/// A box of side 1 about the origin, with G = 1 and a critical density of 1. Velocities are dx/dt.
void take_tipsy_box(Component& component) {
  ParticleFile& file = component.content;
  for (Vector3d& position : file.particles.position) position += Vector3d{0.5, 0.5, 0.5};
  scale_velocities(file.particles, std::sqrt(file.particles.time));
  file.box_size = {1, 1, 1};
  file.cosmology.omega_matter = total_mass(file.particles);
  file.cosmology.omega_lambda = 1 - file.cosmology.omega_matter;
  const bool has_size = component.gives("units.length");
  const double length = has_size ? component.config.units.length : 1e8 * cgs::parsec / file.cosmology.h;
  const double velocity = length * file.cosmology.h * hubble_over_h / std::sqrt(8 * std::numbers::pi / 3);
  file.units = {length, length * velocity * velocity / cgs::newton_constant, velocity};
  file.keys["units.G"] = {1};
  if (!has_size)
    file.notes.emplace_back(
        "a Tipsy box has no size, so it is labelled as 100 Mpc/h; set units.length to its side");
}

/// The mean density tells kpc from Mpc, and whether units that were meant for SWIFT hold h.
void find_units_by_density(Component& component, const SceneConfig& given) {
  ParticleFile& file = component.content;
  const double h = file.cosmology.h;
  const double omega = given.settings.cosmology.expands() ? given.settings.cosmology.omega_matter
                                                          : file.cosmology.omega_matter;
  const auto [x, y, z] = file.box_size.x > 0 ? file.box_size : given.settings.box.size;
  const auto misfit = [&](const Units& units) {
    const CosmologySettings cosmology{.omega_matter = omega, .hubble = h * hubble_over_h * units.time()};
    return std::abs(std::log(total_mass(file.particles) / (x * y * z) /
                             mean_matter_density(cosmology, units.gravitational_constant())));
  };
  const auto over_h = [&](const Units& units) {
    return Units{units.length / h, units.mass / h, units.velocity};
  };

  if (!file.units && !component.gives("units.G") && !component.gives("units.length")) {
    const Units large = over_h({1e3 * gadget_units.length, gadget_units.mass, gadget_units.velocity});
    if (misfit(large) < 3) {
      file.units = large;
      file.notes.emplace_back("by its mean density, the file's lengths are in Mpc/h");
    }
  } else if (file.units && file.has_swift_units) {
    const bool is_gadgets = misfit(over_h(*file.units)) < misfit(*file.units);
    if (is_gadgets) file.units = over_h(*file.units);
    if (component.gives("input.peculiar_velocities")) return;
    component.config.has_peculiar_velocities = !is_gadgets;
    file.notes.push_back(fmt::format(
        "by its mean density the file has {} conventions, so its velocities are taken as {}; "
        "input.peculiar_velocities says otherwise",
        is_gadgets ? "GADGET's" : "SWIFT's", is_gadgets ? "peculiar ones over the root of a" : "peculiar"));
  }
}

void take_given_h(ParticleFile& file, double h) {
  if (file.units && file.units_hold_h) {
    file.units->length *= file.cosmology.h / h;
    file.units->mass *= file.cosmology.h / h;
  }
  file.cosmology.h = h;
}

}  // namespace

void decide_comoving(Component& component, const std::vector<Assignment>& users) {
  ParticleFile& file = component.content;
  SceneConfig given;
  assign(users, given);
  const bool is_told = find_assignment(users, "cosmology.comoving") != nullptr;
  if (is_told || given.settings.cosmology.expands() || component.gives("input.redshift")) {
    file.comoving = !is_told || given.comoving;
    std::erase_if(file.notes, [](const std::string& note) {
      return note.find("cosmology.comoving") != std::string::npos;
    });
  } else if (file.particles.time > 0 && file.particles.time <= 1 && fills_tipsy_box(file)) {
    file.notes.emplace_back(
        "it may be a cosmic box, but runs in static space without cosmology.comoving=true");
  }
  if (!file.comoving) {
    std::erase_if(file.keys, [](const auto& key) { return key.first.starts_with("cosmology."); });
    return;
  }

  double& a = file.particles.time;
  Cosmology& header = file.cosmology;
  const bool is_from_swift = std::exchange(header.has_swift_conventions, false);
  if (component.gives("input.redshift")) {
    a = 1 / (1 + component.config.redshift);
  } else if (header.omega_matter == 0 && header.redshift == 0 && !is_from_swift) {
    if (!fills_tipsy_box(file))
      file.notes.emplace_back(
          "the file has no cosmology, so its time is taken for the scale factor, and its velocities for "
          "GADGET's");
  } else if (is_from_swift || std::abs(a * (1 + header.redshift) - 1) > 1e-3) {
    a = 1 / (1 + header.redshift);
  }
  header.redshift = a > 0 ? 1 / a - 1 : 0;
  if (find_assignment(users, "cosmology.h") != nullptr) take_given_h(file, given.settings.cosmology.h);

  if (is_from_swift) return take_swift_snapshot(file);
  if (fills_tipsy_box(file) && a > 0) return take_tipsy_box(component);
  find_units_by_density(component, given);
  if (component.config.has_peculiar_velocities && a > 0) scale_velocities(file.particles, 1 / std::sqrt(a));
}

}  // namespace starling::sim::detail
