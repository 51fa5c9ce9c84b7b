#include "sim/generate/models.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "sim/generate/gas/gas_problems.hpp"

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

PerType<double> disc_galaxy_softening(const ModelRequest& request) {
  const GalaxyShape& shape = request.galaxy;
  return {shape.gas_share > 0 ? 0.3 * shape.disc.thickness : 0, 0.025 * shape.halo.scale,
          0.3 * shape.disc.thickness, 0.1 * shape.bulge.scale};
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
  return model;
}

}  // namespace

Particles Model::make(const ModelRequest& request) const {
  Particles particles = generate(request);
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
  if (is_galactic) return {{request.galaxy.mass(), {}, Galaxy(request.galaxy, 1).share_within()}};
  if (!heeds("generate.mass")) return {{request.mass}};
  ModelRequest few = request;
  few.count = 256;
  few.grid.layout = Layout::cubic;
  std::vector<double> radii{0};
  for (const Vector3d& position : make(few).position) radii.push_back(length(position));
  std::ranges::sort(radii);
  return {{request.mass, {}, Curve(radii, evenly_spaced(0, 1, radii.size()))}};
}

std::uint64_t Model::count(const ModelRequest& request) const {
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
  return lengths;
}

std::span<const Model> models() {
  static const std::array table{
      Model{.name = "plummer",
            .generate = generate_plummer,
            .reference_softening = [](const ModelRequest& r) { return softening_of_own_type(r, 0.02); },
            .options = {"mass", "radius", "type"}},
      Model{.name = "hernquist",
            .generate = generate_hernquist,
            .reference_softening = [](const ModelRequest& r) { return softening_of_own_type(r, 0.01); },
            .options = {"mass", "radius", "type", "cut"}},
      Model{.name = "king",
            .generate = generate_king,
            .reference_softening = [](const ModelRequest& r) { return softening_of_own_type(r, 0.03); },
            .options = {"mass", "radius", "type", "W0"}},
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
            .reference_softening = disc_galaxy_softening,
            .options = {"disc", "bulge", "halo", "gas", "dark_matter"},
            .is_galactic = true},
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
