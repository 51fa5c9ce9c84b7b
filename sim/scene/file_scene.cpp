#include "sim/scene/file_scene.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "sim/io/file_error.hpp"
#include "sim/io/particle_file.hpp"
#include "sim/particles/types.hpp"
#include "sim/scene/softening.hpp"

namespace starling::sim::detail {
namespace {

std::string names_of(const TypeSet& types) {
  std::string names;
  for (std::size_t type = 0; type < particle_types; ++type) {
    if (types[type]) {
      names += fmt::format("{}{}", names.empty() ? "" : ", ", type_names[type]);
    }
  }
  return names;
}

void refuse_what_cannot_run(const ParticleFile& file, const TypeSet& present) {
  if (file.comoving) {
    throw std::runtime_error("its coordinates are comoving, and Starling cannot run an expanding universe");
  }
  if (file.holds_entropy) {
    throw std::runtime_error(
        "its gas holds entropy in place of internal energy, which Starling cannot convert");
  }
  if (file.lacking.mass.any()) {
    throw std::runtime_error(
        fmt::format("it has no masses for its {} particles", names_of(file.lacking.mass)));
  }
  if (file.lacking.velocity == present) {
    throw std::runtime_error("it has no velocities");
  }
  if (file.lacking.internal_energy) {
    throw std::runtime_error("it has no internal energies for its gas");
  }
}

void number_particles(Particles& particles, const TypeSet& unnumbered) {
  std::uint64_t last = std::ranges::max(particles.id);
  for (std::size_t i = 0; i < particles.size(); ++i) {
    if (unnumbered[index_of(particles.type[i])]) {
      particles.id[i] = ++last;
    }
  }
}

void make_do(ParticleFile& file) {
  if (file.lacking.velocity.any()) {
    file.notes.push_back(fmt::format("the {} particles have no velocities, so they start at rest",
                                     names_of(file.lacking.velocity)));
  }
  if (file.lacking.id.any()) {
    number_particles(file.particles, file.lacking.id);
    file.notes.push_back(
        fmt::format("the {} particles have no IDs, so they get new ones", names_of(file.lacking.id)));
  }
}

bool is_decided(const std::string& key, const ParticleFile& file, const std::vector<Assignment>& users) {
  return file.keys.contains(key) || find_assignment(users, key) != nullptr;
}

void decide_box(ParticleFile& file, const std::vector<Assignment>& users) {
  const auto [x, y, z] = file.box_size;
  if (!(std::min({x, y, z}) >= 0 && x > 0 && std::isfinite(x + y + z))) {
    return;
  }
  file.keys.try_emplace("box.size", std::vector{x, y, z});
  if (!is_decided("box.periodic", file, users)) {
    file.notes.push_back(fmt::format(
        "the file has a box of size {}, but its particles run in open space without --set box.periodic=true",
        x == y && y == z ? fmt::format("{:g}", x) : fmt::format("{:g} x {:g} x {:g}", x, y, z)));
  }
}

}  // namespace

void read_component(Component& component, const std::vector<Assignment>& users, Scene& scene) {
  ParticleFile& file = component.content;
  if (file.format.empty())
    file = read_particle_file(component.recipe.input_file, {.columns = component.recipe.input_columns});
  if (component.gives("input.molecular_weight") && !file.holds_temperature) {
    component.refuse("input.molecular_weight", "is for the gas of a Tipsy file, and here is none");
  }
  if (file.holds_temperature && !component.gives("input.molecular_weight")) {
    file.notes.emplace_back(
        "the gas's temperature field is taken as its internal energy; if it is in kelvin, set "
        "input.molecular_weight and the units");
  }
  naming_file(component.recipe.input_file, [&] { refuse_what_cannot_run(file, types_in(file.particles)); });
  if (component.name.empty()) {
    decide_box(file, users);
  }
  make_do(file);
  for (const std::string& note : file.notes) {
    scene.notes.push_back(component.note(note));
  }
  scene.sources.insert(scene.sources.end(), file.paths.begin(), file.paths.end());
}

std::vector<Assignment> stated_by_file(const Component& component, const std::vector<Assignment>& users,
                                       std::string_view prefix) {
  std::vector<Assignment> stated;
  for (const auto& [key, numbers] : component.content.keys) {
    if (key.starts_with(prefix) && find_assignment(users, key) == nullptr) {
      stated.push_back(stored_assignment(key, numbers, component.recipe.input_file));
    }
  }
  return stated;
}

void convert_temperatures(Component& component, const Scene& scene) {
  if (!component.gives("input.molecular_weight")) return;
  constexpr double boltzmann_over_proton_mass = 8.254400e7;  // erg / (g K), CODATA 2018
  const double per_kelvin = boltzmann_over_proton_mass /
                            (component.recipe.molecular_weight * (scene.settings.gas.gamma - 1)) /
                            scene.units.of(dimension::specific_energy);
  for (double& energy : component.content.particles.internal_energy) energy *= per_kelvin;
}

void decide_file_softening(Component& component, const std::vector<Assignment>& users, Scene& scene) {
  const ParticleFile& file = component.content;
  Recipe stated;
  assign(stated_by_file(component, users, "gravity.softening"), stated);
  component.softening = stated.settings.gravity.softening;

  TypeSet undecided = types_in(file.particles);
  for (std::size_t type = 0; type < particle_types; ++type) {
    if (is_decided("gravity.softening", file, users) ||
        is_decided(fmt::format("gravity.softening.{}", type_names[type]), file, users)) {
      undecided.reset(type);
    }
  }
  if (undecided.none()) {
    return;
  }
  const double softening = choose_softening(file.particles);
  for (std::size_t type = 0; type < particle_types; ++type) {
    if (undecided[type]) {
      component.softening[type] = softening;
    }
  }
  scene.notes.push_back(component.note(
      fmt::format("chose a softening of {:g} ({}) from the particles' spacing; change it with --set "
                  "gravity.softening=VALUE",
                  softening, names_of(undecided))));
}

}  // namespace starling::sim::detail
