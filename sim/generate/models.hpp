// The models that `generate.model` names. Each makes the number of particles asked for (see gas_problems.hpp
// for the exceptions), with IDs from 1, and the same ones whatever the number of threads or ranks.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/generate/bodies/body.hpp"
#include "sim/generate/equilibrium/part.hpp"
#include "sim/generate/galaxies/galaxy.hpp"
#include "sim/generate/tools/grid.hpp"
#include "sim/particles/particles.hpp"
#include "sim/particles/types.hpp"
#include "sim/settings.hpp"

namespace starling::sim {

namespace detail {
struct Surroundings;
}

struct CosmicRequest {
  double redshift = 49;
  std::string spectrum = {};  ///< A table's file. Empty for Eisenstein and Hu's fit.
  double sigma8 = 0.8247;     ///< Zero keeps the table's.
  double spectral_index = 0.9665;
  bool is_fixed = false;
  bool is_paired = false;
  bool has_gas = false;
};

struct GasDiscRequest {
  double mass = 1e-3;
  double inner_radius = 0.4;
  double outer_radius = 2.5;
  std::vector<double> stars = {1};  ///< Their masses.
  double separation = 0;            ///< Of two.
  std::vector<double> planets = {};
  std::vector<double> orbits = {};  ///< Their radii.
};

inline constexpr double sound_wave_amplitude = 1e-3;

struct ModelRequest {
  std::uint64_t count = 100'000;
  std::uint64_t seed = 1;
  double gravitational_constant = 1;  ///< Velocities are in equilibrium with this G.
  double cut = 100;                   ///< Where a Hernquist or Dehnen sphere ends, in scale radii.
  double central_depth = 6;           ///< King's W0.
  GalaxyShape galaxy = {};
  BoxSettings box = {};
  GasSettings gas = {};
  GridRequest grid = {};
  double planet = 1e-3;
  Encounter encounter = {};

  // Model::make applies these to what a generator returns.
  double mass = 1;
  double radius = 1;
  ParticleType type = ParticleType::halo;  ///< Takes the place of `halo`.

  CosmicRequest cosmic = {};
  CosmologySettings cosmology = {};
  detail::Communicator ranks = {};  ///< Each makes a slice.

  double slope = 1;           ///< Of a Dehnen sphere's cusp, or of a gas disc's surface density.
  double concentration = 10;  ///< Where an NFW halo is cut, in scale radii.
  double m200 = 0;            ///< Above zero, it decides that halo's mass and radius.
  double hubble = 0.07;       ///< For that. This is 70 km/s/Mpc in galactic units.
  Kinematics kinematics = {};
  double black_hole = 0;                               ///< The mass of one more particle, at the centre.
  PartCounts part_counts = {};                         ///< Zero leaves a part its share of the count.
  const detail::Surroundings* surroundings = nullptr;  ///< Null for a model that feels only itself.
  BodyRequest body = {};
  GasDiscRequest gas_disc = {};
  double amplitude = sound_wave_amplitude;

  /// The count, and those of the parts in proportion.
  void scale_counts(double factor);
};

/// Mass 1 and scale radius 1, cut at 99.9% of the mass.
Particles generate_plummer(const ModelRequest& request);

/// Mass 1 within the cut, scale radius 1, and isotropic.
Particles generate_hernquist(const ModelRequest& request);

/// Mass 1 and King radius 1.
Particles generate_king(const ModelRequest& request);

/// Mass 1, at rest, at random in the cube from -1 to 1, or in the box if any axis of it is periodic.
Particles generate_uniform(const ModelRequest& request);

/// Cold gas of mass 1 and radius 1, at rest, with density 1 / (2 pi r) (Evrard 1988).
Particles generate_evrard(const ModelRequest& request);

/// One galaxy, whose disc turns anticlockwise in the xy plane.
Particles generate_disc_galaxy(const ModelRequest& request);

/// Two disc galaxies that fall towards a close passage in the xy plane. In galactic units.
Particles generate_galaxy_collision(const ModelRequest& request);

/// A lattice of dark matter, and perhaps one of gas, displaced by a random field. In Mpc/h, 1e10 solar
/// masses over h, and km/s.
Particles generate_cosmic_box(const ModelRequest& request);
int cosmic_lattice_side(const ModelRequest& request);

/// Something that orbits as a whole.
struct Body {
  double mass = 0;
  PhasePoint centre = {};
  std::optional<Curve> share_within = {};  ///< Of its mass, by radius. None for a point.
};

std::vector<Body> outline_galaxy_collision(const ModelRequest& request);

struct Model {
  std::string_view name;
  Particles (*generate)(const ModelRequest&);
  PerType<double> (*reference_softening)(const ModelRequest&);  ///< For 100,000 particles.
  std::vector<std::string_view>
      options;               ///< The `generate` keys and tables that it heeds, beside count and seed.
  bool is_galactic = false;  ///< Its defaults are in galactic units. Other models suit any units.
  Vector3d (*box)(const ModelRequest&) = nullptr;  ///< The periodic box that it needs.
  bool is_cosmic = false;                          ///< It fills an expanding box.
  /// Of a model that can be in equilibrium with others, at the mass and radius asked for.
  std::vector<detail::Part> (*parts)(const ModelRequest&) = nullptr;
  detail::Structure (*structure)(const ModelRequest&) = nullptr;  ///< Of a planet or a star.

  [[nodiscard]] bool has_materials() const { return structure == detail::planet_structure; }

  /// Whether `generate` can make it, and not only its `parts`.
  [[nodiscard]] bool is_plain(const ModelRequest& request) const;

  /// Generates the model with the mass, radius and type asked for. Velocities and energies are scaled to
  /// match, so a model in equilibrium stays so.
  [[nodiscard]] Particles make(const ModelRequest& request) const;

  /// Whether it takes this `generate` key.
  [[nodiscard]] bool heeds(std::string_view key) const;

  /// The bodies that `make` would give, found without making all their particles.
  [[nodiscard]] std::vector<Body> outline(const ModelRequest& request) const;

  /// About how many particles `make` gives.
  [[nodiscard]] std::uint64_t count(const ModelRequest& request) const;
  [[nodiscard]] bool makes_gas(const ModelRequest& request) const {
    return reference_softening(request)[index_of(ParticleType::gas)] > 0;
  }

  /// The default softening of each type. It scales as count^(-1/3), like the distance between particles.
  [[nodiscard]] PerType<double> softening(const ModelRequest& request) const;
};

std::span<const Model> models();

}  // namespace starling::sim
