// The gas's part of a picture: a value for each pixel, and the range that the colour map spans.
#pragma once

#include <algorithm>
#include <vector>

#include "render/passes/colour_map.hpp"
#include "render/passes/gas_splat.hpp"
#include "render/renderer.hpp"

namespace starling::render {

/// Values are in the layer's own unit.
struct LitGas {
  Image<float> weight;    ///< Empty if no gas is drawn.
  Image<float> weighted;  ///< Empty for the column.
  const Palette* palette;
  bool is_logarithmic;
  float low;
  float per_range;
  float faint;  ///< Below this weight a mean fades into the sky.

  [[nodiscard]] STARLING_INLINE float value(int x, int y) const {
    if (weighted.cells == nullptr) return weight(x, y);
    return weight(x, y) > 0 ? weighted(x, y) / weight(x, y) : 0;
  }

  [[nodiscard]] STARLING_INLINE Colour colour(int x, int y) const {
    const float level = per_range * (is_logarithmic ? std::log(value(x, y) / low) : value(x, y) - low);
    return sim::minimum(weight(x, y) / faint, 1.0F) * (*palette)(level);
  }
};

template <class Executor>
class GasLayer {
 public:
  explicit GasLayer(Executor& executor) : executor_(executor) {}

  LitGas light_up(const sim::detail::ParticleView& particles, double mean_mass, const Camera& camera,
                  Size size, const sim::PictureSettings& settings, bool is_among_stars) {
    const QuantityReader quantity = QuantityReader::of(particles, settings.shown());
    const bool is_mean = settings.shown() != GasQuantity::column;
    make_room(size, is_mean);
    // All the weights add up to less than 2^62 over this.
    const float headroom =
        settings.slice ? 0x1p10F
                       : 0x1p39F / static_cast<float>(particles.ranks.sum<std::uint64_t>(particles.count));
    const float per_quantity = is_mean ? headroom / largest(particles, quantity) : 0;
    weights_.deposits.clear();
    if (is_mean) weighted_.deposits.clear();
    const GasSplat splat{particles,
                         camera.projection(size, particles.units.length, particles.box),
                         weights_.deposits.levels(),
                         weighted_.deposits.levels(),
                         quantity,
                         settings.slice,
                         static_cast<float>(mean_mass),
                         per_quantity};
    const BoxFaces faces(splat.projection, particles.box, settings.slice);
    if (particles.box.is_open()) {
      executor_.for_each(particles.count, splat);
    } else {
      executor_.for_each(particles.count, PeriodicGasSplat{splat, faces});
    }
    for (const Plane* plane : {&weights_, &weighted_}) {
      if (plane == &weighted_ && !is_mean) continue;
      collect(executor_, particles.ranks, plane->deposits, plane->sums);
      if (!particles.box.is_open()) crop(executor_, faces, plane->sums[0]);
    }

    column_unit_ = mean_mass * particles.units.mass / std::pow(camera.pixel_length(size), 2);
    unit_ = is_mean ? quantity.unit / per_quantity : column_unit_;
    lit_ = {weights_.sums[0],
            is_mean ? weighted_.sums[0] : Image<float>{},
            palette_.of(settings.colours),
            settings.logarithmic,
            0,
            0,
            0};
    choose_range(settings, is_among_stars && !is_mean);
    return lit_;
  }

  [[nodiscard]] const ColourScale& scale() const { return scale_; }
  /// Turns `LitGas::weighted` into the column of the quantity times the mass, in the user's units.
  [[nodiscard]] double weighted_unit() const { return unit_ * column_unit_; }
  /// The sum of the weights.
  [[nodiscard]] double seen() const { return seen_; }
  [[nodiscard]] Image<float> weights() const { return lit_.weight; }

  /// Of the last picture, in the user's units.
  [[nodiscard]] std::vector<double> download_values() {
    std::vector<double> values;
    for (const Sample& sample : take_samples(1)) values.push_back(unit_ * sample.value);
    return values;
  }

  struct Sample {
    float weight;
    float value;
  };

  /// Means over squares of `stride` pixels.
  std::vector<Sample> take_samples(int stride) {
    const Size size{simt::divide_up(lit_.weight.size.width, stride),
                    simt::divide_up(lit_.weight.size.height, stride)};
    if (samples_.size() != size.cells()) samples_ = {executor_, size.cells()};
    const LitGas lit = lit_;
    const Image<Sample> samples{samples_.data(), size};
    for_each_cell(executor_, size, [=] STARLING_HOST_DEVICE(int x, int y) {
      Sample sum{0, 0};
      for (int cell = 0; cell < stride * stride; ++cell) {
        const int column = x * stride + cell % stride;
        const int row = y * stride + cell / stride;
        sum.weight += lit.weight.nearest(column, row);
        if (lit.weighted.cells != nullptr) sum.value += lit.weighted.nearest(column, row);
      }
      const float weight = sum.weight / static_cast<float>(stride * stride);
      samples(x, y) = {weight, lit.weighted.cells != nullptr && weight > 0 ? sum.value / sum.weight : weight};
    });
    return samples_.download();
  }

  /// Above zero.
  float largest(const sim::detail::ParticleView& particles, const QuantityReader& quantity) {
    std::uint32_t* const result = inverted_largest_.data();
    executor_.for_each(1, [=] STARLING_HOST_DEVICE(Index) { *result = ~sim::bits_of(1e-20F); });
    executor_.for_each(particles.count, [=] STARLING_HOST_DEVICE(Index i) {
      const float value = particles.type[i] == sim::ParticleType::gas ? quantity(i) : 0;
      if (value < sim::infinity && ~sim::bits_of(value) < simt::load_relaxed(result))
        simt::atomic_min(result, ~sim::bits_of(value));
    });
    return particles.ranks.largest(sim::float_of(~inverted_largest_.download().front()));
  }

 private:
  struct Plane {
    Pyramid<Deposit> deposits;
    Pyramid<float> sums;
  };

  void make_room(Size size, bool is_mean) {
    for (Plane* plane : {&weights_, &weighted_}) {
      if (plane->sums[0].size == size || (plane == &weighted_ && !is_mean)) continue;
      const int top = levels_for(size) - 1;
      *plane = {{executor_, size, 0, top}, {executor_, size, 0, top}};
    }
  }

  /// Gas that must leave room for starlight keeps to the darker part of the map, and its outskirts vanish.
  void choose_range(const sim::PictureSettings& settings, bool leaves_room) {
    constexpr int samples_down = 120;
    const double widest_ratio = leaves_room ? 500 : widest_colour_ratio;
    const bool is_mean = lit_.weighted.cells != nullptr;
    const int stride = std::max(1, lit_.weight.size.height / samples_down);
    std::vector<Sample> samples = take_samples(stride);
    std::erase_if(samples, [](const Sample& sample) { return !(sample.weight > 0); });
    seen_ = 0;
    for (const Sample& sample : samples) seen_ += stride * stride * double{sample.weight};
    // The geometric mean between two quantiles, which unlike either moves smoothly as the camera does.
    const auto band = [&](double from, double to, float Sample::* part) {
      if (samples.empty()) return 1.0;
      const auto first = samples.begin() + std::lround(from * static_cast<double>(samples.size() - 1));
      const auto last = samples.begin() + std::lround(to * static_cast<double>(samples.size() - 1));
      std::ranges::nth_element(samples, last, {}, part);
      std::ranges::nth_element(samples.begin(), first, last, {}, part);
      double sum = 0;
      for (auto sample = first; sample <= last; ++sample) sum += std::log(std::max((*sample).*part, 1e-20F));
      return std::exp(sum / static_cast<double>(last - first + 1));
    };
    lit_.faint = (settings.slice ? 0.3F
                  : is_mean      ? 0.02F
                                 : 1e-6F) *
                 static_cast<float>(band(0.85, 0.95, &Sample::weight));
    std::erase_if(samples, [&](const Sample& sample) { return sample.weight < lit_.faint; });

    const bool has_range =
        settings.high > settings.low ||
        std::ranges::any_of(samples, [](const Sample& sample) { return sample.value > 0; });
    double low = settings.low / unit_;
    double high = settings.high / unit_;
    if (!(high > low)) {
      high = (leaves_room ? 4 : 1) * band(0.996, 1, &Sample::value);
      // A column fades into the sky, but a box that is full has none; and an even medium must not show its
      // noise.
      low = std::min(band(0.005, 0.03, &Sample::value), 0.9 * high);
      high = settings.logarithmic ? high * std::min(std::pow(high / low, 0.1), 1.5)
                                  : high + (0.03 * (high - low));
      low = settings.logarithmic ? std::max(low * std::pow(low / high, 0.1), high / widest_ratio)
                                 : std::max(low - (0.1 * (high - low)), 0.0);
    }
    if (settings.logarithmic && low <= 0) low = high / widest_ratio;
    lit_.low = static_cast<float>(low);
    lit_.per_range = static_cast<float>(1 / (settings.logarithmic ? std::log(high / low) : high - low));
    scale_ = has_range ? ColourScale{unit_ * low, unit_ * high} : ColourScale{0, 0};
  }

  Executor& executor_;
  Plane weights_;
  Plane weighted_;
  UploadedPalette palette_{executor_};
  primitives::Buffer<std::uint32_t> inverted_largest_{executor_, 1};
  primitives::Buffer<Sample> samples_;
  LitGas lit_{};
  double unit_ = 1;
  double column_unit_ = 1;
  double seen_ = 0;
  ColourScale scale_{};
};

}  // namespace starling::render
