#include "sim/scene/file_scene.hpp"

#include <fmt/core.h>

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

TypeSet types_in(const Particles& particles) {
  const PerType<std::uint64_t> counts = count_by_type(particles);
  TypeSet present;
  for (std::size_t type = 0; type < particle_types; ++type) {
    present[type] = counts[type] > 0;
  }
  return present;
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

void decide_gravitational_constant(ParticleFile& file, const std::vector<Assignment>& users) {
  if (is_decided("units.G", file, users)) {
    return;
  }
  const double constant = file.units.value_or(Units{}).gravitational_constant();
  file.keys["units.G"] = {constant};
  file.notes.push_back(fmt::format(
      "{} G = {:g}; change it with --set units.G=VALUE",
      file.units ? "the file's units give" : "the file states no units: assumed kpc, 1e10 Msun and km/s, so",
      constant));
}

void decide_softening(ParticleFile& file, const std::vector<Assignment>& users, TypeSet undecided) {
  const auto key_of = [](std::size_t type) { return fmt::format("gravity.softening.{}", type_names[type]); };
  for (std::size_t type = 0; type < particle_types; ++type) {
    if (is_decided("gravity.softening", file, users) || is_decided(key_of(type), file, users)) {
      undecided.reset(type);
    }
  }
  if (undecided.none()) {
    return;
  }
  const double softening = choose_softening(file.particles);
  for (std::size_t type = 0; type < particle_types; ++type) {
    if (undecided[type]) {
      file.keys[key_of(type)] = {softening};
    }
  }
  file.notes.push_back(
      fmt::format("chose a softening of {:g} ({}) from the particles' spacing; change it with --set "
                  "gravity.softening=VALUE",
                  softening, names_of(undecided)));
}

}  // namespace

std::vector<Assignment> start_from_file(const std::filesystem::path& path,
                                        const std::vector<Assignment>& users, Scene& scene) {
  ParticleFile file = read_particle_file(path);
  const TypeSet present = types_in(file.particles);
  naming_file(path, [&] { refuse_what_cannot_run(file, present); });
  decide_box(file, users);
  make_do(file);
  decide_gravitational_constant(file, users);
  decide_softening(file, users, present);

  std::vector<Assignment> stated;
  for (const auto& [key, numbers] : file.keys) {
    if (find_assignment(users, key) == nullptr) {
      stated.push_back(stored_assignment(key, numbers, path.string()));
    }
  }

  Recipe recipe;
  assign(stated, recipe);
  assign(users, recipe);
  scene.units = file.units.value_or(Units::with_gravitational_constant(recipe.settings.gravity.constant));
  scene.particles = std::move(file.particles);
  scene.notes = std::move(file.notes);
  scene.sources.insert(scene.sources.end(), file.paths.begin(), file.paths.end());
  return stated;
}

}  // namespace starling::sim::detail
