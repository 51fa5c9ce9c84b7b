#include "sim/particles/units.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace starling::sim {
namespace {

constexpr double newton_constant_cgs = 6.6743e-8;  // CODATA 2018

// GADGET-2's value, which rests on an older G. Its initial conditions are in equilibrium with this one.
constexpr double galactic_constant = 43007.1;

constexpr Units galactic{};
constexpr Units si{.length = 100, .mass = 1000, .velocity = 100};

bool close(double a, double b) { return std::abs(a - b) <= 1e-3 * b; }

double constant_from_cgs(const Units& units) {
  return newton_constant_cgs * units.mass / (units.length * units.velocity * units.velocity);
}

}  // namespace

double Units::of(const Dimension& powers) const {
  return std::pow(length, powers.length) * std::pow(mass, powers.mass) * std::pow(velocity, powers.velocity);
}

std::string Units::describe() const {
  return fmt::format("{:g} cm, {:g} g, {:g} cm/s", length, mass, velocity);
}

bool Units::is_galactic() const {
  return close(length, galactic.length) && close(mass, galactic.mass) && close(velocity, galactic.velocity);
}

double Units::gravitational_constant() const {
  return is_galactic() ? galactic_constant : constant_from_cgs(*this);
}

Units Units::with_gravitational_constant(double constant) {
  if (constant == 0) {
    return galactic;
  }
  for (const Units& known : std::array{galactic, cgs_units, si}) {
    if (close(constant, known.gravitational_constant())) {
      return known;
    }
  }
  return {.mass = galactic.mass * constant / constant_from_cgs(galactic)};
}

}  // namespace starling::sim
