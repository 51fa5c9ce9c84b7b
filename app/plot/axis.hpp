// One axis of a graph, fitted to its points.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "app/plot/plot.hpp"

namespace starling::app {

class Axis {
 public:
  Axis(const Graph& graph, double Point::* coordinate, double first_pixel, double last_pixel)
      : is_logarithmic_(graph.is_logarithmic), first_pixel_(first_pixel), last_pixel_(last_pixel) {
    for (const Series& series : graph.series) {
      for (const Point& point : series.points) {
        if (const double value = scaled(point.*coordinate); std::isfinite(value)) {
          low_ = std::min(low_, value);
          high_ = std::max(high_, value);
        }
      }
    }
    if (low_ > high_) low_ = high_ = 0;
    // A logarithmic axis spans enough to have a tick, so that rounding does not pass for structure.
    // Any axis is wide enough for a double to tell its ticks apart.
    const double margin = std::max({high_ > low_ ? 0.04 * (high_ - low_) : 1,
                                    is_logarithmic_ ? 0.25 - (high_ - low_) / 2 : 0, 1e-9 * std::abs(high_)});
    low_ -= margin;
    high_ += margin;
  }

  [[nodiscard]] double pixel(double value) const {
    return first_pixel_ + ((scaled(value) - low_) / (high_ - low_) * (last_pixel_ - first_pixel_));
  }

  /// Round values within the axis's range.
  [[nodiscard]] std::vector<double> ticks() const {
    std::vector<double> values;
    const double decade = std::pow(10, std::floor(std::log10((high_ - low_) / 2.5)));
    const double spans = (high_ - low_) / 2.5 / decade;
    const double step = is_logarithmic_ ? 1 : decade * (spans >= 5 ? 5 : spans >= 2 ? 2 : 1);
    for (auto tick = std::llround(std::floor(low_ / step)); static_cast<double>(tick) * step <= high_;
         ++tick) {
      const double at = static_cast<double>(tick) * step;
      values.push_back(is_logarithmic_ ? std::pow(10, at) : at);
      if (is_logarithmic_ && high_ - low_ < 2.5)
        values.insert(values.end(), {2 * values.back(), 5 * values.back()});
    }
    std::erase_if(values, [&](double value) { return scaled(value) < low_ || scaled(value) > high_; });
    return values;
  }

 private:
  [[nodiscard]] double scaled(double value) const { return is_logarithmic_ ? std::log10(value) : value; }

  bool is_logarithmic_;
  double first_pixel_;
  double last_pixel_;
  double low_ = std::numeric_limits<double>::infinity();
  double high_ = -low_;
};

}  // namespace starling::app
