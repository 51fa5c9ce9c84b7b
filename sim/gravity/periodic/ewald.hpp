// Ewald's (1921) sum in double precision, with G = 1: 1 / r is split into erfc(alpha r) / r, which ends
// within half a box, and a smooth rest, which is a sum of waves. The mean density and the mean potential are
// zero.
#pragma once

#include <cmath>
#include <numbers>
#include <vector>

#include "sim/particles/particle_arrays.hpp"
#include "sim/particles/periodic_box.hpp"

namespace starling::sim::detail {

struct EwaldWave {
  Vector3d vector;
  double weight;
  double cosine_mass;
  double sine_mass;

  /// Goes on from the particles before `first`.
  STARLING_INLINE void weigh(const ParticleArrays& particles, Index first, Index end) {
    double cosines = first == 0 ? 0 : cosine_mass;
    double sines = first == 0 ? 0 : sine_mass;
    end = minimum(end, particles.owned().value());
    for (Index particle = first; particle < end; ++particle) {
      const double phase = dot(vector, particles.position[particle]);
      cosines += particles.mass[particle] * std::cos(phase);
      sines += particles.mass[particle] * std::sin(phase);
    }
    cosine_mass = cosines;
    sine_mass = sines;
  }

  STARLING_INLINE void add_to(GravityField<double>& field, const Vector3d& position) const {
    const double cosine = std::cos(dot(vector, position));
    const double sine = std::sin(dot(vector, position));
    field.potential -= weight * (cosine_mass * cosine + sine_mass * sine);
    field.acceleration += weight * (sine_mass * cosine - cosine_mass * sine) * vector;
  }
};

struct EwaldSplit {
  /// Both parts are cut where they have fallen by exp(-decay²).
  static constexpr double decay = 4.3;

  double cutoff;
  double alpha;

  static EwaldSplit of(const PeriodicBox& box) {
    return {box.shortest_period() / 2, 2 * decay / box.shortest_period()};
  }

  /// Takes off what the waves add for one source within the cutoff, which may be the target itself.
  STARLING_INLINE void remove_smooth_part(GravityField<double>& field, const Vector3d& to_source,
                                          double mass) const {
    constexpr double peak = 2 * std::numbers::inv_sqrtpi;
    const double x = alpha * length(to_source);
    const bool is_central = x < 1e-3;  // where the closed forms cancel
    const double psi = is_central ? peak * (1 - x * x / 3) : std::erf(x) / x;
    const double force_factor = is_central ? peak * 2 / 3 : (psi - peak * std::exp(-x * x)) / (x * x);
    field.potential += mass * alpha * psi;
    field.acceleration -= mass * alpha * alpha * alpha * force_factor * to_source;
  }

  /// One of each opposite pair. The wave of length zero takes off the mean of the short-range part.
  [[nodiscard]] std::vector<EwaldWave> waves(const PeriodicBox& box) const {
    using std::numbers::pi;
    const double longest = 2 * alpha * decay;
    const Vector3d unit{2 * pi / box.period.x, 2 * pi / box.period.y, 2 * pi / box.period.z};
    const Vector<int> most = vector_cast<int>(longest / (2 * pi) * box.period);
    std::vector<EwaldWave> all{{{}, -pi / (alpha * alpha * box.volume()), 0, 0}};
    for (int x = 0; x <= most.x; ++x) {
      for (int y = x > 0 ? -most.y : 0; y <= most.y; ++y) {
        for (int z = x > 0 || y > 0 ? -most.z : 1; z <= most.z; ++z) {
          const Vector3d vector = product(unit, vector_cast<double>(Vector<int>{x, y, z}));
          const double k2 = dot(vector, vector);
          if (k2 > longest * longest) continue;
          all.push_back({vector, 8 * pi / (box.volume() * k2) * std::exp(-k2 / (4 * alpha * alpha)), 0, 0});
        }
      }
    }
    return all;
  }
};

}  // namespace starling::sim::detail
