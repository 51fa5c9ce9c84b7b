// A function of one variable, known at some points and linear between them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

namespace starling::sim {

class Curve {
 public:
  Curve() = default;

  /// Needs two points or more, and `x` must never fall.
  Curve(std::vector<double> x, std::vector<double> y) : x_(std::move(x)), y_(std::move(y)) {}

  template <class Function>
  static Curve of(const std::vector<double>& x, const Function& function) {
    std::vector<double> y(x.size());
    std::ranges::transform(x, y.begin(), function);
    return {x, std::move(y)};
  }

  /// Constant beyond the ends.
  double operator()(double x) const {
    const auto above = static_cast<std::size_t>(std::ranges::upper_bound(x_, x) - x_.begin());
    if (above == 0 || above == x_.size()) {
      return above == 0 ? y_.front() : y_.back();
    }
    const double along = (x - x_[above - 1]) / (x_[above] - x_[above - 1]);
    return y_[above - 1] + (along * (y_[above] - y_[above - 1]));
  }

  /// From the first point up to x.
  [[nodiscard]] Curve integral() const {
    std::vector<double> area(x_.size());
    for (std::size_t i = 1; i < x_.size(); ++i) {
      area[i] = area[i - 1] + ((x_[i] - x_[i - 1]) * (y_[i] + y_[i - 1]) / 2);
    }
    return {x_, std::move(area)};
  }

  /// The inverse cumulative distribution, with this curve as the density. It turns a uniform number into a
  /// draw from that density.
  [[nodiscard]] Curve quantiles() const {
    std::vector<double> share = integral().y_;
    const double total = share.back();
    for (double& value : share) {
      value /= total;
    }
    return {std::move(share), x_};
  }

  /// The curve must never fall.
  [[nodiscard]] Curve inverse() const { return {y_, x_}; }

  [[nodiscard]] double last() const { return y_.back(); }

 private:
  std::vector<double> x_;
  std::vector<double> y_;
};

/// `count` evenly spaced numbers, with both ends.
inline std::vector<double> evenly_spaced(double first, double last, std::size_t count) {
  std::vector<double> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    values[i] = first + ((last - first) * static_cast<double>(i) / static_cast<double>(count - 1));
  }
  return values;
}

/// The same, even in the logarithm.
inline std::vector<double> geometrically_spaced(double first, double last, std::size_t count) {
  std::vector<double> values = evenly_spaced(std::log(first), std::log(last), count);
  std::ranges::transform(values, values.begin(), [](double logarithm) { return std::exp(logarithm); });
  return values;
}

}  // namespace starling::sim
