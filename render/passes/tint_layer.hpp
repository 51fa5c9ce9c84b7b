// Colours points by a quantity: each pixel gets the mean over the mass that is seen through it. Where few
// particles are, the mean leans on that of a wider patch, as their light does.
#pragma once

#include <array>
#include <cmath>
#include <optional>

#include "primitives/iterators/iterators.hpp"
#include "primitives/reduce/reduce.hpp"
#include "render/passes/colour_map.hpp"
#include "render/passes/splat.hpp"
#include "render/quantity.hpp"
#include "render/renderer.hpp"

namespace starling::render {

/// A place on the colour map and nothing, or a label's place on the circle of hues. Both are from 0 to 1.
struct Tint {
  float first;
  float second;

  STARLING_INLINE friend Tint operator+(Tint a, Tint b) { return {a.first + b.first, a.second + b.second}; }
  STARLING_INLINE friend Tint operator*(float factor, Tint a) {
    return {factor * a.first, factor * a.second};
  }
};

/// One step down the pyramid.
struct MeanTint {
  Image<Tint> above;  ///< Empty at the top.
  Image<float> column;
  std::array<Image<float>, 2> sums;
  float prior;  ///< The column that the coarser mean counts for.

  STARLING_INLINE Tint operator()(int x, int y) const {
    const Tint coarse = above.cells != nullptr ? doubled(above, x, y) : Tint{0, 0};
    const float weight = above.cells != nullptr ? prior : 1e-20F;
    return 1 / (column(x, y) + weight) * (Tint{sums[0](x, y), sums[1](x, y)} + weight * coarse);
  }
};

struct LitTint {
  MeanTint mean;
  const Palette* palette;  ///< Null for labels.

  [[nodiscard]] STARLING_INLINE Colour colour(int x, int y) const {
    const Tint tint = mean(x, y);
    if (palette == nullptr) return colour_of_hue(2 * tint.first - 1, 2 * tint.second - 1);
    return (*palette)(darkest_point + (1 - darkest_point) * tint.first);
  }
};

template <class Executor>
class TintLayer {
 public:
  explicit TintLayer(Executor& executor) : executor_(executor) {}

  /// `column` is that of the same particles, with its levels filled up to `top`.
  LitTint colour(const Points& points, GasQuantity quantity, const sim::PictureSettings& settings,
                 const Pyramid<float>& column, int top) {
    const Size size = column[0].size;
    if (sums_[0][0].size != size) {
      deposits_ = {executor_, size, 0, 0};
      for (Pyramid<float>& sum : sums_) sum = {executor_, size, 0, top};
      means_ = {executor_, size, 1, top};
    }
    const QuantityReader reader = QuantityReader::of(points.particles, quantity);
    const bool is_label = sim::detail::is_a_label(quantity);
    const PlaceOnMap place = choose_scale(points, reader, settings);
    if (is_label) {
      for (int part = 0; part < 2; ++part) add_up(points, HueOfLabel{reader, part}, sums_[part], top);
    } else {
      add_up(points, place, sums_[0], top);
    }

    const auto step_down = [&](int level) {
      constexpr float crowd = 2;
      return MeanTint{level < top ? means_[level + 1] : Image<Tint>{},
                      column[level],
                      {sums_[0][level], sums_[is_label ? 1 : 0][level]},
                      crowd / cell_area(level)};
    };
    for (int level = top; level >= 1; --level) store(step_down(level), means_[level]);
    return {step_down(0), is_label ? nullptr : palette_.of(settings.colours)};
  }

  [[nodiscard]] const ColourScale& scale() const { return scale_; }

  struct HueOfLabel {
    QuantityReader reader;
    int part;

    STARLING_INLINE float operator()(Index i) const {
      const float hue = hue_of_label(reader.label(i));
      return 0.5F + 0.5F * (part == 0 ? std::cos(hue) : std::sin(hue));
    }
  };

  struct PlaceOnMap {
    QuantityReader value;
    bool is_logarithmic;
    float low;
    float per_range;

    STARLING_INLINE float operator()(Index i) const {
      const float place = per_range * ((is_logarithmic ? std::log(value(i)) : value(i)) - low);
      return place > 0 ? sim::minimum(place, 1.0F) : 0;
    }
  };

  struct Summary {
    double count = 0;
    double sum = 0;
    double squares = 0;
    float least = sim::infinity;
    float most = -sim::infinity;
    std::uint64_t labels = 0;

    STARLING_INLINE friend Summary operator+(const Summary& a, const Summary& b) {
      return {a.count + b.count,
              a.sum + b.sum,
              a.squares + b.squares,
              sim::minimum(a.least, b.least),
              sim::maximum(a.most, b.most),
              a.labels | b.labels};
    }
  };

  struct SummaryOfOne {
    Points points;
    QuantityReader reader;
    bool is_logarithmic;

    STARLING_INLINE Summary operator()(Index i) const {
      if (!points.includes(i)) return {};
      const float value = is_logarithmic ? std::log(reader(i)) : reader(i);
      if (!(std::fabs(value) < sim::infinity)) return {};
      const int label = value >= 0 ? reader.label(i) : -1;
      return {1,     value, double{value} * value,
              value, value, label >= 0 && label < 64 ? std::uint64_t{1} << static_cast<unsigned>(label) : 0};
    }
  };

  /// Sets `scale`. Labels have no place on a map.
  PlaceOnMap choose_scale(const Points& points, const QuantityReader& reader,
                          const sim::PictureSettings& settings) {
    scale_ = {0, 0, reader.quantity};
    if (!sim::detail::is_a_label(reader.quantity)) return choose_range(points, reader, settings);
    scale_.labels = summarise(points, reader, false).labels;
    return {reader, false, 0, 0};
  }

  void store(const MeanTint& mean, const Image<Tint>& image) {
    for_each_cell(executor_, image.size,
                  [=] STARLING_HOST_DEVICE(int x, int y) { image(x, y) = mean(x, y); });
  }

 private:
  template <class Factor>
  void add_up(const Points& points, const Factor& factor, const Pyramid<float>& sum, int top) {
    splat_points(executor_, points, factor, deposits_);
    collect(executor_, points.particles.ranks, deposits_, sum);
    halve_up_to(executor_, sum, top);
  }

  Summary summarise(const Points& points, const QuantityReader& reader, bool is_logarithmic) {
    primitives::reduce(
        primitives::transform(primitives::counting(Index{0}), SummaryOfOne{points, reader, is_logarithmic}),
        points.particles.count, summary_.data(), Summary{}, primitives::Sum{},
        primitives::Environment(executor_));
    return points.particles.ranks.sum(summary_.download().front());
  }

  /// Moments, unlike extremes or a sample's quantiles, do not flicker from frame to frame.
  PlaceOnMap choose_range(const Points& points, const QuantityReader& reader,
                          const sim::PictureSettings& settings) {
    const bool is_logarithmic = settings.logarithmic;
    double low = settings.low / reader.unit;
    double high = settings.high / reader.unit;
    bool has_values = true;
    if (high > low && is_logarithmic) {
      low = std::log(low > 0 ? low : high / widest_colour_ratio);
      high = std::log(high);
    } else if (!(high > low)) {
      const Summary all = summarise(points, reader, is_logarithmic);
      has_values = all.count > 0;
      const double mean = all.sum / std::max(all.count, 1.0);
      const double reach =
          2 * std::sqrt(std::max(all.squares / std::max(all.count, 1.0) - (mean * mean), 0.0));
      const double least_reach = is_logarithmic || mean == 0 ? 0.05 : 0.05 * std::abs(mean);
      low = std::min(std::max<double>(mean - reach, all.least), mean - least_reach);
      high = std::max(std::min<double>(mean + reach, all.most), mean + least_reach);
    }
    scale_.low = reader.unit * (is_logarithmic ? std::exp(low) : low);
    scale_.high = reader.unit * (is_logarithmic ? std::exp(high) : high);
    if (!has_values) scale_.low = scale_.high = 0;
    return {reader, is_logarithmic, static_cast<float>(low), static_cast<float>(1 / (high - low))};
  }

  Executor& executor_;
  Pyramid<Deposit> deposits_;
  std::array<Pyramid<float>, 2> sums_;
  Pyramid<Tint> means_;
  UploadedPalette palette_{executor_};
  primitives::Buffer<Summary> summary_{executor_, 1};
  ColourScale scale_{};
};

}  // namespace starling::render
