// Gas with gravity: Evrard's sphere, a cloud that forms a binary, a planet's wake and two galaxies.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <stdexcept>

#include "app/validate/trial.hpp"

namespace starling::app {
namespace {

using sim::ParticleType;
using std::numbers::pi;

std::string count_key(const Conditions& conditions, int small, int full) {
  return fmt::format("generate.count={}", conditions.by_size(small, full));
}

double total_mass(const sim::Particles& particles) {
  return std::accumulate(particles.mass.begin(), particles.mass.end(), 0.0);
}

/// A sample of one type, seen from above, within `reach` of the origin and in units of `unit`.
Series from_above(const std::string& label, const sim::Particles& particles, ParticleType type, double reach,
                  double unit = 1) {
  std::vector<Point> all;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    const sim::Vector3d at = particles.position[i];
    if (particles.type[i] == type && std::hypot(at.x, at.y) < reach)
      all.push_back({at.x / unit, at.y / unit});
  }
  Series series{label, Stroke::dots, {}};
  for (std::size_t i = 0; i < all.size(); i += (all.size() / 2500) + 1) series.points.push_back(all[i]);
  return series;
}

/// The masses of the sinks, heaviest first, followed by two zeros so that there are always at least two.
std::vector<double> sink_masses(const sim::Particles& particles) {
  std::vector<double> masses{0, 0};
  for (std::size_t i = 0; i < particles.size(); ++i) {
    if (particles.type[i] == ParticleType::sink) masses.push_back(particles.mass[i]);
  }
  std::ranges::sort(masses, std::greater{});
  return masses;
}

double mean_logarithmic_error(const std::vector<Sample>& samples, const Answer& answer, Quantity quantity) {
  double sum = 0;
  for (const Sample& sample : samples)
    sum += std::abs(std::log(sample.state.*quantity / answer(sample.place).*quantity));
  return sum / static_cast<double>(samples.size());
}

}  // namespace

Findings validate_evrard(const Conditions& conditions) {
  Trial trial("evrard", {count_key(conditions, 4000, 1'000'000)}, conditions);
  EvrardShells shells(trial.gamma());
  Findings findings{trial.scene().particles.size(), {}, {}};
  Graph energies{"time",
                 "energy",
                 {{"thermal", Stroke::line, {}},
                  {"kinetic", Stroke::line, {}},
                  {"shells", Stroke::reference, {}},
                  {"", Stroke::reference, {}}}};
  for (int tenth = 0; tenth <= 30; ++tenth) {
    const double time = tenth / 10.0;
    trial.advance_to(time);
    shells.advance_to(time);
    auto series = energies.series.begin();
    for (const double energy :
         {trial.report().thermal, trial.report().kinetic, shells.thermal(), shells.kinetic()}) {
      (series++)->points.push_back({time, energy});
    }
    if (tenth != 8) continue;
    const Answer answer = [profile = shells.profile()](double r) { return profile.at(r); };
    const std::vector<Sample> samples = trial.along_radius({}, 0.7);
    findings.checks = {
        {"error of density at t = 0.8", mean_logarithmic_error(samples, answer, &GasState::density),
         conditions.by_size(0.2, 0.05)},
        {"error of velocity at t = 0.8", mean_error(samples, answer, &GasState::velocity),
         conditions.by_size(0.12, 0.05)},
        {"error of pressure at t = 0.8", mean_logarithmic_error(samples, answer, &GasState::pressure),
         conditions.by_size(0.45, 0.1)}};
    findings.graphs = profiles(samples, answer, "radius");
    findings.graphs[0].is_logarithmic = findings.graphs[2].is_logarithmic = true;
  }
  findings.checks.push_back({"energy drift to t = 3", trial.energy_drift(), 0.002});
  findings.graphs.push_back(energies);
  return findings;
}

Findings validate_cloud_collapse(const Conditions& conditions) {
  constexpr double free_fall = 5.52e11;  // seconds: sqrt(3 pi / (32 G rho)) of the scene's cloud
  using sim::cgs::astronomical_unit;
  Trial trial("cloud-collapse", {count_key(conditions, 8000, 300'000)}, conditions);
  const double mass = total_mass(trial.scene().particles);
  Graph growth{"free-fall times",
               "share of the mass",
               {{"heaviest sink", Stroke::line, {}}, {"second", Stroke::line, {}}}};
  double birth = NAN;
  std::vector<double> masses;
  for (const double time : sim::evenly_spaced(0.9, 1.4, 26)) {
    trial.advance_to(time * free_fall);
    masses = sink_masses(trial.particles());
    if (std::isnan(birth) && masses[0] > 0) birth = time;
    for (std::size_t rank = 0; rank < 2; ++rank)
      growth.series[rank].points.push_back({time, masses[rank] / mass});
  }
  const sim::Particles last = trial.particles();
  const auto view = [&](const char* label, ParticleType type) {
    return from_above(label, last, type, 1000 * astronomical_unit, astronomical_unit);
  };
  return {
      trial.scene().particles.size(),
      {{"free-fall times to the first sink", birth, 1.35},
       {"the same, as support can only delay it", birth, 1, Bound::at_least},
       {"mass ratio of the binary", masses[1] / masses[0], 0.8, Bound::at_least},
       {"its share of the sinks' mass",
        (masses[0] + masses[1]) / std::accumulate(masses.begin(), masses.end(), 0.0), 0.8, Bound::at_least},
       {"mass drift", std::abs((total_mass(last) / mass) - 1), 1e-7},
       {"momentum drift", trial.momentum_drift(), 1e-3}},
      {growth, {"x (AU)", "y (AU)", {view("gas", ParticleType::gas), view("sinks", ParticleType::sink)}}}};
}

Findings validate_planet_disc(const Conditions& conditions) {
  constexpr std::size_t bins = 48;
  // The planet must be light, or its wake would be a shock that outruns the linear solution. The small run
  // has too few particles to resolve a thin disc, so its disc is thicker.
  Trial trial("planet-disc",
              conditions.by_size<std::vector<std::string>>(
                  {"generate.count=10000", "generate.planet=1e-3", "gas.sound_speed=0.12"},
                  {"generate.count=500000", "generate.planet=4e-5"}),
              conditions);
  trial.advance_to(conditions.by_size(2, 3) * pi);
  const sim::Particles last = trial.particles();
  const sim::Vector3d planet = last.position.back();
  const double aspect = trial.scene().settings.gas.sound_speed;

  // The azimuth of the linear wake outside the planet's orbit (Ogilvie & Lubow 2002, MNRAS 330, 950):
  //
  //   phi = phi_planet - 2 / (3 aspect) (r^(3/2) - (3/2) ln r - 1).
  //
  // The gas is then binned by its angle from this spiral.
  const auto wake = [&](double r) {
    return std::atan2(planet.y, planet.x) - (2 / (3 * aspect) * (std::pow(r, 1.5) - 1.5 * std::log(r) - 1));
  };
  std::vector<Sample> ring;
  for (std::size_t i = 0; i < last.size(); ++i) {
    const sim::Vector3d at = last.position[i];
    const double r = std::hypot(at.x, at.y);
    if (r < 1 + (3 * aspect) || r > 1 + (9 * aspect) || std::abs(at.z) > aspect) continue;
    // The initial mid-plane density goes as r^-2, which the factor r² removes.
    ring.push_back(
        {pi + std::remainder(std::atan2(at.y, at.x) - wake(r), 2 * pi), {last.density[i] * r * r, 0, 0}});
  }
  if (ring.empty()) throw std::runtime_error("planet-disc has too few particles to compare");
  Series density{"outside the planet", Stroke::line, binned(ring, &GasState::density, 2 * pi / bins)};
  const double mean = mean_error(ring, [](double) { return GasState{}; }, &GasState::density);
  for (Point& point : density.points) point = {point.x - pi, point.y / mean};
  const Point crest = std::ranges::max(density.points, {}, &Point::y);
  return {trial.scene().particles.size(),
          {{"radians from the linear wake", std::abs(crest.x), 0.25},
           {"density of its crest", crest.y, conditions.by_size(1.05, 1.015), Bound::at_least},
           {"angular momentum drift", trial.angular_momentum_drift(), 1e-3},
           {"mass drift", std::abs((total_mass(last) / total_mass(trial.scene().particles)) - 1), 1e-7}},
          {{"radians from the linear wake", "density, of the mean", {density}}}};
}

// There is no known solution, so this tests conservation. The gas is adiabatic, so that energy is conserved.
Findings validate_gas_galaxies(const Conditions& conditions) {
  Trial trial("gas-galaxy-collision", {count_key(conditions, 6000, 500'000), "gas.eos=ideal"}, conditions);
  trial.advance_to(0.25);
  const sim::Particles last = trial.particles();
  return {last.size(),
          {{"energy drift", trial.energy_drift(), 0.005},
           {"momentum drift", trial.momentum_drift(), 1e-3},
           {"angular momentum drift", trial.angular_momentum_drift(), 1e-3}},
          {{"x (kpc)",
            "y (kpc)",
            {from_above("stars", last, ParticleType::disc, 60),
             from_above("gas", last, ParticleType::gas, 60)}}}};
}

}  // namespace starling::app
