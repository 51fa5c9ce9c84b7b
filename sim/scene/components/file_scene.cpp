#include "sim/scene/components/file_scene.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "sim/io/particle_file.hpp"
#include "sim/io/storage/file_error.hpp"
#include "sim/particles/slices.hpp"
#include "sim/particles/types.hpp"
#include "sim/scene/components/bodies.hpp"
#include "sim/scene/components/cosmology.hpp"
#include "sim/scene/components/file_gas.hpp"
#include "sim/scene/components/softening.hpp"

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

void refuse_what_is_lacking(const ParticleFile& file, const TypeSet& present) {
  if (file.lacking.mass.any()) {
    throw std::runtime_error(
        fmt::format("it has no masses for its {} particles", names_of(file.lacking.mass)));
  }
  if (file.lacking.velocity == present && !file.comoving) {  // That one is only to be seen.
    throw std::runtime_error("it has no velocities");
  }
}

void number_particles(Particles& particles, const TypeSet& unnumbered) {
  std::ignore = particles.ranks.in_turn(largest_id(particles), [&](std::uint64_t& last) {
    for (std::size_t i = 0; i < particles.size(); ++i) {
      if (unnumbered[index_of(particles.type[i])]) particles.id[i] = ++last;
    }
  });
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

/// A cosmic box is periodic, but a piece that was cut from one is better seen alone.
bool fills_cosmic_box(const ParticleFile& file) {
  if (!file.comoving) return false;
  const Box<double> bounds = bounds_of(file.particles);
  return bounds.high.x - bounds.low.x > file.box_size.x / 2;
}

void decide_box(ParticleFile& file, const std::vector<Assignment>& users) {
  if (file.comoving && find_assignment(users, "box.size") != nullptr)
    file.keys.try_emplace("box.periodic", std::vector{1.0, 1.0, 1.0});
  const auto [x, y, z] = file.box_size;
  if (!(std::min({x, y, z}) >= 0 && x > 0 && std::isfinite(x + y + z))) {
    return;
  }
  file.keys.try_emplace("box.size", std::vector{x, y, z});
  if (fills_cosmic_box(file)) file.keys.try_emplace("box.periodic", std::vector{1.0, 1.0, 1.0});
  if (!file.comoving && !is_decided("box.periodic", file, users)) {
    file.notes.push_back(fmt::format(
        "the file has a box of size {}, but its particles run in open space without --set box.periodic=true",
        x == y && y == z ? fmt::format("{:g}", x) : fmt::format("{:g} x {:g} x {:g}", x, y, z)));
  }
}

}  // namespace

void read_component(Component& component, const std::vector<Assignment>& users, Scene& scene) {
  ParticleFile& file = component.content;
  if (file.format.empty())
    file = read_particle_file(component.config.input_file, {.columns = component.config.input_columns,
                                                            .skip_rows = component.config.skip_rows,
                                                            .ranks = component.ranks});
  if (component.gives("input.molecular_weight") && !file.holds_temperature &&
      !component.gives("input.temperature")) {
    component.refuse("input.molecular_weight", "is for the gas of a Tipsy file, and here is none");
  }
  if (file.holds_temperature && !component.gives("input.molecular_weight") &&
      !component.gives("input.temperature")) {
    file.notes.emplace_back(
        "the gas's temperature field is taken as its internal energy; if it is in kelvin, set "
        "input.molecular_weight and the units");
  }
  if (file.holds_entropy) {
    file.notes.emplace_back(
        "the gas holds entropies, which become internal energies by its densities and gas.gamma");
  }
  decide_comoving(component, users);
  if (!file.foreign_physics.empty())
    scene.why_it_cannot_run = fmt::format("{}: {}", component.config.input_file, file.foreign_physics);
  naming_file(component.config.input_file, [&] {
    refuse_what_is_lacking(file, types_in(file.particles));
    deal_with_massless_gas(component);
  });
  note_piled_gas(component);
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
      stated.push_back(stored_assignment(
          key, numbers, component.model != nullptr ? component.label() : component.config.input_file));
    }
  }
  return stated;
}

void decide_file_softening(Component& component, const std::vector<Assignment>& users, bool are_points,
                           Scene& scene) {
  const ParticleFile& file = component.content;
  SceneConfig stated;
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
  if (scene.settings.cosmology.expands()) {
    const PerType<double> fitting = cosmic_softening(file.particles, scene.settings);
    std::string chosen;
    for (std::size_t type = 0; type < particle_types; ++type) {
      if (!undecided[type]) continue;
      component.softening[type] = fitting[type];
      chosen += fmt::format("{}{:.4g} ({})", chosen.empty() ? "" : ", ", fitting[type], type_names[type]);
    }
    scene.notes.push_back(
        fmt::format("chose a comoving softening of {} from the mean spacing; change it with --set "
                    "gravity.softening=VALUE",
                    chosen));
    return;
  }
  if (are_points) {
    scene.notes.push_back(
        component.note("so few particles are taken for point masses, with no softening; set "
                       "gravity.softening to give them a size"));
    return;
  }
  const double rock = has_extra(file.particles, "material") ? mass_of_gas_particle(file.particles) : 0;
  const double softening =
      rock > 0 ? softening_of_rock(rock, scene.units) : choose_softening(file.particles, file.sampled_from);
  for (std::size_t type = 0; type < particle_types; ++type) {
    if (undecided[type]) {
      component.softening[type] = softening;
    }
  }
  scene.notes.push_back(component.note(
      fmt::format("chose a softening of {:g} ({}) from the particles' spacing; change it with --set "
                  "gravity.softening=VALUE",
                  softening, names_of(undecided))));
  if (rock > 0) return;
  if (const std::string doubt =
          doubt_about_softening(file.particles, softening, scene.settings.gravity.constant);
      !doubt.empty())
    scene.notes.push_back(component.note(doubt));
}

}  // namespace starling::sim::detail
