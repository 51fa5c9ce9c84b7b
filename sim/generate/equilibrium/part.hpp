// A piece of a model whose density is given, and whose velocities depend on all that shares its centre.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "sim/generate/galaxies/disc.hpp"
#include "sim/generate/galaxies/spheroid.hpp"

namespace starling::sim::detail {

/// A round density, up to a factor. Next to no mass lies within `inner` or beyond `outer`.
struct SphereProfile {
  std::function<double(double)> density;
  double inner;
  double outer;
};

/// One with neither `sphere` nor `disc` is a point, or stands for particles that are already made.
struct Part {
  std::string_view table = {};  ///< Of its keys, within `generate`, such as "halo.".
  ParticleType type = ParticleType::halo;
  double mass = 0;
  std::uint64_t count = 0;
  Curve share_within = {{0, 1}, {1, 1}};  ///< Of its mass, by radius.
  std::optional<SphereProfile> sphere = {};
  Kinematics kinematics = {};
  std::optional<DiscShape> disc = {};
  std::uint64_t gas_count = 0;           ///< Those of a disc's `count` that are gas.
  std::optional<double> gas_share = {};  ///< Of its mass, unless all its particles weigh the same.

  [[nodiscard]] bool needs_velocities() const { return count > 0 && (sphere || disc); }
};

/// Each gives the part its shape.
Part as_sphere(Part part, const SphereProfile& profile, const Kinematics& kinematics);
Part as_disc(Part part, const DiscShape& shape);

inline Part black_hole(double mass) { return {.type = ParticleType::sink, .mass = mass, .count = 1}; }

std::uint64_t count_of(std::span<const Part> parts);
double mass_of(std::span<const Part> parts);

}  // namespace starling::sim::detail
