#include "sim/scene/components/file_gas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <stdexcept>

#include "sim/cooling/primordial.hpp"
#include "sim/generate/tools/random.hpp"
#include "sim/io/totals.hpp"
#include "sim/particles/columns.hpp"
#include "sim/particles/slices.hpp"
#include "sim/scene/loading.hpp"
#include "sim/simulation.hpp"

namespace starling::sim::detail {
namespace {

/// The entropy is P / density^gamma. The densities are Starling's own, so that the pressures are those that
/// it would find, and the CPU's, so that the scene is the same for any device.
void convert_entropies(Particles& particles, Settings settings) {
  settings.gravity.method = GravityMethod::none;
  settings.gravity.constant = 0;
  settings.sinks = {};
  settings.stars = {};
  settings.cooling = {};
  const std::vector<double> density = Simulation(particles, settings, Device::cpu).snapshot().density;
  const double gamma = settings.gas.gamma;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    if (particles.type[i] == ParticleType::gas)
      particles.internal_energy[i] *= std::pow(density[i], gamma - 1) / (gamma - 1);
  }
}

}  // namespace

void deal_with_massless_gas(Component& component) {
  Particles& particles = component.content.particles;
  const std::vector<std::size_t> massless = massless_gas_in(component.content);
  const std::uint64_t count = particles.ranks.sum(massless.size());
  if (count == 0) return;
  const Slices slices = slices_of(particles);
  if (count == slices.total()) throw std::runtime_error("all of its gas has zero mass");
  particles.ranks.agree_on([&] {
    if (component.config.drops_massless_gas || massless.empty()) return;
    throw std::runtime_error(fmt::format(
        "particle {} (gas, ID {}) has zero mass, which gas cannot have; {}=true leaves all {} such out",
        slices.own().first + massless.front(), particles.id[massless.front()],
        key_in_component("input.drop_massless_gas", component.name), count));
  });
  erase_particles(particles, massless);
  if (!types_in(particles)[index_of(ParticleType::gas)]) particles.internal_energy = {};
  component.content.notes.push_back(fmt::format("{} gas particles with no mass are left out", count));
}

void note_piled_gas(Component& component) {
  const Particles& particles = component.content.particles;
  if (!has_energies(particles)) return;
  const std::uint64_t count = total_count(particles);
  // A pile of this size has ten times the pairs that all other particles have, and gets about 30 samples.
  const double root = std::sqrt(static_cast<double>(count));
  const double least = std::max(1000.0, 30 * root);
  std::map<std::array<double, 3>, int> samples_at;
  Random random(0, 0);
  std::vector<std::uint64_t> places(static_cast<std::size_t>(root));
  for (std::uint64_t& place : places) place = random.bits() % count;
  const std::vector<ParticleType> types = fetch<ParticleType>(particles.ranks, particles.type, places);
  for (std::size_t i = 0;
       const auto [x, y, z] : fetch<Vector3d>(particles.ranks, particles.position, places)) {
    if (types[i++] == ParticleType::gas) ++samples_at[{x, y, z}];
  }
  const auto most = std::ranges::max_element(samples_at, {}, [](const auto& entry) { return entry.second; });
  if (most == samples_at.end() || most->second == 1) return;
  const auto [x, y, z] = most->first;
  std::size_t piled = 0;
  for (std::size_t i = 0; i < particles.size(); ++i)
    piled += particles.type[i] == ParticleType::gas && particles.position[i] == Vector3d{x, y, z} ? 1 : 0;
  piled = particles.ranks.sum(piled);
  if (static_cast<double>(piled) < least) return;
  component.content.notes.push_back(fmt::format(
      "{} gas particles lie at the one point ({:g}, {:g}, {:g}). No pressure parts them, and the time for "
      "a step grows as the square of their number: give each its own place, or merge them",
      piled, x, y, z));
}

void find_internal_energies(Component& component, Scene& scene) {
  ParticleFile& file = component.content;
  std::vector<double>& energies = file.particles.internal_energy;
  const GasSettings& gas = scene.settings.gas;
  if (!has_energies(file.particles)) return;
  if (!scene.has_units && (component.gives("input.temperature") || component.gives("input.molecular_weight")))
    scene.notes.push_back(component.note("its temperature is in kelvin: " + note_on_made_up_units(scene)));
  if (component.gives("input.temperature")) {
    // Hydrogen and helium, which are ionised from about this temperature on.
    const double kelvin = component.config.temperature;
    const double weight = component.gives("input.molecular_weight") ? component.config.molecular_weight
                          : scene.settings.cooling.is_on()
                              ? PrimordialGas(std::max(kelvin, 1.0)).at(1, {}).weight
                          : kelvin < 1e4 ? neutral_molecular_weight
                                         : ionised_molecular_weight;
    for (std::size_t i = 0; i < energies.size(); ++i) {
      if (file.particles.type[i] == ParticleType::gas)
        energies[i] = kelvin / kelvin_per_energy(scene, weight);
    }
  } else if (file.lacking.internal_energy && gas.eos == EquationOfState::ideal) {
    if (scene.why_it_cannot_run.empty())
      throw std::runtime_error("it has no internal energies for its gas, which only gas.eos = ideal needs");
  } else if (file.lacking.internal_energy) {
    for (std::size_t i = 0; i < energies.size(); ++i) {
      if (file.particles.type[i] == ParticleType::gas)
        energies[i] = gas.sound_speed * gas.sound_speed / (gas.gamma - 1);
    }
  } else if (file.holds_entropy) {
    convert_entropies(file.particles, scene.settings);
  } else if (component.gives("input.molecular_weight")) {
    const double kelvin = kelvin_per_energy(scene, component.config.molecular_weight);
    for (double& energy : energies) energy /= kelvin;
  }
}

}  // namespace starling::sim::detail
