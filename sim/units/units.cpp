#include "sim/units/units.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace starling::sim {
namespace {

// GADGET-2's value, which rests on an older G. Its initial conditions are in equilibrium with this one.
constexpr double gadget_constant = 43007.1;

constexpr Units galactic{};

bool close(double a, double b) { return std::abs(a - b) <= 1e-3 * b; }

double constant_from_cgs(const Units& units) {
  return cgs::newton_constant * units.mass / (units.length * units.velocity * units.velocity);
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

bool Units::is_made_up() const {
  const double suns = mass / cgs::solar_mass;
  return !is_chosen && close(length, galactic.length) && close(velocity, galactic.velocity) &&
         !close(suns, std::pow(10, std::round(std::log10(suns))));
}

double Units::gravitational_constant() const {
  // The tolerance is for files that hold their units in single precision.
  const bool is_gadgets = is_galactic() && std::abs(mass / gadget_units.mass - 1) < 1e-6;
  return is_gadgets ? gadget_constant : constant_from_cgs(*this);
}

bool Units::fit(double constant) const { return constant == 0 || close(constant, gravitational_constant()); }

Units Units::with_gravitational_constant(double constant) {
  if (constant == 0) {
    return galactic;
  }
  for (const Units& known : std::array{galactic, cgs_units, detail::si_units}) {
    if (known.fit(constant)) {
      return known;
    }
  }
  return {.mass = galactic.mass * constant / constant_from_cgs(galactic)};
}

}  // namespace starling::sim
