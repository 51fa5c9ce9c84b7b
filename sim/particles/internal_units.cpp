#include "sim/particles/internal_units.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "sim/particles/periodic_box.hpp"
#include "sim/particles/slices.hpp"

namespace starling::sim::detail {
namespace {

double power_of_two_near(double value) {
  if (value == 0) return 1;
  return std::isnormal(value) ? std::ldexp(1.0, std::ilogb(value)) : value;
}

/// The median distance between particles of a sample, which no outlier or offset affects.
double typical_separation(const Particles& particles) {
  constexpr std::uint64_t most_pairs = 1000;
  const std::uint64_t size = total_count(particles);
  std::vector<std::uint64_t> pairs;
  for (std::uint64_t first = 0; first < size; first += size / most_pairs + 1)
    pairs.insert(pairs.end(), {first, (first + size / 2) % size});
  const std::vector<Vector3d> positions = fetch<Vector3d>(particles.ranks, particles.position, pairs);
  std::vector<double> separations;
  for (std::size_t first = 0; first < positions.size(); first += 2) {
    const Vector3d apart = positions[first] - positions[first + 1];
    const double separation = std::hypot(apart.x, apart.y, apart.z);
    if (separation > 0) separations.push_back(separation);
  }
  if (separations.empty()) return 0;
  const auto middle = separations.begin() + std::ssize(separations) / 2;
  std::ranges::nth_element(separations, middle);
  return *middle;
}

/// A lone particle has no neighbour to give the scale.
double typical_length(const Particles& particles, const Settings& settings) {
  if (const double separation = typical_separation(particles); separation > 0) return separation;
  const bool orbits = settings.external.is_present() && total_count(particles) > 0;
  const Vector3d place =
      orbits ? fetch<Vector3d>(particles.ranks, particles.position, std::array{std::uint64_t{0}}).front()
             : settings.external.centre;
  return std::max({std::ranges::max(settings.gravity.softening),
                   PeriodicBox::from(settings.box).longest_period(),
                   length(place - settings.external.centre)});
}

/// Their times must rise.
void reverse_knots(ExternalField& field) {
  for (std::vector<double>* const list : {&field.path_times, &field.path, &field.growth_times, &field.growth})
    std::ranges::reverse(*list);
  for (std::size_t x = 0; x < field.path.size(); x += 3) std::swap(field.path[x], field.path[x + 2]);
}

}  // namespace

InternalUnits InternalUnits::suited_to(const Particles& particles, const Settings& settings) {
  const double mass = total_mass(particles);
  const auto count = static_cast<double>(total_count(particles));
  double specific_energy = particles.ranks.in_turn(0.0, [&](double& sum) {
    for (std::size_t i = 0; i < particles.size(); ++i) {
      const double thermal = particles.type[i] == ParticleType::gas ? particles.internal_energy[i] : 0;
      const double share = mass > 0 ? particles.mass[i] / mass : 1 / count;
      sum += share * (dot(particles.velocity[i], particles.velocity[i]) + thermal);
    }
  });

  if (!evolves_energy(settings.gas.eos))
    specific_energy += settings.gas.sound_speed * settings.gas.sound_speed;

  // Cold rock at rest still carries sound at kilometres a second.
  if (constexpr double km_per_second = 1e5; settings.gas.eos == EquationOfState::materials)
    specific_energy += std::pow(km_per_second / settings.units.velocity, 2);

  for (const ExternalField& field : settings.external.fields) {
    if (field.kind == FieldKind::logarithmic) specific_energy += field.speed * field.speed;
  }

  InternalUnits units;
  units.length = power_of_two_near(typical_length(particles, settings));
  units.mass = power_of_two_near(mass);
  units.velocity = power_of_two_near(
      std::sqrt(settings.gravity.constant * (mass + settings.external.mass()) / units.length +
                sim::length(settings.external.uniform) * units.length + specific_energy));
  const std::array scales{units.length, units.mass, units.time(), units.density(), units.energy()};
  if (!std::isfinite(specific_energy) ||
      !std::ranges::all_of(scales, [](double scale) { return scale > 1e-150 && scale < 1e150; })) {
    throw std::runtime_error(
        "the system's size, mass, time scale, density and energy must lie between 1e-150 and 1e150; choose "
        "other units");
  }
  if (settings.time.is_backwards) units.velocity *= -1;
  return units.at(particles.time, settings);
}

Settings InternalUnits::convert(Settings settings) const {
  settings.gravity.constant *= mass / length / specific_energy();
  for (double& softening : settings.gravity.softening) softening /= length;
  if (!settings.cosmology.expands()) settings.time.max_step /= std::abs(time());
  settings.cosmology.hubble *= time();
  settings.gas.sound_speed /= velocity;
  settings.gas.sound_speed_radius /= length;
  settings.gas.critical_density /= density();
  settings.gas.max_smoothing_length /= length;
  settings.sinks.radius /= length;
  settings.sinks.density /= density();
  settings.units = {settings.units.length * length, settings.units.mass * mass,
                    settings.units.velocity * std::abs(velocity)};
  settings.box.size = 1 / length * settings.box.size;

  ExternalSettings& external = settings.external;
  external.centre = 1 / length * external.centre;
  const auto convert_sphere = [&](const char* /*name*/, ExternalSettings::Sphere& sphere) {
    sphere = {sphere.mass / mass, sphere.radius / length};
  };
  convert_sphere("point", external.point);
  ExternalSettings::for_each_halo(external, convert_sphere);
  ExternalSettings::Disc& disc = external.miyamoto_nagai;
  disc = {disc.mass / mass, disc.radius / length, disc.height / length};
  external.uniform = length / specific_energy() * external.uniform;
  for (ExternalField& field : external.fields) {
    field.mass /= mass;
    for (double* const size : {&field.radius, &field.height, &field.width}) *size /= length;
    field.speed /= std::abs(velocity);
    field.position = 1 / length * field.position;
    field.velocity = 1 / velocity * field.velocity;
    field.pattern_speed *= time();
    for (double& coordinate : field.path) coordinate /= length;
    for (double& moment : field.path_times) moment /= time();
    for (double& moment : field.growth_times) moment /= time();
    if (velocity < 0) reverse_knots(field);
  }
  if (velocity < 0) external.friction *= -1;
  return settings;
}

}  // namespace starling::sim::detail
