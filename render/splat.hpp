// From particles to a layer's column: the mass seen through each pixel, in particles of the mean mass.
// Deposits are integers, so the result does not depend on the order of particles or threads.
#pragma once

#include <cmath>
#include <cstdint>

#include "primitives/core/atomic.hpp"
#include "render/layer.hpp"
#include "render/projection.hpp"
#include "render/pyramid.hpp"
#include "sim/simulation.hpp"

namespace starling::render {

using Deposit = std::uint64_t;

namespace detail {

// With 2^29 particles at most, these keep any sum below 2^63.
inline constexpr float deposit_per_particle = 1 << 23;
inline constexpr float heaviest_particle = 1 << 10;

/// Massless tracers are drawn like ordinary particles, since they are there to be seen.
STARLING_INLINE float deposit_for(float mass, float mean_mass) {
  const float relative = mass > 0 ? mass / mean_mass : 1;
  return deposit_per_particle * (relative < heaviest_particle ? relative : heaviest_particle);
}

STARLING_INLINE void add(const Image<Deposit>& image, int x, int y, float amount) {
  if (amount >= 0.5F && image.contains(x, y)) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): the amount is positive
    simt::atomic_add(&image(x, y), static_cast<Deposit>(static_cast<std::int64_t>(amount + 0.5F)));
  }
}

/// False for NaN, and for anything too far away to convert to an int.
STARLING_INLINE bool touches(Size size, float x, float y, float radius) {
  return x > -radius && x < static_cast<float>(size.width) + radius && y > -radius &&
         y < static_cast<float>(size.height) + radius;
}

/// Shares the amount among the four nearest pixels.
STARLING_INLINE void splat_point(const Image<Deposit>& image, float x, float y, float amount) {
  if (!touches(image.size, x, y, 0.5F)) return;
  const int right = static_cast<int>(x + 1.5F) - 1;
  const int below = static_cast<int>(y + 1.5F) - 1;
  const float across = x + 0.5F - static_cast<float>(right);
  const float down = y + 0.5F - static_cast<float>(below);
  add(image, right - 1, below - 1, amount * (1 - across) * (1 - down));
  add(image, right, below - 1, amount * across * (1 - down));
  add(image, right - 1, below, amount * (1 - across) * down);
  add(image, right, below, amount * across * down);
}

/// Calls visit(x, y, weight) around a centre. The weight (1 - q^2)^5 has the support of a cubic spline seen
/// in projection, and its variance to 5%.
template <class Visit>
STARLING_INLINE void for_each_covered_cell(float x, float y, float radius, Visit visit) {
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
      visit(column, row, rest * (rest * rest) * (rest * rest));
    }
  }
}

/// Spreads the amount on the finest level where it covers at most about a hundred cells. The weights are
/// normalised over those cells, so a particle deposits its whole mass however small or large it looks.
STARLING_INLINE void splat_cloud(const Levels<Deposit>& levels, float x, float y, float radius,
                                 float amount) {
  constexpr float smallest_radius = 1.5F;
  constexpr float largest_radius = 5;
  int level = 0;
  for (; level < levels.top && radius > largest_radius; ++level) {
    x *= 0.5F;
    y *= 0.5F;
    radius *= 0.5F;
  }
  radius = std::clamp(radius, +smallest_radius, +largest_radius);
  const Image<Deposit> image = levels.image[level];
  if (!touches(image.size, x, y, radius)) return;

  float sum = 0;
  for_each_covered_cell(x, y, radius, [&](int, int, float weight) { sum += weight; });
  const float scale = amount / sum;
  for_each_covered_cell(x, y, radius,
                        [&](int column, int row, float weight) { add(image, column, row, scale * weight); });
}

}  // namespace detail

/// Replaces the deposits with those of one layer. Points need level 0 only; gas needs them all.
template <class Executor>
void splat(Executor& executor, const sim::ParticleView& particles, Layer layer, float mean_mass,
           const Projection& projection, const Pyramid<Deposit>& deposits) {
  deposits.clear();
  const Levels<Deposit> levels = deposits.levels();
  executor.for_each(particles.count, [=] STARLING_HOST_DEVICE(Index particle) {
    if (layer_of(particles.type[particle]) != layer) return;
    const ScreenPoint point = projection(particles.position[particle]);
    if (point.magnification == 0) return;
    const float amount = detail::deposit_for(particles.mass[particle], mean_mass);
    if (layer == Layer::gas) {
      if (particles.mass[particle] == 0) return;
      const float radius = point.magnification * particles.smoothing_length[particle];
      detail::splat_cloud(levels, point.x, point.y, radius, amount);
    } else {
      detail::splat_point(levels.image[0], point.x, point.y, amount);
    }
  });
}

/// Sums all levels of the deposits into level 0 of `column`, whose other levels serve as scratch.
template <class Executor>
void collect(Executor& executor, const Pyramid<Deposit>& deposits, const Pyramid<float>& column) {
  for (int level = deposits.top(); level >= 0; --level) {
    const Image<Deposit> own = deposits[level];
    const Image<float> above = level < deposits.top() ? column[level + 1] : Image<float>{};
    const Image<float> sum = column[level];
    const float scale = 1 / (detail::deposit_per_particle * cell_area(level));
    for_each_cell(executor, sum.size, [=] STARLING_HOST_DEVICE(int x, int y) {
      // Signed, the conversion is one instruction on a CPU.
      const float here = scale * static_cast<float>(static_cast<std::int64_t>(own(x, y)));
      sum(x, y) = above.cells != nullptr ? here + doubled(above, x, y) : here;
    });
  }
}

}  // namespace starling::render
