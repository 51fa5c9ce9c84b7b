// Gas as an opaque surface. Each particle is a ball, and the nearest one in a pixel gives its colour. The
// light comes from the slope of the depths around, so a body looks round and not like a heap of balls.
#pragma once

#include "render/passes/tint_layer.hpp"

namespace starling::render {

/// What a pixel sees, in a word that is least for the nearest. So the picture does not depend on the order of
/// particles, threads or ranks.
struct Hit {
  static constexpr std::uint64_t none = ~std::uint64_t{0};
  std::uint64_t bits;

  /// `depth` is above zero, and `level` a label or a place on the colour map in steps of `per_level`.
  STARLING_INLINE static Hit of(float depth, bool is_cut, std::uint32_t level) {
    return {std::uint64_t{sim::bits_of(depth)} << 32U | level << 1U | (is_cut ? 1U : 0U)};
  }
  static constexpr float per_level = 1 << 16;

  [[nodiscard]] STARLING_INLINE float depth() const {
    return bits == none ? sim::infinity : sim::float_of(static_cast<std::uint32_t>(bits >> 32U));
  }
  [[nodiscard]] STARLING_INLINE bool is_cut() const { return (bits & 1U) != 0; }
  [[nodiscard]] STARLING_INLINE std::uint32_t level() const { return static_cast<std::uint32_t>(bits) >> 1U; }
};

struct LitSurface {
  Image<std::uint64_t> hits;  ///< Empty if there is no surface.
  const Palette* palette;     ///< Null for labels.

  [[nodiscard]] STARLING_INLINE bool covers(int x, int y) const {
    return hits.cells != nullptr && hits(x, y) != Hit::none;
  }

  [[nodiscard]] STARLING_INLINE Colour colour(int x, int y) const {
    const Hit hit{hits(x, y)};
    const float hue = hue_of_label(static_cast<int>(hit.level()));
    const Colour own = palette == nullptr
                           ? colour_of_hue(std::cos(hue), std::sin(hue))
                           : (*palette)(darkest_point + (1 - darkest_point) *
                                                            static_cast<float>(hit.level()) / Hit::per_level);
    return (hit.is_cut() ? 1 : light_on(x, y, hit.depth())) * own;
  }

 private:
  /// From the upper left. A step to the sky or to a far body counts as a steep slope.
  [[nodiscard]] STARLING_INLINE float light_on(int x, int y, float depth) const {
    constexpr int reach = 2;
    constexpr float steepest = 3;
    const int stride = 1 + hits.size.height / 240;
    sim::Vector3f normal{0, 0, 0};
    for (int down = -reach; down <= reach; ++down) {
      for (int right = -reach; right <= reach; ++right) {
        const float limit = steepest * static_cast<float>(stride) *
                            std::sqrt(static_cast<float>(right * right + down * down));
        const float drop = sim::maximum(
            sim::minimum(Hit{hits.nearest(x + stride * right, y + stride * down)}.depth() - depth, limit),
            -limit);
        normal += sim::Vector3f{drop * static_cast<float>(right), drop * static_cast<float>(down),
                                static_cast<float>(stride * right * right)};
      }
    }
    return 0.25F +
           0.7F * sim::maximum(dot(normal, sim::Vector3f{-0.48F, -0.6F, 0.64F}) / length(normal), 0.0F);
  }
};

template <class Executor>
class SurfaceLayer {
 public:
  using PlaceOnMap = typename TintLayer<Executor>::PlaceOnMap;

  explicit SurfaceLayer(Executor& executor) : executor_(executor) {}

  /// Vapour is drawn no larger than matter of `least_density`, or it would hide all else.
  LitSurface light_up(const Points& points, const PlaceOnMap& place, float least_density, Size size,
                      const sim::PictureSettings& settings) {
    if (hits_.size() != size.cells()) hits_ = {executor_, size.cells()};
    const Image<std::uint64_t> hits{hits_.data(), size};
    const bool is_label = sim::detail::is_a_label(place.value.quantity);
    for_each_cell(executor_, size, [=] STARLING_HOST_DEVICE(int x, int y) { hits(x, y) = Hit::none; });
    executor_.for_each(points.particles.count,
                       DrawBall{points, place, hits, least_density, is_label, settings.cut_away});
    if (const sim::detail::Communicator& ranks = points.particles.ranks; !ranks.is_alone()) {
      std::vector<std::uint64_t> nearest = hits_.download();
      for (std::size_t k = 0; const std::uint64_t hit : ranks.joined_on_first(nearest)) {
        std::uint64_t& own = nearest[k++ % nearest.size()];
        own = std::min(own, hit);
      }
      executor_.upload(hits_.data(), nearest.data(), hits_.bytes());
    }
    return {hits, is_label ? nullptr : palette_.of(settings.colours)};
  }

  struct DrawBall {
    Points points;
    PlaceOnMap place;
    Image<std::uint64_t> hits;
    float least_density;
    bool is_label;
    bool is_cut_open;

    STARLING_INLINE void operator()(Index i) const {
      if (!points.includes(i)) return;
      const Projection& projection = points.projection;
      const sim::Vector3d position = projection.image_of(points.particles.position[i]);
      const ScreenPoint point = projection.of_image(position);
      // In spacings, this just leaves no gaps in a lattice.
      constexpr float size = 0.87F;
      constexpr float most_pixels = 100;
      const float spacing =
          std::cbrt(points.particles.mass[i] / sim::maximum(points.particles.density[i], least_density));
      const float radius =
          sim::minimum(sim::maximum(size * spacing * point.magnification, 0.71F), most_pixels);
      const float above_cut = static_cast<float>(position.z - projection.target.z) * point.magnification;
      if (point.magnification == 0 || !detail::touches(hits.size, point.x, point.y, radius) ||
          (is_cut_open && above_cut > radius))
        return;
      const auto level = static_cast<std::uint32_t>(is_label ? static_cast<float>(place.value.label(i))
                                                             : Hit::per_level * place(i));
      // Lengths are in pixels at the target's distance, and depths count from well before the camera.
      const float shrink =
          projection.focal_length * static_cast<float>(projection.inverse_distance) / point.magnification;
      const float depth = 16 * projection.focal_length - shrink * point.height;
      for (int y = static_cast<int>(sim::maximum(point.y - radius, 0.0F));
           static_cast<float>(y) < point.y + radius; ++y) {
        for (int x = static_cast<int>(sim::maximum(point.x - radius, 0.0F));
             static_cast<float>(x) < point.x + radius; ++x) {
          const float right = static_cast<float>(x) + 0.5F - point.x;
          const float up = point.y - static_cast<float>(y) - 0.5F;
          const float rest = radius * radius - right * right - up * up;
          if (rest < 0 || !hits.contains(x, y)) continue;
          const float front = std::sqrt(rest);
          const float excess =
              above_cut + right * projection.right.z + up * projection.up.z + front * projection.backward.z;
          const bool is_cut = is_cut_open && excess > 0;
          if (is_cut && !(excess < 2 * front * projection.backward.z)) continue;
          // On the cut all balls are level, so the one whose centre is nearest shows.
          const float near = is_cut ? front - excess / projection.backward.z : front;
          const float rise = is_cut ? near + 0.3F * (rest - near * near) / radius : near;
          simt::atomic_min(&hits(x, y),
                           Hit::of(sim::maximum(depth - shrink * rise, 0.0F), is_cut, level).bits);
        }
      }
    }
  };

 private:
  Executor& executor_;
  primitives::Buffer<std::uint64_t> hits_;
  UploadedPalette palette_{executor_};
};

}  // namespace starling::render
