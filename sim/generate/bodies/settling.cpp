#include "sim/generate/bodies/settling.hpp"

#include <numbers>

#include "sim/generate/tools/populate.hpp"
#include "sim/materials/catalogue.hpp"
#include "sim/particles/columns.hpp"
#include "sim/simulation.hpp"

namespace starling::sim::detail {
namespace {

/// Returns the rms change of velocity.
double spin_rigidly(Particles& particles, double spin) {
  move_to_centre_of_mass(particles);
  const double squares = particles.ranks.in_turn(0.0, [&](double& sum) {
    for (std::size_t i = 0; i < particles.size(); ++i) {
      const Vector3d rigid = cross({0, 0, spin}, particles.position[i]);
      const Vector3d change = std::exchange(particles.velocity[i], rigid) - rigid;
      sum += dot(change, change);
    }
  });
  return std::sqrt(squares / static_cast<double>(total_count(particles)));
}

/// du = -P d(1 / rho) in SI units, by the midpoint rule.
double along_adiabat(const Substance<double>& substance, double energy, double from, double to) {
  constexpr int strides = 8;
  const double stride = std::log(to / from) / strides;
  const auto slope = [&](double done, double u) {
    const double rho = from * std::exp(done * stride);
    return substance.at(rho, u).pressure / rho;
  };
  for (int k = 0; k < strides; ++k) energy += stride * slope(k + 0.5, energy + stride / 2 * slope(k, energy));
  return std::max(energy, 0.0);
}

/// The kernel's density is off at an interface or a surface. With the energy as it is, those shells would
/// stay thousands of kelvin too hot or too cold.
void match_entropies(Particles& particles, const std::vector<double>& wanted, Settings settings,
                     Device device) {
  settings.gravity.method = GravityMethod::none;
  const std::vector<double> found = Simulation(particles, settings, device).snapshot().density;
  if (settings.gas.eos != EquationOfState::materials) {
    for (std::size_t i = 0; i < found.size(); ++i)
      particles.internal_energy[i] *= std::pow(found[i] / wanted[i], settings.gas.gamma - 1);
    return;
  }
  const Substances all(settings.materials, settings.gas.gamma);
  const std::vector<Substance<double>> substances = all.reading<double>(all.numbers().data());
  const double density_unit = in_si(dimension::density, settings.units);
  const double energy_unit = in_si(dimension::specific_energy, settings.units);
  const std::vector<double>& materials = particles.extra["material"];
#pragma omp parallel for
  for (std::size_t i = 0; i < found.size(); ++i) {
    double& energy = particles.internal_energy[i];
    energy = along_adiabat(*std::ranges::find(substances, materials[i], &Substance<double>::id),
                           energy_unit * energy, density_unit * wanted[i], density_unit * found[i]) /
             energy_unit;
  }
}

}  // namespace

double settle(Particles& particles, const Settling& settling, Settings settings, Device device) {
  settings.gas.conduction = settings.gas.cooling_beta = settings.gas.disc_alpha = settings.time.max_step = 0;
  settings.box = {};
  settings.external = {};
  settings.sinks = {};
  settings.cooling = {};
  settings.stars = {};
  const std::vector<double> densities = std::exchange(particles.density, {});
  if (settling.duration > 0) match_entropies(particles, densities, settings, device);
  double speed = 0;
  spin_rigidly(particles, settling.spin);
  // A stop after the time t leaves cos(omega t) of each oscillation, so uneven times miss none. The longest
  // is about a quarter of the slowest period.
  double done = 0;
  for (int round = 1; done < settling.duration; ++round) {
    const double stretch = 0.1 + 0.8 * std::fmod(round * std::numbers::phi, 1);
    // Once the motions are too small to heat anything, viscosity quiets the particles' jitter.
    settings.gas.viscosity = settings.gas.viscosity_floor = done < settling.duration * 2 / 3 ? 0 : 1;
    Simulation simulation(particles, settings, device);
    simulation.advance({.time = stretch * settling.dynamical_time});
    particles = simulation.snapshot();
    drop_results(particles);
    particles.time = 0;
    particles.step = 0;
    speed = spin_rigidly(particles, settling.spin);
    done += stretch;
  }
  return speed;
}

}  // namespace starling::sim::detail
