// The models that `generate.model` names. Each makes exactly the number of particles asked for, with IDs from
// 1, and the same ones whatever the number of threads.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "sim/particles/particles.hpp"
#include "sim/particles/types.hpp"
#include "sim/settings.hpp"

namespace starling::sim {

struct ModelRequest {
  std::uint64_t count = 0;
  std::uint64_t seed = 1;
  double gravitational_constant = 1;  ///< Velocities are in equilibrium with this G.
  double cut = 100;                   ///< Where a Hernquist sphere ends, in scale radii.
  BoxSettings box = {};
};

/// Mass 1 and scale radius 1, cut at 99.9% of the mass.
Particles generate_plummer(const ModelRequest& request);

/// Mass 1 within the cut, scale radius 1, and isotropic.
Particles generate_hernquist(const ModelRequest& request);

/// Mass 1, at rest, at random in the cube from -1 to 1, or in the box if any axis of it is periodic.
Particles generate_uniform(const ModelRequest& request);

/// The sides of what that fills. An axis along which the box has no size keeps the cube's.
Vector3d uniform_sides(const BoxSettings& box);

/// Cold gas of mass 1 and radius 1, at rest, with density 1 / (2 pi r) (Evrard 1988).
Particles generate_evrard(const ModelRequest& request);

/// Two like disc galaxies that fall towards a close passage in the xy plane. In galactic units.
Particles generate_galaxy_collision(const ModelRequest& request);

struct Model {
  std::string_view name;
  Particles (*generate)(const ModelRequest&);
  double gravitational_constant;        ///< In the units that the model is stated in.
  PerType<double> reference_softening;  ///< For 100,000 particles.

  /// Follows the distance between particles.
  [[nodiscard]] PerType<double> softening(const ModelRequest& request) const;
};

std::span<const Model> models();

}  // namespace starling::sim
