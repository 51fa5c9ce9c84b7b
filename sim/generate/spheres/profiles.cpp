#include "sim/generate/spheres/profiles.hpp"

#include <cmath>

#include "sim/generate/spheres/king.hpp"
#include "sim/time/expansion.hpp"

namespace starling::sim::detail {
namespace {

/// A density and its logarithmic slope, in scale radii.
struct Endless {
  std::function<double(double)> density;
  std::function<double(double)> slope;
};

/// Beyond the cut an exponential takes over, with the same value and slope (Kazantzidis, Magorrian & Moore
/// 2004, ApJ 601, 37).
SphereProfile fading_beyond(double cut, const Endless& endless, double radius) {
  constexpr double decay = 0.1;  // in cuts
  const double power = endless.slope(cut) + (1 / decay);
  const auto density = [=](double r) {
    const double x = r / (radius * cut);
    return x < 1 ? endless.density(r / radius)
                 : endless.density(cut) * std::pow(x, power) * std::exp((1 - x) / decay);
  };
  const double holding_a_billionth = std::pow(1e-9, 1 / (3 + endless.slope(0)));
  return {density, holding_a_billionth * radius, (1 + (24 * decay)) * cut * radius};
}

/// x^-inner (1 + x)^(inner - outer).
Endless two_powers(double inner, double outer) {
  return {[=](double x) { return std::pow(x, -inner) * std::pow(1 + x, inner - outer); },
          [=](double x) { return -(inner + (outer * x)) / (1 + x); }};
}

std::vector<Part> parts_of_sphere(const SphereProfile& profile, const ModelRequest& request) {
  std::vector parts{as_sphere({.type = request.type, .mass = request.mass, .count = request.count}, profile,
                              request.kinematics)};
  if (request.black_hole > 0) parts.push_back(black_hole(request.black_hole));
  return parts;
}

}  // namespace

std::vector<Part> plummer_parts(const ModelRequest& request) {
  constexpr double cut = 38.7;  // 99.9% of the mass
  const Endless plummer{[](double x) { return std::pow(1 + (x * x), -2.5); },
                        [](double x) { return -5 * x * x / (1 + (x * x)); }};
  return parts_of_sphere(fading_beyond(cut, plummer, request.radius), request);
}

std::vector<Part> hernquist_parts(const ModelRequest& request) {
  return parts_of_sphere(fading_beyond(request.cut, two_powers(1, 4), request.radius), request);
}

std::vector<Part> king_parts(const ModelRequest& request) {
  const KingProfile king(request.central_depth);
  const auto density = [depth = king.depth, radius = request.radius](double r) {
    return KingProfile::density(depth(r / radius));
  };
  return parts_of_sphere({density, 1e-3 * request.radius, king.radius_holding(1) * request.radius}, request);
}

// Dehnen 1993, MNRAS 265, 250, eq. 1.
std::vector<Part> dehnen_parts(const ModelRequest& request) {
  return parts_of_sphere(fading_beyond(request.cut, two_powers(request.slope, 4), request.radius), request);
}

// Navarro, Frenk & White 1997, ApJ 490, 493, eq. 1.
std::vector<Part> nfw_parts(const ModelRequest& request) {
  const double radius = nfw_radius(request);
  std::vector parts =
      parts_of_sphere(fading_beyond(request.concentration, two_powers(1, 3), radius), request);
  Part& halo = parts.front();
  if (request.m200 > 0) halo.mass = request.m200 / halo.share_within(request.concentration * radius);
  return parts;
}

double nfw_radius(const ModelRequest& request) {
  if (request.m200 == 0) return request.radius;
  return virial_radius(request.m200, request.gravitational_constant, request.hubble) / request.concentration;
}

}  // namespace starling::sim::detail
