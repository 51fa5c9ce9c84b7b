// A layered planet, by iteration on a grid of mass: the radii give the pressures from the surface inwards,
// those give the densities along an isotherm or an adiabat, and those the radii from the centre outwards. The
// pressure and the temperature are continuous at an interface. In SI units until the end.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "sim/generate/models.hpp"
#include "sim/host/words.hpp"
#include "sim/materials/catalogue.hpp"
#include "sim/math/sphere.hpp"

namespace starling::sim::detail {
namespace {

constexpr double thinnest = 1e-12;
constexpr double densest = 1e6;

/// Follows matter down from the surface.
class Descent {
 public:
  explicit Descent(const BodyRequest& body)
      : is_adiabatic_(body.is_adiabatic),
        pressure_(body.surface_pressure),
        kelvin_(body.surface_temperature) {}

  void enter(const Substance<double>& substance) {
    if (substance_ == &substance) return;
    if (substance_ != nullptr && is_adiabatic_) kelvin_ = substance_->temperature(density, energy);
    substance_ = &substance;
    constexpr double any_solid = 10'000;
    density = any_solid;
    follow_isotherm();
  }

  void go_to(double pressure) {
    constexpr double longest_stride = 1.1;
    while (is_adiabatic_ && pressure > longest_stride * pressure_) follow_adiabat(longest_stride * pressure_);
    if (is_adiabatic_) return follow_adiabat(pressure);
    pressure_ = pressure;
    follow_isotherm();
  }

  double density = 0;
  double energy = 0;

 private:
  void follow_isotherm() {
    density = substance_->density(pressure_, kelvin_, density, thinnest, densest);
    energy = substance_->energy(density, kelvin_);
  }

  /// du = -P d(1 / rho), with the stride's mean pressure.
  void follow_adiabat(double pressure) {
    const auto energy_at = [&](double rho) {
      return energy + (pressure_ + pressure) / 2 * (1 / density - 1 / rho);
    };
    const double next =
        rising_root([&](double rho) { return substance_->at(rho, energy_at(rho)).pressure - pressure; },
                    density, thinnest, densest);
    energy = energy_at(next);
    density = next;
    pressure_ = pressure;
  }

  bool is_adiabatic_;
  const Substance<double>* substance_ = nullptr;
  double pressure_;
  double kelvin_;
};

std::vector<double> fractions_of(const BodyRequest& body, std::size_t layers) {
  const std::vector<double> earth_like{0.3, 0.7};
  std::vector<double> fractions = !body.fractions.empty() ? body.fractions
                                  : layers == 2           ? earth_like
                                                          : std::vector{1.0};
  if (fractions.size() != layers)
    throw std::runtime_error(
        fmt::format("generate.fractions needs a weight for each of the {} materials", layers));
  const double sum = std::reduce(fractions.begin(), fractions.end());
  for (double& fraction : fractions) fraction /= sum;
  return fractions;
}

/// The zones crowd towards the top of each layer, where the pressure falls fastest.
Structure grid_of(double mass, const std::vector<std::uint64_t>& materials,
                  const std::vector<double>& fractions) {
  constexpr int zones_a_layer = 500;
  Structure zones;
  double below = 0;
  for (std::size_t layer = 0; layer < materials.size(); ++layer) {
    const double bottom = std::cbrt(below);
    const double top = std::cbrt(below += fractions[layer] * mass);
    for (int zone = 1; zone <= zones_a_layer; ++zone) {
      const double size = std::lerp(bottom, top, std::sin(std::numbers::pi / 2 * zone / zones_a_layer));
      zones.push_back({std::pow(size, 3), 0, /*density=*/5000, 0, 0, materials[layer]});
    }
  }
  return zones;
}

void find_radii(Structure& zones) {
  double volume = 0;
  double mass = 0;
  for (Zone& zone : zones) {
    volume += (zone.mass_within - std::exchange(mass, zone.mass_within)) / zone.density;
    zone.radius = std::cbrt(volume / unit_sphere_volume);
  }
}

/// Returns the mean change of ln rho.
double find_densities(Structure& zones, const BodyRequest& body, double G,
                      const std::vector<Substance<double>>& substances) {
  Descent matter(body);
  double pressure = body.surface_pressure;
  double change = 0;
  for (std::size_t k = zones.size(); k-- > 0;) {
    Zone& zone = zones[k];
    const Zone under = k > 0 ? zones[k - 1] : Zone{};
    const double radius = (zone.radius + under.radius) / 2;
    const double within = under.mass_within + unit_sphere_volume * zone.density *
                                                  (std::pow(radius, 3) - std::pow(under.radius, 3));
    const double weight = G * within * zone.density / (radius * radius) * (zone.radius - under.radius);
    matter.enter(*std::ranges::find(substances, zone.material, &Substance<double>::id));
    matter.go_to(zone.pressure = pressure + weight / 2);
    change += (zone.mass_within - under.mass_within) * std::abs(std::log(matter.density / zone.density));
    zone.density = matter.density;
    zone.energy = matter.energy;
    pressure += weight;
    if (under.material != zone.material) matter.go_to(pressure);
  }
  return change / zones.back().mass_within;
}

}  // namespace

std::vector<std::uint64_t> materials_of_layers(const BodyRequest& body, const std::vector<Material>& own) {
  std::vector<std::uint64_t> ids;
  for (const std::string& name : split_at_commas(body.materials)) {
    const std::optional<std::uint64_t> id = material_named(name, own);
    if (!id) {
      std::string names;
      for (const KnownMaterial& known : known_materials()) names += fmt::format("{}, ", known.name);
      throw std::runtime_error(fmt::format(
          "generate.materials takes {}an ID or a [material.NAME], but not \"{}\"", names, excerpt(name)));
    }
    ids.push_back(*id);
  }
  constexpr std::size_t most_layers = 16;
  if (ids.size() > most_layers) throw std::runtime_error("generate.materials takes at most 16 layers");
  return ids;
}

Structure planet_structure(const ModelRequest& request) {
  const BodyRequest& body = request.body;
  const auto unit = [&](const Dimension& powers) { return in_si(powers, body.units); };
  const double G = request.gravitational_constant * unit({.length = 1, .mass = -1, .velocity = 2});
  const std::vector<std::uint64_t> materials = materials_of_layers(body, body.own_materials);
  const Substances all(body.own_materials, request.gas.gamma);
  const std::vector<Substance<double>> substances = all.reading<double>(all.numbers().data());

  Structure zones =
      grid_of(request.mass * unit(dimension::mass), materials, fractions_of(body, materials.size()));
  double change = HUGE_VAL;
  for (int pass = 0; pass < 400 && change > 1e-8; ++pass) {
    find_radii(zones);
    change = find_densities(zones, body, G, substances);
    if (zones.front().density > densest / 2 || zones.front().density < 2 * thinnest) change = NAN;
  }
  // A zone at a table's change of phase may flip for ever.
  if (!(change < 1e-3))
    throw std::runtime_error(
        "no such planet is in hydrostatic balance: change its mass, materials or "
        "generate.surface_temperature");
  find_radii(zones);
  for (Zone& zone : zones) {
    zone = {zone.mass_within / unit(dimension::mass),       zone.radius / unit(dimension::length),
            zone.density / unit(dimension::density),        zone.pressure / unit(dimension::pressure),
            zone.energy / unit(dimension::specific_energy), zone.material};
  }
  return zones;
}

}  // namespace starling::sim::detail
