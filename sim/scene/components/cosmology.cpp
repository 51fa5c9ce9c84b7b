#include "sim/scene/components/cosmology.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "sim/host/words.hpp"
#include "sim/particles/slices.hpp"
#include "sim/time/expansion.hpp"

namespace starling::sim::detail {
namespace {

bool is_cosmic(const Component& component) {
  return component.model != nullptr ? component.model->is_cosmic : component.content.comoving;
}

void refuse_cosmic_keys(const std::vector<Assignment>& users) {
  for (const Assignment& given : users) {
    const std::string_view key = parameter_of(given).key;
    if (key == "cosmology.comoving") {
      if (numbers_of(given).front() != 0)
        throw std::runtime_error(given.origin + ": only a file can be comoving, and this scene has none");
    } else if (key.starts_with("cosmology.") ||
               (is_listed(key, " output.redshifts gravity.physical_softening input.peculiar_velocities ") &&
                std::ranges::any_of(numbers_of(given), [](double number) { return number != 0; }))) {
      throw std::runtime_error(fmt::format(
          "{}: {} needs an expanding universe: a comoving file, or the model cosmic-box", given.origin, key));
    }
  }
}

void refuse_times_with_units(const std::vector<Assignment>& users) {
  for (const Assignment& given : users) {
    if (std::vector one{given}; parameter_of(given).unit == "time" && convert_quantities(one, {})) {
      throw std::runtime_error(
          fmt::format("{}: in an expanding universe the time is the scale factor, so {} takes no unit",
                      given.origin, given.key));
    }
  }
}

/// Planck Collaboration (2020, A&A 641, A6), with the neutrinos counted as cold matter.
void state_cosmic_model(Component& component) {
  for (const char* key : {"units.length", "units.mass", "units.velocity", "units.G", "cosmology.comoving"}) {
    if (component.gives(key))
      component.refuse(key, "cannot be used, as cosmic-box is comoving, in Mpc/h, 1e10 Msun/h and km/s");
  }
  CosmicRequest& request = component.config.request.cosmic;
  if (!request.spectrum.empty() && component.gives("cosmology.n_s"))
    component.refuse("cosmology.n_s", "cannot be used, as generate.spectrum gives the shape");
  if (!request.spectrum.empty() && !component.gives("cosmology.sigma8")) request.sigma8 = 0;

  ParticleFile& file = component.content;
  const CosmologySettings& given = component.config.settings.cosmology;
  const double h = component.gives("cosmology.h") ? given.h : 0.6766;
  file.comoving = true;
  file.cosmology = {.redshift = request.redshift, .omega_matter = 0.3111, .omega_lambda = 1 - 0.3111, .h = h};
  file.particles.time = 1 / (1 + request.redshift);
  file.units = {1e6 * cgs::parsec / h, 1e10 * cgs::solar_mass / h, 1e5};
  file.keys = {{"cosmology.omega_b", {std::min(0.04897, given.expands() ? given.omega_matter / 2 : 1)}},
               {"box.size", {100}},
               {"box.periodic", {1}}};
}

std::string obstacle_to_expanding(const Component& component, Scene& scene) {
  const ParticleFile& file = component.content;
  const Settings& settings = scene.settings;
  if (!settings.cosmology.expands())
    return "its coordinates are comoving, but it has no cosmology: set cosmology.omega_m and cosmology.h, or "
           "cosmology.comoving=false";
  if (!(file.particles.time > 0)) return "its time is no scale factor: set input.redshift";
  const auto [x, y, z] = settings.box.size;
  if (settings.box.periodic != std::array{true, true, true})
    return "an expanding universe needs a whole periodic box: set box.size and box.periodic=true, or "
           "cosmology.comoving=false";
  if (settings.cosmology.omega_baryon >= settings.cosmology.omega_matter && component.model != nullptr)
    return "cosmology.omega_b must be below cosmology.omega_m, which includes it";
  if (component.model != nullptr) {
    if (component.config.request.cosmic.has_gas && settings.cosmology.omega_baryon == 0)
      return "generate.baryons needs a cosmology.omega_b above zero";
    return x == y && y == z ? "" : "box.size must be a cube's";
  }
  if (file.lacking.velocity.any()) return "it has no velocities";
  if (file.lacking.internal_energy && !component.gives("input.temperature"))
    return "it has no internal energies for its gas: set input.temperature";
  if (!settings.gravity.is_mutual()) return "";

  const double omega = settings.cosmology.omega_matter;
  const double found = omega * total_mass(file.particles) /
                       (x * y * z * mean_matter_density(settings.cosmology, settings.gravity.constant));
  const std::string mismatch = fmt::format(
      "its particles' mass gives omega_m = {:.5g}, but cosmology.omega_m is {:.5g}", found, omega);
  // Massive neutrinos, which have no particles, account for up to a few percent.
  if (std::abs(found / omega - 1) > 0.05) return mismatch + "; check that key, box.size and the units";
  if (std::abs(found / omega - 1) > 0.002)
    scene.notes.push_back(mismatch + "; the rest is taken to be smooth");
  return "";
}

}  // namespace

void state_cosmology(std::vector<Component>& components, const std::vector<Assignment>& users, Scene& scene) {
  const auto cosmic = std::ranges::find_if(components, is_cosmic);
  if (cosmic == components.end()) return refuse_cosmic_keys(users);
  if (components.size() > 1 || !cosmic->name.empty()) {
    const char* cause =
        "is comoving, so it must be the scene's only source of particles, and not a component";
    if (cosmic->model != nullptr) cosmic->refuse("generate.model", cause);
    scene.why_it_cannot_run = fmt::format("{} {}", cosmic->config.input_file, cause);
    scene.cosmology = cosmic->content.cosmology;
    return;
  }
  refuse_times_with_units(users);
  if (cosmic->model != nullptr) state_cosmic_model(*cosmic);
  for (const char* key : {"cosmology.sigma8", "cosmology.n_s"}) {
    if (cosmic->model == nullptr && cosmic->gives(key))
      cosmic->refuse(key, "cannot be used, as the particles come from the file " + cosmic->config.input_file);
  }
  if (!cosmic->config.request.cosmic.spectrum.empty())
    scene.sources.emplace_back(cosmic->config.request.cosmic.spectrum);

  const Cosmology& header = scene.cosmology.emplace(cosmic->content.cosmology);
  SceneKeys& keys = cosmic->content.keys;
  const auto state = [&](const char* key, double value) { keys.try_emplace(key, std::vector{value}); };
  state("cosmology.h", header.h);
  state("time.levels", automatic_levels);
  if (!cosmic->gives("time.steps")) state("time.end", 1);
  if (header.omega_matter <= 0 || header.omega_matter > 10) return;
  state("cosmology.omega_m", header.omega_matter);
  if (header.omega_baryon > 0) state("cosmology.omega_b", header.omega_baryon);
  if (header.omega_radiation > 0) state("cosmology.omega_r", header.omega_radiation);
  // One that is flat stays so when the user changes the matter or adds radiation.
  if (std::abs(1 - header.omega_matter - header.omega_lambda - header.omega_radiation) > 1e-3) {
    state("cosmology.omega_lambda", header.omega_lambda);
  } else if (cosmic->gives("cosmology.omega_m") || cosmic->gives("cosmology.omega_r")) {
    keys.erase("cosmology.omega_lambda");
  }
}

void complete_cosmology(const std::vector<Assignment>& keys, CosmologySettings& cosmology, Scene& scene) {
  if (!cosmology.expands()) {
    cosmology = {};
    return;
  }
  if (find_assignment(keys, "cosmology.omega_lambda") == nullptr)
    cosmology.omega_lambda = 1 - cosmology.omega_matter - cosmology.omega_radiation;
  cosmology.hubble = cosmology.h * hubble_over_h * scene.units.time();
  scene.cosmology = {.redshift = scene.redshift().value_or(0),
                     .omega_matter = cosmology.omega_matter,
                     .omega_lambda = cosmology.omega_lambda,
                     .h = cosmology.h};
}

void check_expansion(const Component& component, Scene& scene) {
  if (!scene.cosmology) return;
  if (scene.why_it_cannot_run.empty()) {
    const std::string obstacle = obstacle_to_expanding(component, scene);
    if (obstacle.empty()) return;
    scene.why_it_cannot_run = fmt::format("{}: {}", component.label(), obstacle);
    if (component.model != nullptr) throw std::runtime_error(scene.why_it_cannot_run);
  }
  scene.settings.cosmology = {};
}

PerType<double> cosmic_softening(const Particles& particles, const Settings& settings) {
  const PerType<double> masses = mass_by_type(particles);
  const PerType<std::uint64_t> counts = count_by_type(particles);
  const auto [x, y, z] = settings.box.size;
  const double density = std::reduce(masses.begin(), masses.end()) / (x * y * z);
  constexpr std::size_t dark = index_of(ParticleType::halo);
  PerType<double> softening{};
  for (std::size_t type = 0; type < particle_types; ++type) {
    // A zoom's heavier particles may be of any type.
    const auto mean_mass = [&](std::size_t of) {
      return masses[of] / std::max(1.0, static_cast<double>(counts[of]));
    };
    softening[type] = std::cbrt(std::max(mean_mass(type), mean_mass(dark)) / density) / 40;
  }
  return softening;
}

}  // namespace starling::sim::detail
