#include "sim/generate/models.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "sim/generate/equilibrium/sampling.hpp"
#include "sim/generate/galaxies/galaxy_parts.hpp"
#include "sim/generate/gas/gas_problems.hpp"
#include "sim/generate/spheres/profiles.hpp"

namespace starling::sim {
namespace {

PerType<double> softening_of_own_type(const ModelRequest& request, double in_radii) {
  PerType<double> lengths{};
  lengths[index_of(request.type)] = in_radii * request.radius;
  return lengths;
}

PerType<double> uniform_softening(const ModelRequest& request) {
  const auto stretch = [&](double side) { return !request.box.is_open() && side > 0 ? side / 2 : 1; };
  const auto [x, y, z] = request.box.size;
  return softening_of_own_type(request, 0.01 * std::cbrt(stretch(x) * stretch(y) * stretch(z)));
}

PerType<double> gas_softening(const ModelRequest& request) { return {0.002 * request.radius}; }

Model gas_in_box(std::string_view name, Particles (*generate)(const ModelRequest&),
                 Vector3d (*box)(const ModelRequest&)) {
  Model model{.name = name,
              .generate = generate,
              .reference_softening = gas_softening,
              .options = {"across", "layout"},
              .box = box};
  if (box != unit_cube) {
    model.options.emplace_back("layers");
  }
  if (generate == generate_sound_wave) model.options.emplace_back("amplitude");
  return model;
}

template <detail::Structure (*structure)(const ModelRequest&)>
Model body(std::string_view name, PerType<double> (*softening)(const ModelRequest&),
           std::vector<std::string_view> options) {
  options.insert(options.end(), {"mass", "period", "settle"});
  return {.name = name,
          .generate = [](const ModelRequest& r) { return sample_in_shells(structure(r), r); },
          .reference_softening = softening,
          .options = std::move(options),
          .structure = structure};
}

PerType<double> softening_of_planet(const ModelRequest& request) {
  return {detail::softening_of_rock(request.mass / 1e5, request.body.units)};
}

Particles generate_dehnen(const ModelRequest& request) {
  return detail::sample_parts(detail::dehnen_parts(request), request);
}

Particles generate_nfw(const ModelRequest& request) {
  return detail::sample_parts(detail::nfw_parts(request), request);
}

Body outline_of(const std::vector<detail::Part>& parts) {
  const double mass = mass_of(parts);
  if (mass == 0) return {};
  const auto share_within = [&](double r) {
    double sum = 0;
    for (const detail::Part& part : parts) sum += part.mass * part.share_within(r);
    return sum / mass;
  };
  const double size = parts.front().share_within.inverse()(0.5);
  return {mass, {}, Curve::of(geometrically_spaced(1e-3 * size, 1e3 * size, 256), share_within)};
}

std::vector<std::string_view> options_of_sphere(std::initializer_list<std::string_view> own) {
  std::vector<std::string_view> options{"mass", "radius", "type"};
  options.insert(options.end(), own);
  options.insert(options.end(), {"equilibrium", "anisotropy", "anisotropy_radius", "spin", "black_hole"});
  return options;
}

}  // namespace

void ModelRequest::scale_counts(double factor) {
  const auto scale = [&](std::uint64_t& number) {
    if (number > 0) number = std::max<std::uint64_t>(std::llround(factor * static_cast<double>(number)), 1);
  };
  scale(count);
  for (const auto part : each_part_count) scale(part_counts.*part);
}

bool Model::is_plain(const ModelRequest& request) const {
  if (parts == nullptr) return true;
  const GalaxyShape& galaxy = request.galaxy;
  return generate != generate_dehnen && generate != generate_nfw && request.surroundings == nullptr &&
         request.black_hole == 0 && galaxy.thick_disc.mass == 0 && request.part_counts == PartCounts{} &&
         galaxy.shares.empty() &&
         std::ranges::count(std::array{request.kinematics, galaxy.bulge_kinematics, galaxy.halo_kinematics},
                            Kinematics{}) == 3;
}

Particles Model::make(const ModelRequest& request) const {
  if (!is_plain(request)) return detail::sample_parts(parts(request), request);
  Particles particles = generate(request);
  if (structure != nullptr) return particles;
  const double energy_unit = request.mass / request.radius;
  const double speed_unit = std::sqrt(energy_unit);
#pragma omp parallel for schedule(static)
  for (std::size_t i = 0; i < particles.size(); ++i) {
    particles.mass[i] *= request.mass;
    particles.position[i] = request.radius * particles.position[i];
    particles.velocity[i] = speed_unit * particles.velocity[i];
  }
  for (double& energy : particles.internal_energy) {
    energy *= energy_unit;
  }
  std::ranges::replace(particles.type, ParticleType::halo, request.type);
  return particles;
}

bool Model::heeds(std::string_view key) const {
  const std::string_view rest = key.substr(key.find('.') + 1);
  const std::string_view option = rest.substr(0, rest.find('.'));
  return option == "model" || option == "count" || option == "seed" ||
         std::ranges::count(options, option) > 0;
}

std::vector<Body> Model::outline(const ModelRequest& request) const {
  if (generate == generate_galaxy_collision) return outline_galaxy_collision(request);
  if (!is_plain(request)) return {outline_of(parts(request))};
  if (is_galactic) return {{request.galaxy.mass(), {}, Galaxy(request.galaxy, 1).share_within()}};
  if (!heeds("generate.mass") || structure != nullptr) return {{request.mass}};
  ModelRequest few = request;
  few.count = 256;
  few.grid.layout = Layout::cubic;
  std::vector<double> radii{0};
  for (const Vector3d& position : make(few).position) radii.push_back(length(position));
  std::ranges::sort(radii);
  return {{request.mass, {}, Curve(radii, evenly_spaced(0, 1, radii.size()))}};
}

std::uint64_t Model::count(const ModelRequest& request) const {
  if (!is_plain(request)) return count_of(parts(request));
  if (is_cosmic)
    return static_cast<std::uint64_t>(std::pow(cosmic_lattice_side(request), 3)) *
           (request.cosmic.has_gas ? 2 : 1);
  if (box == nullptr || request.grid.across == 0) return request.count;
  const auto [x, y, z] = box(request);
  return static_cast<std::uint64_t>(std::round(x * y * z * std::pow(request.grid.across, 3)));
}

PerType<double> Model::softening(const ModelRequest& request) const {
  PerType<double> lengths = reference_softening(request);
  for (double& softening : lengths) {
    softening *= std::cbrt(1e5 / static_cast<double>(request.count));
  }
  if (request.black_hole > 0 && request.type != ParticleType::sink) {
    // A pair takes the larger softening, so each part keeps its own.
    double& least = lengths[index_of(ParticleType::sink)] = std::ranges::max(lengths);
    for (const double other : lengths) least = other > 0 ? std::min(least, other) : least;
  }
  return lengths;
}

std::span<const Model> models() {
  static const std::array table{
      Model{.name = "plummer",
            .generate = generate_plummer,
            .reference_softening = [](const ModelRequest& r) { return softening_of_own_type(r, 0.02); },
            .options = options_of_sphere({}),
            .parts = detail::plummer_parts},
      Model{.name = "hernquist",
            .generate = generate_hernquist,
            .reference_softening = [](const ModelRequest& r) { return softening_of_own_type(r, 0.01); },
            .options = options_of_sphere({"cut"}),
            .parts = detail::hernquist_parts},
      Model{.name = "king",
            .generate = generate_king,
            .reference_softening = [](const ModelRequest& r) { return softening_of_own_type(r, 0.03); },
            .options = options_of_sphere({"W0"}),
            .parts = detail::king_parts},
      Model{.name = "dehnen",
            .generate = generate_dehnen,
            .reference_softening = [](const ModelRequest& r) { return softening_of_own_type(r, 0.01); },
            .options = options_of_sphere({"cut", "slope"}),
            .parts = detail::dehnen_parts},
      Model{.name = "nfw",
            .generate = generate_nfw,
            .reference_softening =
                [](const ModelRequest& r) {
                  return softening_of_own_type(r, 0.02 * detail::nfw_radius(r) / r.radius);
                },
            .options = options_of_sphere({"concentration", "m200"}),
            .parts = detail::nfw_parts},
      Model{.name = "uniform",
            .generate = generate_uniform,
            .reference_softening = uniform_softening,
            .options = {"mass", "radius", "type"}},
      Model{.name = "evrard",
            .generate = generate_evrard,
            .reference_softening = gas_softening,
            .options = {"mass", "radius"}},
      Model{.name = "disc-galaxy",
            .generate = generate_disc_galaxy,
            .reference_softening = detail::galaxy_softening,
            .options = {"disc", "bulge", "halo", "gas", "dark_matter", "thick_disc", "black_hole", "shares",
                        "equilibrium"},
            .is_galactic = true,
            .parts = detail::galaxy_parts},
      Model{.name = "galaxy-collision",
            .generate = generate_galaxy_collision,
            .reference_softening =
                [](const ModelRequest& r) {
                  return PerType<double>{r.galaxy.gas_share > 0 ? 0.25 : 0, 0.6, 0.25, 0.25};
                },
            .options = {"gas", "dark_matter", "encounter"},
            .is_galactic = true},
      gas_in_box("still-gas", generate_still_gas, unit_cube),
      gas_in_box("sound-wave", generate_sound_wave, unit_tube),
      gas_in_box("sod", generate_sod, sod_tube),
      gas_in_box("sedov", generate_sedov, unit_cube),
      gas_in_box("gresho", generate_gresho, unit_slab),
      gas_in_box("kelvin-helmholtz", generate_kelvin_helmholtz, unit_slab),
      gas_in_box("kelvin-helmholtz-even", generate_even_kelvin_helmholtz, unit_slab),
      gas_in_box("square", generate_square, unit_slab),
      Model{.name = "noh",
            .generate = generate_noh,
            .reference_softening = gas_softening,
            .options = {"layout"}},
      Model{.name = "cloud-collapse",
            .generate = generate_cloud,
            .reference_softening =
                [](const ModelRequest& r) {
                  return PerType<double>{0.001 * r.radius, 0, 0, 0, 0, 0.002 * r.radius};
                },
            .options = {"mass", "radius", "layout"}},
      Model{
          .name = "planet-disc",
          .generate = generate_planet_disc,
          .reference_softening = [](const ModelRequest&) { return PerType<double>{0.01, 0, 0, 0, 0, 0.01}; },
          .options = {"planet"}},
      Model{.name = "gas-disc",
            .generate = generate_gas_disc,
            .reference_softening =
                [](const ModelRequest& r) {
                  const double softening = r.gas_disc.inner_radius / 40;
                  return PerType<double>{softening, 0, 0, 0, 0, softening};
                },
            .options = {"gas_mass", "inner_radius", "outer_radius", "slope", "stars", "separation", "planets",
                        "orbits"}},
      body<detail::planet_structure>(
          "planet", softening_of_planet,
          {"materials", "fractions", "surface_temperature", "surface_pressure", "adiabatic"}),
      body<detail::polytrope_structure>("polytrope", gas_softening, {"radius", "index"}),
      body<detail::star_structure>("star", gas_softening, {"radius", "profile"}),
      Model{.name = "cosmic-box",
            .generate = generate_cosmic_box,
            .reference_softening =
                [](const ModelRequest& r) {
                  const double softening = (r.box.size.x > 0 ? r.box.size.x : 1) / std::cbrt(1e5) / 40;
                  return PerType<double>{r.cosmic.has_gas ? softening : 0, softening};
                },
            .options = {"redshift", "spectrum", "fixed", "paired", "baryons"},
            .is_cosmic = true},
  };
  return table;
}

}  // namespace starling::sim
