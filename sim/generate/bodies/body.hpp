// Planets and stars: round bodies of gas or rock that their own pressure holds up.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "sim/particles/particles.hpp"
#include "sim/settings.hpp"

namespace starling::sim {

struct ModelRequest;

struct BodyRequest {
  std::string materials = "iron, granite";  ///< Of a planet's layers, from the centre outwards.
  std::vector<double> fractions = {};       ///< Their weights in its mass. Empty for the usual.
  double surface_temperature = 500;         ///< In kelvin.
  double surface_pressure = 1e5;            ///< In pascals.
  bool is_adiabatic = false;                ///< Otherwise isothermal.
  double index = 1.5;                       ///< Of a polytrope.
  std::string profile = {};                 ///< A star's file.
  double period = 0;                        ///< Of its spin about z. Zero for none.
  double settle = 10;                       ///< In dynamical times.

  // From the scene.
  Units units = {};
  std::vector<Material> own_materials = {};
};

namespace detail {

/// A thin shell of even density.
struct Zone {
  double mass_within;  ///< This and the radius are at its top.
  double radius;
  double density;
  double pressure;
  double energy;
  std::uint64_t material = 0;
};

/// From the centre outwards, in the scene's units.
using Structure = std::vector<Zone>;

/// How far apart particles of this mass lie in rock.
inline double spacing_in_rock(double particle_mass, const Units& units) {
  constexpr double grams_a_cubic_centimetre = 3;
  return std::cbrt(particle_mass * units.of(dimension::density) / grams_a_cubic_centimetre);
}

/// As in SWIFT's giant impacts: 160 km for an Earth of 100,000 particles.
inline double softening_of_rock(double particle_mass, const Units& units) {
  return 0.6 * spacing_in_rock(particle_mass, units);
}

/// Throws for a name that stands for none.
std::vector<std::uint64_t> materials_of_layers(const BodyRequest& body, const std::vector<Material>& own);

/// These three are in hydrostatic balance, and throw if there is none. Only a planet's radius is a result.
Structure planet_structure(const ModelRequest& request);
Structure polytrope_structure(const ModelRequest& request);
Structure star_structure(const ModelRequest& request);

/// Equal masses at rest, in shells as thick as the particles lie apart. One ends at each interface. Their
/// densities are the structure's.
Particles sample_in_shells(const Structure& structure, const ModelRequest& request);

}  // namespace detail
}  // namespace starling::sim
