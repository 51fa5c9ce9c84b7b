// Fixed potentials: a point mass, those of Hernquist (1990), Navarro, Frenk & White (1996), Henon (1959) and
// Miyamoto & Nagai (1975), and a uniform field.
#pragma once

#include <cmath>

#include "sim/particles/particle_arrays.hpp"
#include "sim/settings.hpp"

namespace starling::sim::detail {

/// Unlike the particles' own field, this includes G.
template <class Real>
struct ExternalField : Field<Real> {
  Real rate_squared;  ///< Of the fastest orbital motion here. It limits the time step.
};

struct ExternalPotential {
  ExternalSettings settings;
  double constant;

  [[nodiscard]] STARLING_INLINE ExternalField<double> at(const Vector3d& position) const {
    const Vector3d offset = position - settings.centre;
    ExternalField<double> field{{settings.uniform, -dot(settings.uniform, offset)}, 0};
    if (constant == 0) return field;
    if (settings.point.mass > 0) add_disc(field, offset, {settings.point.mass, 0, settings.point.radius});
    if (settings.miyamoto_nagai.mass > 0) add_disc(field, offset, settings.miyamoto_nagai);
    if (const auto [mass, radius] = settings.hernquist; mass > 0) {
      const double x = length(offset) / radius;
      add_sphere(field, offset, settings.hernquist, 1 / (1 + x), 1 / ((1 + x) * (1 + x)));
    }
    if (const auto [mass, radius] = settings.nfw; mass > 0) {
      const double x = length(offset) / radius;
      const bool is_central = x < 1e-5;  // where the closed forms cancel
      const double depth = is_central ? 1 - x / 2 : std::log1p(x) / x;
      add_sphere(field, offset, settings.nfw, depth,
                 is_central ? 0.5 - 2 * x / 3 : (depth - 1 / (1 + x)) / x);
    }
    if (const auto [mass, radius] = settings.isochrone; mass > 0) {
      const double x = length(offset) / radius;
      const double a = std::sqrt(1 + x * x);
      add_sphere(field, offset, settings.isochrone, 1 / (1 + a), x / (a * (1 + a) * (1 + a)));
    }
    return field;
  }

 private:
  /// With no radius the disc is a softened point.
  STARLING_INLINE void add_disc(ExternalField<double>& field, const Vector3d& offset,
                                const ExternalSettings::Disc& disc) const {
    const double thickened = std::sqrt(offset.z * offset.z + disc.height * disc.height);
    const double lifted = disc.radius + thickened;
    const double r2 = offset.x * offset.x + offset.y * offset.y + lifted * lifted;
    const double depth = constant * disc.mass / std::sqrt(r2);
    const bool is_flat = disc.radius > 0;
    field.potential -= depth;
    field.acceleration -=
        depth / r2 * Vector3d{offset.x, offset.y, offset.z * (is_flat ? lifted / thickened : 1)};
    field.rate_squared += depth / r2 * (is_flat ? 1 + disc.radius / disc.height : 1);
  }

  /// `depth` and `pull` are for unit mass and radius.
  STARLING_INLINE void add_sphere(ExternalField<double>& field, const Vector3d& offset,
                                  const ExternalSettings::Sphere& sphere, double depth, double pull) const {
    constexpr double cusp = 1e-3;  // of the radius; the step stops shrinking inside it
    const double r = length(offset);
    const double scale = constant * sphere.mass / sphere.radius;
    field.potential -= scale * depth;
    if (r > 0) field.acceleration -= scale * pull / (sphere.radius * r) * offset;
    // A particle crosses the cusp at up to the speed of escape.
    field.rate_squared += scale * depth / ((r + cusp * sphere.radius) * (r + 0.1 * sphere.radius));
  }
};

}  // namespace starling::sim::detail
