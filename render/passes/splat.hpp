// From particles to a layer's column: the mass seen through each pixel, in particles of the mean mass.
// Deposits are integers, so the result does not depend on the order of particles or threads.
#pragma once

#include <cmath>
#include <cstdint>

#include "primitives/core/atomic.hpp"
#include "render/layer.hpp"
#include "render/projection.hpp"
#include "render/pyramid.hpp"
#include "sim/particles/particle_view.hpp"

namespace starling::render {

using Deposit = std::uint64_t;

namespace detail {

// With fewer than 2^39 particles, these keep any sum below 2^63.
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

}  // namespace detail

/// The particles of some types, as points in a picture.
struct Points {
  sim::detail::ParticleView particles;
  sim::detail::TypeMask types;
  float mean_mass;
  Projection projection;

  [[nodiscard]] STARLING_INLINE bool includes(Index i) const {
    return sim::detail::includes(types, particles.type[i]) && !particles.is_removed(i);
  }
};

struct Whole {
  template <class... Any>
  STARLING_INLINE float operator()(Any... /*of*/) const {
    return 1;
  }
};

/// Replaces the deposits with the points' masses, each times share(particle).
template <class Executor, class Share>
void splat_points(Executor& executor, const Points& points, const Share& share,
                  const Pyramid<Deposit>& deposits) {
  deposits.clear();
  const Image<Deposit> image = deposits[0];
  executor.for_each(points.particles.count, [=] STARLING_HOST_DEVICE(Index particle) {
    if (!points.includes(particle)) return;
    const ScreenPoint point = points.projection(points.particles.position[particle]);
    if (point.magnification == 0) return;
    detail::splat_point(
        image, point.x, point.y,
        share(particle) * detail::deposit_for(points.particles.mass[particle], points.mean_mass));
  });
}

/// Sums all levels of all ranks' deposits into level 0 of `column`, whose other levels serve as scratch.
template <class Executor>
void collect(Executor& executor, const sim::detail::Communicator& ranks, const Pyramid<Deposit>& deposits,
             const Pyramid<float>& column) {
  if (const auto& cells = deposits.cells(); !ranks.is_alone())
    executor.upload(cells.data(), ranks.sums(cells.download()).data(), cells.bytes());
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
