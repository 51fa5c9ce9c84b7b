#include "app/validate/exact.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "sim/math/vector.hpp"

namespace starling::app {

ShockTube::ShockTube(const GasState& left, const GasState& right, double gamma)
    : left_(left), right_(right), gamma_(gamma) {
  const double ratio = (gamma - 1) / (gamma + 1);
  const double sound_speed = std::sqrt(gamma * left.pressure / left.density);
  // Bisects for the pressure p at which the shock and the rarefaction give the gas the same velocity (Toro
  // 2009, Riemann Solvers and Numerical Methods for Fluid Dynamics, chapter 4). With mu = `ratio`, the
  // Rankine-Hugoniot conditions give
  //
  //   rho = rho_R (p + mu p_R) / (mu p + p_R),   v = (p - p_R) sqrt((1 - mu) / (rho_R (p + mu p_R))),
  //
  // and the isentropic rarefaction gives v = 2 c_L / (gamma - 1) (1 - (p / p_L)^((gamma - 1) / (2 gamma))).
  double low = right.pressure;
  double high = left.pressure;
  for (int round = 0; round < 60; ++round) {
    const double p = (low + high) / 2;
    shocked_ = {
        right.density * (p + ratio * right.pressure) / (ratio * p + right.pressure),
        (p - right.pressure) * std::sqrt((1 - ratio) / (right.density * (p + ratio * right.pressure))), p};
    const double expanded =
        2 * sound_speed / (gamma - 1) * (1 - std::pow(p / left.pressure, (gamma - 1) / (2 * gamma)));
    (expanded > shocked_.velocity ? low : high) = p;
  }
}

double ShockTube::shock_speed() const {
  return shocked_.velocity * shocked_.density / (shocked_.density - right_.density);
}

GasState ShockTube::at(double x_over_t) const {
  if (x_over_t > shocked_.velocity) return x_over_t > shock_speed() ? right_ : shocked_;
  const double sound_speed = std::sqrt(gamma_ * left_.pressure / left_.density);
  const double velocity = std::clamp(2 * (sound_speed + x_over_t) / (gamma_ + 1), 0.0, shocked_.velocity);
  const double thinning = std::pow(1 - ((gamma_ - 1) * velocity / (2 * sound_speed)), 2 / (gamma_ - 1));
  return {left_.density * thinning, velocity, left_.pressure * std::pow(thinning, gamma_)};
}

// Euler's equations for a self-similar flow in x = r / R(t), with the shock at R ~ t^(2/5) (Sedov 1959,
// Similarity and Dimensional Methods in Mechanics). In units of the shock's speed, with w = v - x,
//
//   w rho' + rho (v' + 2 v / x) = 0,   w v' + P' / rho = 3 v / 2,   w (P' / P - gamma rho' / rho) = 3.
//
// Fourth-order Runge-Kutta integrates them inwards from the Rankine-Hugoniot values for a strong shock.
BlastWave::BlastWave(double gamma) {
  constexpr std::size_t steps = 2000;
  constexpr double innermost = 0.1;  // closer in, errors grow, and the pressure is constant
  const auto slope = [&](double x, const sim::Vector3d& state) {
    const auto [density, velocity, pressure] = state;
    const double drift = velocity - x;
    const double speed_squared = gamma * pressure / density;
    const double stretch = ((1.5 * velocity * drift) + (speed_squared * (2 * velocity / x - 3 / gamma))) /
                           (drift * drift - speed_squared);
    return sim::Vector3d{-density * (stretch + 2 * velocity / x) / drift, stretch,
                         density * (1.5 * velocity - drift * stretch)};
  };
  const std::vector<double> radii = sim::evenly_spaced(innermost, 1, steps + 1);
  std::vector<sim::Vector3d> states(steps + 1, {(gamma + 1) / (gamma - 1), 2 / (gamma + 1), 2 / (gamma + 1)});
  for (std::size_t i = steps; i > 0; --i) {
    const double dx = radii[i - 1] - radii[i];
    const sim::Vector3d first = slope(radii[i], states[i]);
    const sim::Vector3d second = slope(radii[i] + (dx / 2), states[i] + dx / 2 * first);
    const sim::Vector3d third = slope(radii[i] + (dx / 2), states[i] + dx / 2 * second);
    const sim::Vector3d fourth = slope(radii[i - 1], states[i] + dx * third);
    states[i - 1] = states[i] + dx / 6 * (first + 2.0 * (second + third) + fourth);
  }
  const auto curve = [&](double sim::Vector3d::* part, double at_centre) {
    std::vector<double> x{0};
    std::vector<double> y{at_centre};
    for (std::size_t i = 0; i <= steps; ++i) {
      x.push_back(radii[i]);
      y.push_back(states[i].*part);
    }
    return sim::Curve(x, y);
  };
  inside_ = {curve(&sim::Vector3d::x, 0), curve(&sim::Vector3d::y, 0), curve(&sim::Vector3d::z, states[0].z)};
  const sim::Curve energy = sim::Curve::of(sim::evenly_spaced(0, 1, 4 * steps), [&](double x) {
    const auto [density, velocity, pressure] = inside_.at(x);
    return 4 * std::numbers::pi * x * x * (0.5 * density * velocity * velocity + pressure / (gamma - 1));
  });
  // The energy is 1 = R³ (dR/dt)² times the integral, and dR/dt = 2 R / (5 t).
  constant_ = std::pow(4.0 / 25 * energy.integral().last(), -0.2);
}

double BlastWave::radius(double time) const { return constant_ * std::pow(time, 0.4); }

GasState BlastWave::at(double radius, double time) const {
  const double shock = this->radius(time);
  if (radius > shock) return {1, 0, 0};
  const double speed = 0.4 * shock / time;
  const GasState scaled = inside_.at(radius / shock);
  return {scaled.density, speed * scaled.velocity, speed * speed * scaled.pressure};
}

GasState implosion(double radius, double time, double gamma) {
  if (radius > (gamma - 1) / 2 * time) return {std::pow(1 + (time / radius), 2), -1, 0};
  const double density = std::pow((gamma + 1) / (gamma - 1), 3);
  return {density, 0, (gamma - 1) / 2 * density};
}

}  // namespace starling::app
