// 1 / r is 2 / sqrt(pi) times the integral of exp(-t² r²) over all t > 0, and a lattice of Gaussians is a
// product of one sum for each axis. So the kernel is a short sum of products, and needs no sum in 3D.
#include "sim/gravity/far_images/far_image_kernel.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "sim/gravity/periodic/images.hpp"

namespace starling::sim::detail {
namespace {

using std::numbers::pi;
using AxisSeries = std::array<std::array<double, far_image_order>, far_image_order>;

constexpr double gaussian_reach = 6;  // exp(-36) is below rounding

double chebyshev_angle(Index point) { return pi * (point + 0.5) / far_image_order; }

/// Turns values at the Chebyshev points of the first index into coefficients, and swaps the indices.
AxisSeries transformed(const AxisSeries& values) {
  AxisSeries result{};
  for (Index term = 0; term < far_image_order; ++term) {
    for (Index point = 0; point < far_image_order; ++point) {
      const double weight =
          (term == 0 ? 1.0 : 2.0) / far_image_order * std::cos(term * chebyshev_angle(point));
      for (Index other = 0; other < far_image_order; ++other)
        result[other][term] += weight * values[point][other];
    }
  }
  return result;
}

/// The Chebyshev coefficients, in the target's and the source's coordinate along one axis, of the sum of
/// exp(-t² (target - source + n period)²) over n from -copies to copies.
AxisSeries gaussian_row(double t, double period, int copies) {
  AxisSeries values{};
  for (Index target = 0; target < far_image_order; ++target) {
    for (Index source = 0; source < far_image_order; ++source) {
      const double apart =
          period / 2 * (std::cos(chebyshev_angle(target)) - std::cos(chebyshev_angle(source)));
      for (int copy = -copies; copy <= copies; ++copy) {
        const double scaled = t * (apart + copy * period);
        values[target][source] += std::exp(-scaled * scaled);
      }
    }
  }
  return transformed(transformed(values));
}

void add_gaussians(std::vector<double>& kernel, const Vector3d& period, double t, double reach,
                   double weight) {
  const AxisSeries x = gaussian_row(t, period.x, copies_within(reach, period.x));
  const AxisSeries y = gaussian_row(t, period.y, copies_within(reach, period.y));
  const AxisSeries z = gaussian_row(t, period.z, copies_within(reach, period.z));
  for (Index term = 0; term < far_image_terms; ++term) {
    const FarImageTerm own = FarImageTerm::at(term);
    for (Index number = 0; number < far_image_partners; ++number) {
      const FarImageTerm other = own.partner(number);
      kernel[number * far_image_terms + term] +=
          weight * x[own.x][other.x] * y[own.y][other.y] * z[own.z][other.z];
    }
  }
}

}  // namespace

std::vector<double> far_image_kernel(const PeriodicBox& box) {
  // The integrand is smooth and even, so the midpoint rule is exact to rounding.
  constexpr int points = 60;
  const double spacing = gaussian_reach / box.longest_period() / points;
  const double weight = 2 * std::numbers::inv_sqrtpi * spacing;

  std::vector<double> kernel(std::size_t{far_image_partners} * far_image_terms);
  for (int point = 0; point < points; ++point) {
    const double t = (point + 0.5) * spacing;
    add_gaussians(kernel, box.period, t, gaussian_reach / t, weight);
    add_gaussians(kernel, box.period, t, box.longest_period(), -weight);
  }
  // Subtracts the mean density, which gives pi^(3/2) / (t³ volume) at each t. This term falls off slowly, so
  // it is summed over all the midpoints out to infinity.
  constexpr double sum_of_inverse_cubes = 7 * 1.2020569031595943;  // of 1/2, 3/2, ...: 7 zeta(3)
  kernel[0] -= weight * std::pow(pi, 1.5) * sum_of_inverse_cubes / (std::pow(spacing, 3) * box.volume());
  return kernel;
}

}  // namespace starling::sim::detail
