// Spreads each gas particle over its smoothing length, into one plane of weights and one of weights times a
// quantity. Their ratio is the quantity's mean. Through the whole gas the weight is the mass; in a slice it
// is the volume that the plane cuts.
#pragma once

#include "render/passes/box_faces.hpp"
#include "render/passes/splat.hpp"
#include "render/quantity.hpp"

namespace starling::render {

struct GasSplat {
  sim::detail::ParticleView particles;
  Projection projection;
  Levels<Deposit> weights;
  Levels<Deposit> weighted;  ///< Unused for the column.
  QuantityReader quantity;
  bool is_slice;
  float mean_mass;
  float per_quantity;  ///< Makes the most of the integers' range.

  STARLING_INLINE void operator()(Index i) const {
    if (particles.type[i] == sim::ParticleType::gas) draw(i, particles.position[i], Whole{});
  }

  /// inside(right, down, rest) is the share that counts of the column at that offset; see `BoxFaces::Around`.
  template <class Inside>
  STARLING_INLINE void draw(Index i, const sim::Vector3d& position, const Inside& inside) const {
    const ScreenPoint point = projection.of_image(position);
    if (point.magnification == 0) return;
    float radius = point.magnification * particles.smoothing_length[i];
    float amount = detail::deposit_for(particles.mass[i], mean_mass);
    if (is_slice) {
      constexpr float largest_area = 1 << 16;
      const float rest = 1 - (point.height / radius) * (point.height / radius);
      if (!(rest > 0)) return;
      const float area = particles.mass[i] / particles.density[i] / particles.smoothing_length[i] *
                         point.magnification * point.magnification;
      // The kernel's power of 4.5 in the plane, and one more for the smaller disc's area.
      amount = detail::deposit_per_particle * sim::minimum(area, largest_area) * std::pow(rest, 5.5F);
      radius *= std::sqrt(rest);
    }
    spread(point.x, point.y, radius, amount, per_quantity * quantity(i), inside);
  }

 private:
  /// Calls visit(x, y, weight, rest) around a centre. The weight (1 - q^2)^5 has the support of a cubic
  /// spline seen in projection, and its variance to 5%.
  template <class Visit>
  STARLING_INLINE static void for_each_covered_cell(float x, float y, float radius, Visit visit) {
    const int left = static_cast<int>(std::ceil(x - 0.5F - radius));
    const int right = static_cast<int>(std::floor(x - 0.5F + radius));
    const int top = static_cast<int>(std::ceil(y - 0.5F - radius));
    const int bottom = static_cast<int>(std::floor(y - 0.5F + radius));
    const float scale = 1 / (radius * radius);
    for (int row = top; row <= bottom; ++row) {
      for (int column = left; column <= right; ++column) {
        const float dx = static_cast<float>(column) + 0.5F - x;
        const float dy = static_cast<float>(row) + 0.5F - y;
        const float rest = std::max(0.0F, 1 - scale * (dx * dx + dy * dy));
        visit(column, row, rest * (rest * rest) * (rest * rest), rest);
      }
    }
  }

  /// On the finest level where it covers at most about a hundred cells. The weights are normalised over those
  /// cells, so a particle deposits its whole amount however small or large it looks.
  template <class Inside>
  STARLING_INLINE void spread(float x, float y, float radius, float amount, float value,
                              const Inside& inside) const {
    constexpr float smallest_radius = 1.5F;
    constexpr float largest_radius = 5;
    int level = 0;
    for (; level < weights.top && radius > largest_radius; ++level) {
      x *= 0.5F;
      y *= 0.5F;
      radius *= 0.5F;
    }
    radius = std::clamp(radius, +smallest_radius, +largest_radius);
    const Image<Deposit> first = weights.image[level];
    const Image<Deposit> second = weighted.image[level];
    if (!detail::touches(first.size, x, y, radius)) return;

    float sum = 0;
    for_each_covered_cell(x, y, radius, [&](int, int, float weight, float) { sum += weight; });
    const float scale = amount / sum;
    for_each_covered_cell(x, y, radius, [&](int column, int row, float weight, float rest) {
      weight *= inside((static_cast<float>(column) + 0.5F - x) / radius,
                       (static_cast<float>(row) + 0.5F - y) / radius, rest);
      detail::add(first, column, row, scale * weight);
      // Rounded as the weight was, or the mean would be wrong where both are faint.
      if (value > 0) detail::add(second, column, row, std::floor(scale * weight + 0.5F) * value);
    });
  }
};

struct PeriodicGasSplat {
  GasSplat splat;
  BoxFaces faces;

  STARLING_INLINE void operator()(Index i) const {
    const sim::detail::ParticleView& particles = splat.particles;
    if (particles.type[i] != sim::ParticleType::gas) return;
    faces.for_each_image(splat.projection.image_of(particles.position[i]), particles.smoothing_length[i],
                         [&](const sim::Vector3d& image, const BoxFaces::Around& inside)
                             STARLING_INLINE_LAMBDA { splat.draw(i, image, inside); });
  }
};

}  // namespace starling::render
