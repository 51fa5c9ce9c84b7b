// A sound wave, Gresho's vortex, the Kelvin-Helmholtz instability and a square at rest.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "app/validate/trial.hpp"
#include "sim/generate/gas/gas_problems.hpp"

namespace starling::app {
namespace {

using std::numbers::pi;

/// Scene keys for a thin periodic slab. The flow does not vary across it, so a few layers of particles
/// suffice.
std::vector<std::string> slab_keys(int across, const Conditions& conditions) {
  return {fmt::format("generate.across={}", across),
          fmt::format("generate.layers={}", conditions.by_size(2, 8))};
}

/// The amplitude of the seeded mode (McNally, Lyra & Passy 2012, ApJS 201, 18):
///
///   M = 2 |sum w v_y exp(4 pi i x)| / sum w,   w = (m / rho) exp(-4 pi d),
///
/// where d is the particle's distance from the nearer shear layer.
double mode_amplitude(const sim::Particles& gas) {
  std::complex<double> sum;
  double weights = 0;
  for (std::size_t i = 0; i < gas.size(); ++i) {
    const sim::Vector3d at = gas.position[i];
    const double weight =
        gas.mass[i] / gas.density[i] * std::exp(-4 * pi * std::abs(std::abs(at.y - 0.5) - 0.25));
    sum += weight * gas.velocity[i].y * std::polar(1.0, 4 * pi * at.x);
    weights += weight;
  }
  return 2 * std::abs(sum) / weights;
}

/// The sum of r^4 cos(4 phi) over that of r^4, for the particles that began inside the square.
double fourfold_moment(const sim::Particles& gas) {
  const double lightest = std::ranges::min(gas.mass);
  double corners = 0;
  double all = 0;
  for (std::size_t i = 0; i < gas.size(); ++i) {
    if (gas.mass[i] == lightest) continue;
    const std::complex<double> power =
        std::pow(std::complex(gas.position[i].x - 0.5, gas.position[i].y - 0.5), 4);
    corners += power.real();
    all += std::abs(power);
  }
  return corners / all;
}

/// The SPH kernel biases the sound speed equally at every resolution. The order of convergence is therefore
/// taken from the differences between resolutions, in which that error cancels, as steepening does.
double order_of_sound_wave(const Conditions& conditions) {
  const auto mode_at = [&](int across) {
    std::vector<std::string> keys = slab_keys(across, conditions);
    // Rounding shifts the phase by about 1e-7 over the amplitude, and the last difference is only 4e-4.
    keys.emplace_back("generate.amplitude=0.01");
    Trial trial("sound-wave", keys, conditions);
    trial.advance_to(1);
    const std::vector<Sample> samples = trial.along_x(0, 1);
    std::complex<double> sum;
    for (const Sample& sample : samples)
      sum += sample.state.velocity * std::polar(1.0, 2 * pi * sample.place);
    return sum / static_cast<double>(samples.size());
  };
  const std::complex<double> middle = mode_at(127);
  return std::log2(std::abs(mode_at(64) - middle) / std::abs(middle - mode_at(254)));
}

}  // namespace

Findings validate_sound_wave(const Conditions& conditions) {
  Findings findings;
  Series errors{"velocity", Stroke::line, {}};
  for (const int across : {16, 32, 64, 127, 254}) {
    Trial trial("sound-wave", slab_keys(across, conditions), conditions);
    trial.advance_to(1);
    // Non-linear steepening: a point of the wave with velocity v travels at c + (gamma + 1) v / 2.
    const Answer answer = [&](double x) {
      const double linear = sim::sound_wave_amplitude * std::sin(2 * pi * x);
      return GasState{
          0, sim::sound_wave_amplitude * std::sin(2 * pi * (x - (trial.gamma() + 1) / 2 * linear)), 0};
    };
    const std::vector<Sample> samples = trial.along_x(0, 1);
    errors.points.push_back({static_cast<double>(across),
                             mean_error(samples, answer, &GasState::velocity) / sim::sound_wave_amplitude});
    findings = {trial.scene().particles.size(), {}, {profile(samples, answer, &GasState::velocity, "x")}};
  }
  findings.checks = {{"order from 64 to 254 across", order_of_sound_wave(conditions), 1.8, Bound::at_least},
                     {"L1 error at 64, of the amplitude", errors.points[2].y, 0.005}};
  findings.graphs.push_back({"particles per wavelength", "mean error, of the amplitude", {errors}, true});
  return findings;
}

Findings validate_gresho(const Conditions& conditions) {
  const int across = conditions.by_size(48, 128);
  Trial trial("gresho", slab_keys(across, conditions), conditions);
  trial.advance_to(1);
  const Answer answer = [](double r) { return GasState{1, sim::gresho_speed(r), sim::gresho_pressure(r)}; };
  const std::vector<Sample> samples = trial.around_axis({0.5, 0.5, 0}, 0.5);
  return {trial.scene().particles.size(),
          {{"peak speed, of 1", std::ranges::max(binned(samples, &GasState::velocity, 0.01), {}, &Point::y).y,
            conditions.by_size(0.7, 0.8), Bound::at_least},
           {"L1 error of velocity", mean_error(samples, answer, &GasState::velocity),
            conditions.by_size(0.07, 0.04)},
           {"energy drift", trial.energy_drift(), 1e-3},
           {"momentum drift", trial.momentum_drift(), round_off}},
          profiles(samples, answer, "radius")};
}

Findings validate_kelvin_helmholtz(const Conditions& conditions) {
  constexpr Point published{1.5, 0.148};
  Trial trial("kelvin-helmholtz", slab_keys(conditions.by_size(64, 256), conditions), conditions);
  Series growth{"Starling", Stroke::line, {}};
  for (const double time : sim::evenly_spaced(0, published.x, 16)) {
    trial.advance_to(time);
    growth.points.push_back({time, mode_amplitude(trial.particles())});
  }
  Series band{"the dense band", Stroke::dots, {}};
  const sim::Particles gas = trial.particles();
  for (std::size_t i = 0; i < gas.size(); i += (gas.size() / 8000) | 1U) {
    if (std::abs(trial.scene().particles.position[i].y - 0.5) < 0.25)
      band.points.push_back({gas.position[i].x, gas.position[i].y});
  }
  const Series answer{"McNally et al. at 1.5", Stroke::reference, {{1.3, published.y}, published}};
  return {gas.size(),
          {{"error of the mode's amplitude", std::abs((growth.points.back().y / published.y) - 1),
            conditions.by_size(0.3, 0.15)},
           {"the amplitude itself", growth.points.back().y, published.y, Bound::none},
           {"energy drift", trial.energy_drift(), 1e-3},
           {"momentum drift", trial.momentum_drift(), round_off}},
          {{"time", "mode amplitude", {growth, answer}}, {"x", "y", {band}}}};
}

Findings validate_even_kelvin_helmholtz(const Conditions& conditions) {
  Conditions even = conditions;
  even.overrides.insert(even.overrides.begin(), "generate.model=kelvin-helmholtz-even");
  return validate_kelvin_helmholtz(even);
}

Findings validate_square(const Conditions& conditions) {
  Trial trial("square", slab_keys(conditions.by_size(32, 128), conditions), conditions);
  const double at_first = fourfold_moment(trial.particles());
  Series kept{"Starling", Stroke::line, {}};
  for (const double time : sim::evenly_spaced(0, 4, 9)) {
    trial.advance_to(time);
    kept.points.push_back({time, fourfold_moment(trial.particles()) / at_first});
  }
  const sim::Particles gas = trial.particles();
  const double lightest = std::ranges::min(gas.mass);
  Series square{"the dense gas", Stroke::dots, {}};
  for (std::size_t i = 0; i < gas.size(); i += (gas.size() / 8000) | 1U) {
    if (gas.mass[i] > lightest) square.points.push_back({gas.position[i].x, gas.position[i].y});
  }
  return {gas.size(),
          {{"share of the corners that is left", kept.points.back().y, 1, Bound::none},
           {"energy drift", trial.energy_drift(), 1e-3},
           {"momentum drift", trial.momentum_drift(), round_off}},
          {{"time", "fourfold moment, of the first", {kept}}, {"x", "y", {square}}}};
}

}  // namespace starling::app
