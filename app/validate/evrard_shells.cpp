// A one-dimensional staggered Lagrangian scheme with the artificial viscosity of von Neumann & Richtmyer
// (1950, J. Appl. Phys. 21, 232). The work done on each face comes out of the internal energy of the shells
// beside it, so the pressure forces conserve energy.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "app/validate/exact.hpp"

namespace starling::app {
namespace {

constexpr std::size_t shells = 400;

double area_at(double radius) { return 4 * std::numbers::pi * radius * radius; }

}  // namespace

EvrardShells::EvrardShells(double gamma)
    : gamma_(gamma),
      radius_(sim::evenly_spaced(0, 1, shells + 1)),
      velocity_(shells + 1),
      energy_(shells, 0.05) {
  for (const double radius : radius_) mass_within_.push_back(radius * radius);
}

double EvrardShells::volume(std::size_t shell) const {
  return (area_at(radius_[shell + 1]) * radius_[shell + 1] - area_at(radius_[shell]) * radius_[shell]) / 3;
}

double EvrardShells::pressure(std::size_t shell) const {
  return (gamma_ - 1) * energy_[shell] * (mass_within_[shell + 1] - mass_within_[shell]) / volume(shell);
}

/// The velocity jump du for the viscous pressure q = rho du (2 du + 0.3 c): how fast the shell's faces
/// approach, beyond what a homologous contraction would give.
double EvrardShells::squeeze(std::size_t shell) const {
  const double approach = velocity_[shell] - velocity_[shell + 1];
  const double even = shell > 0 ? -velocity_[shell] * (radius_[shell + 1] / radius_[shell] - 1) : 0;
  return std::max(approach - std::max(even, 0.0), 0.0);
}

void EvrardShells::step(double dt) {
  const auto drift = [&] {
    for (std::size_t face = 1; face <= shells; ++face) radius_[face] += dt / 2 * velocity_[face];
  };
  const auto outflow = [&](std::size_t shell, const std::vector<double>& velocity) {
    return (area_at(radius_[shell + 1]) * velocity[shell + 1]) - (area_at(radius_[shell]) * velocity[shell]);
  };
  drift();
  std::vector<double> stress(shells + 1);
  for (std::size_t shell = 0; shell < shells; ++shell) {
    const double density = (mass_within_[shell + 1] - mass_within_[shell]) / volume(shell);
    const double sound_speed = std::sqrt(gamma_ * pressure(shell) / density);
    const double at_half_step =
        pressure(shell) * (1 - (gamma_ - 1) * dt / 2 * outflow(shell, velocity_) / volume(shell));
    stress[shell] = at_half_step + (density * squeeze(shell) * (2 * squeeze(shell) + 0.3 * sound_speed));
  }
  std::vector<double> mean = velocity_;
  for (std::size_t face = 1; face <= shells; ++face) {
    const double mass = (mass_within_[std::min(face + 1, shells)] - mass_within_[face - 1]) / 2;
    const double r = radius_[face];
    const double kick =
        dt * (area_at(r) * (stress[face - 1] - stress[face]) / mass - mass_within_[face] / (r * r));
    mean[face] += kick / 2;
    velocity_[face] += kick;
  }
  for (std::size_t shell = 0; shell < shells; ++shell) {
    energy_[shell] -=
        dt * stress[shell] * outflow(shell, mean) / (mass_within_[shell + 1] - mass_within_[shell]);
  }
  drift();
}

void EvrardShells::advance_to(double time) {
  while (time_ < time) {
    double dt = time - time_;
    for (std::size_t shell = 0; shell < shells; ++shell) {
      const double signal = std::sqrt(gamma_ * (gamma_ - 1) * energy_[shell]) +
                            (4 * std::abs(velocity_[shell + 1] - velocity_[shell]));
      dt = std::min(dt, 0.4 * (radius_[shell + 1] - radius_[shell]) / signal);
    }
    step(dt);
    time_ += dt;
  }
}

RadialProfile EvrardShells::profile() const {
  std::vector<double> middles;
  std::vector<double> densities;
  std::vector<double> pressures;
  for (std::size_t shell = 0; shell < shells; ++shell) {
    middles.push_back((radius_[shell] + radius_[shell + 1]) / 2);
    densities.push_back((mass_within_[shell + 1] - mass_within_[shell]) / volume(shell));
    pressures.push_back(pressure(shell));
  }
  return {{middles, densities}, {radius_, velocity_}, {middles, pressures}};
}

double EvrardShells::kinetic() const {
  double sum = 0;
  for (std::size_t face = 1; face <= shells; ++face) {
    sum += (mass_within_[std::min(face + 1, shells)] - mass_within_[face - 1]) / 4 * velocity_[face] *
           velocity_[face];
  }
  return sum;
}

double EvrardShells::thermal() const {
  double sum = 0;
  for (std::size_t shell = 0; shell < shells; ++shell)
    sum += (mass_within_[shell + 1] - mass_within_[shell]) * energy_[shell];
  return sum;
}

}  // namespace starling::app
