// Fixed potentials: a point mass, those of Hernquist (1990), Navarro, Frenk & White (1996), Henon (1959) and
// Miyamoto & Nagai (1975), and a uniform field.
#pragma once

#include <cmath>

#include "sim/execution/subset.hpp"
#include "sim/particles/particle_arrays.hpp"
#include "sim/settings.hpp"

namespace starling::sim::detail {

/// Unlike the particles' own gravity, this includes G.
struct ExternalGravity : GravityField<double> {
  double rate_squared;  ///< The square of the highest orbital frequency here.
};

struct ExternalPotential {
  ExternalSettings settings;
  double G;

  /// A cusp's orbital frequency stops growing within `cusp` of it, or a thousandth of its radius.
  [[nodiscard]] STARLING_INLINE ExternalGravity at(const Vector3d& position, double cusp = 0) const {
    const Vector3d offset = position - settings.centre;
    ExternalGravity field{{settings.uniform, -dot(settings.uniform, offset)}, 0};
    if (G == 0) return field;
    if (settings.point.mass > 0) add_disc(field, offset, {settings.point.mass, 0, settings.point.radius});
    if (settings.miyamoto_nagai.mass > 0) add_disc(field, offset, settings.miyamoto_nagai);
    if (const auto [mass, radius] = settings.hernquist; mass > 0) {
      const double x = length(offset) / radius;
      add_cusp(field, offset, settings.hernquist, {1 / (1 + x), 1 / ((1 + x) * (1 + x))}, cusp);
    }
    if (const auto [mass, radius] = settings.nfw; mass > 0) {
      const double x = length(offset) / radius;
      const bool is_central = x < 1e-5;  // where the closed forms cancel
      const double psi = is_central ? 1 - x / 2 : std::log1p(x) / x;
      add_cusp(field, offset, settings.nfw, {psi, is_central ? 0.5 - 2 * x / 3 : (psi - 1 / (1 + x)) / x},
               cusp);
    }
    if (const auto [mass, radius] = settings.isochrone; mass > 0) {
      const double x = length(offset) / radius;
      const double a = std::sqrt(1 + x * x);
      const double density = 1 / (a * (1 + a) * (1 + a));
      field.potential -= G * mass / (radius * (1 + a));
      field.acceleration -= G * mass * density / (radius * radius * radius) * offset;
      field.rate_squared += G * mass * density / (radius * radius * radius);
    }
    return field;
  }

  /// The square of the highest speed over the distance in which the field changes much.
  [[nodiscard]] STARLING_INLINE double passage_rate_squared(const Vector3d& position,
                                                            const Vector3d& velocity) const {
    constexpr double core = 0.2;  // of a halo's radius; it holds a few percent of the mass
    const Vector3d offset = position - settings.centre;
    double rate_squared = 0;
    const auto pass = [&](double mass, double size) STARLING_INLINE_LAMBDA {
      if (G * mass > 0)
        rate_squared = maximum(rate_squared, dot(velocity, velocity) / (dot(offset, offset) + size * size));
    };
    pass(settings.point.mass, settings.point.radius);
    pass(settings.hernquist.mass, core * settings.hernquist.radius);
    pass(settings.nfw.mass, core * settings.nfw.radius);
    pass(settings.isochrone.mass, settings.isochrone.radius);
    const auto [mass, radius, height] = settings.miyamoto_nagai;
    pass(mass, radius + height);
    if (G * mass == 0) return rate_squared;
    return maximum(rate_squared, velocity.z * velocity.z / (offset.z * offset.z + height * height));
  }

 private:
  /// With no radius the disc is a softened point.
  STARLING_INLINE void add_disc(ExternalGravity& field, const Vector3d& offset,
                                const ExternalSettings::Disc& disc) const {
    const double thickened = std::sqrt(offset.z * offset.z + disc.height * disc.height);
    const double lifted = disc.radius + thickened;
    const double r2 = offset.x * offset.x + offset.y * offset.y + lifted * lifted;
    const double psi = G * disc.mass / std::sqrt(r2);
    const bool is_flat = disc.radius > 0;
    field.potential -= psi;
    field.acceleration -=
        psi / r2 * Vector3d{offset.x, offset.y, offset.z * (is_flat ? lifted / thickened : 1)};
    field.rate_squared += psi / r2 * (is_flat ? 1 + disc.radius / disc.height : 1);
  }

  /// For unit mass and radius.
  struct Cusp {
    double psi;
    double pull;
  };

  STARLING_INLINE void add_cusp(ExternalGravity& field, const Vector3d& offset,
                                const ExternalSettings::Sphere& sphere, Cusp unit, double cusp) const {
    const double r = length(offset);
    const double scale = G * sphere.mass / sphere.radius;
    const double pull = scale * unit.pull / sphere.radius;
    field.potential -= scale * unit.psi;
    if (r > 0) field.acceleration -= pull / r * offset;
    field.rate_squared += pull / (r + maximum(cusp, 1e-3 * sphere.radius));
  }
};

struct StoreExternalGravity {
  ExternalPotential potential;
  const Vector3d* position;
  StoredGravity* stored;
  Subset active;

  STARLING_INLINE void operator()(Index place) const {
    const ExternalGravity field = potential.at(position[active[place]]);
    stored[active[place]] = {{vector_cast<float>(field.acceleration), static_cast<float>(field.potential)}};
  }
};

}  // namespace starling::sim::detail
