// Stars of ideal gas. Only the shape of the density is given. It is scaled to the mass and the radius, and
// the pressure is then the weight of what lies above.
#include <cmath>
#include <numbers>

#include "sim/generate/models.hpp"
#include "sim/generate/tools/curve.hpp"
#include "sim/io/star_profile_file.hpp"
#include "sim/math/sphere.hpp"

namespace starling::sim::detail {
namespace {

/// `shape` is the density at each radius, out to `edge`.
Structure in_balance(const Curve& shape, double edge, const ModelRequest& request) {
  constexpr std::size_t count = 4000;
  // Dense cores and thin atmospheres both need close zones.
  const auto share_of_radius = [](std::size_t k) {
    return std::pow(std::sin(std::numbers::pi / 2 * static_cast<double>(k) / count), 2);
  };
  Structure zones(count);
  double mass = 0;
  for (std::size_t k = 0; k < count; ++k) {
    const double low = share_of_radius(k);
    const double high = share_of_radius(k + 1);
    const double density = shape(edge * (low + high) / 2);
    mass += unit_sphere_volume * density * (std::pow(high, 3) - std::pow(low, 3));
    zones[k] = {mass, request.radius * high, density, 0, 0};
  }
  for (Zone& zone : zones) {
    zone.mass_within *= request.mass / mass;
    zone.density *= request.mass / mass / std::pow(request.radius, 3);
  }
  double pressure = 0;
  for (std::size_t k = count; k-- > 0;) {
    Zone& zone = zones[k];
    const Zone under = k > 0 ? zones[k - 1] : Zone{};
    const double pull = request.gravitational_constant * (zone.mass_within + under.mass_within) / 2 /
                        std::pow((zone.radius + under.radius) / 2, 2);
    const double weight = pull * zone.density * (zone.radius - under.radius);
    zone.pressure = pressure + weight / 2;
    zone.energy = zone.density > 0 ? zone.pressure / ((request.gas.gamma - 1) * zone.density) : 0;
    pressure += weight;
  }
  return zones;
}

}  // namespace

/// Lane and Emden's equation, (xi² theta')' = -xi² theta^n, by the midpoint rule. The density is theta^n.
Structure polytrope_structure(const ModelRequest& request) {
  constexpr double step = 2e-4;
  const auto density_at = [&](double theta) { return theta > 0 ? std::pow(theta, request.body.index) : 0; };
  std::vector<double> radii{0};
  std::vector<double> densities{1};
  double mass = 0;  // -xi² theta', half a step ahead
  for (double theta = 1; theta > 0;) {
    const double xi = radii.back();
    mass += densities.back() * (std::pow(xi + step / 2, 3) - std::pow(std::max(xi - step / 2, 0.0), 3)) / 3;
    theta -= step * mass / std::pow(xi + step / 2, 2);
    radii.push_back(xi + step);
    densities.push_back(density_at(theta));
  }
  return in_balance({radii, densities}, radii.back() - step / 2, request);
}

Structure star_structure(const ModelRequest& request) {
  if (request.body.profile.empty())
    throw std::runtime_error("a star needs generate.profile, a table of its density by radius");
  std::vector<double> radii;
  std::vector<double> densities;
  for (const auto [radius, density] : read_star_profile(request.body.profile)) {
    radii.push_back(radius);
    densities.push_back(density);
  }
  return in_balance({radii, densities}, radii.back(), request);
}

}  // namespace starling::sim::detail
