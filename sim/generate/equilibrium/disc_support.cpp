#include "sim/generate/equilibrium/disc_support.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace starling::sim::detail {
namespace {

constexpr std::size_t disc_layers = 32;
using ByLayer = std::array<double, disc_layers>;

/// In thicknesses.
double middle_of(std::size_t layer) { return (static_cast<double>(layer) + 0.5) * DiscSupport::layer_height; }

/// The Fourier transform of the spline of radius h.
double kernel_transform(double k, double h) {
  const double u = k * h / 4;
  if (u < 1e-3) return 1;
  const double sinc = std::sin(u) / u;
  return 3 * sinc * sinc * sinc * (sinc - std::cos(u)) / (u * u);
}

/// One term of a disc's Hankel transform (Toomre 1963, ApJ 138, 385). It pulls inwards by `radial` J1(k R),
/// and towards the plane by `vertical` J0(k R).
struct DiscWave {
  double k = 0;
  ByLayer radial{};
  ByLayer vertical{};
};

/// A wave's potential falls off with height as exp(-k |z|), whose transform is 2 k / (k² + q²). That is
/// multiplied by the transforms of the kernel and of the sech² profile, x / sinh x with x = pi q z0 / 2.
std::vector<DiscWave> waves_between(const DiscShape& source, const DiscShape& target, double h) {
  const double step = 0.03 / std::max(source.scale, target.scale);
  const double fading = 25 / source.scale;  // An abrupt end would ring.
  // The layers could not tell a thinner source from this one.
  const double thickness = std::max(source.thickness, target.thickness / 20);
  const double log_step = 0.15 * std::min(thickness / target.thickness, 2.0);

  std::vector<DiscWave> uprights;  // Here k stands for q.
  for (int j = 0; uprights.empty() || uprights.back().k > 1e-3 * step; ++j) {
    DiscWave& upright = uprights.emplace_back(DiscWave{.k = 10 / thickness * std::exp(-j * log_step)});
    const double x = std::numbers::pi * upright.k * thickness / 2;
    const double weight = 2 / std::numbers::pi * log_step * upright.k * x / std::sinh(x);
    for (std::size_t layer = 0; layer < disc_layers; ++layer) {
      const double phase = upright.k * middle_of(layer) * target.thickness;
      upright.radial[layer] = weight * std::cos(phase);
      upright.vertical[layer] = weight * upright.k * std::sin(phase);
    }
  }

  std::vector<DiscWave> waves(static_cast<std::size_t>(1.7 * fading / step));
#pragma omp parallel for schedule(static)
  for (std::size_t i = 0; i < waves.size(); ++i) {
    const double k = waves[i].k = (static_cast<double>(i) + 0.5) * step;
    const double amplitude = step * source.mass / source.share_within_edge() *
                             std::exp(-std::pow(k / fading, 4)) *
                             std::pow(1 + (k * k * source.scale * source.scale), -1.5);
    for (const DiscWave& upright : uprights) {
      const double squared = (k * k) + (upright.k * upright.k);
      const double term = amplitude * k / squared * kernel_transform(std::sqrt(squared), h);
      for (std::size_t layer = 0; layer < disc_layers; ++layer) {
        waves[i].radial[layer] += term * k * upright.radial[layer];
        waves[i].vertical[layer] += term * upright.vertical[layer];
      }
    }
  }
  return waves;
}

/// Towards the axis, as x, and towards the plane, as z, at each radius and in each layer.
std::vector<std::array<Vector3d, disc_layers>> pulls_on(const DiscShape& disc, ParticleType type,
                                                        const Well& well) {
  Well round{.softening = well.softening};
  std::vector<DiscWave> waves;
  for (const Part& source : well.sources) {
    // A far smaller disc would need too many waves, and is as good as round.
    if (source.disc && source.disc->scale > disc.scale / 20) {
      std::ranges::copy(waves_between(*source.disc, disc, well.kernel_radius(source.type, type)),
                        std::back_inserter(waves));
    } else {
      round.sources.push_back(source);
    }
  }
  const std::vector<double> radii = disc.radii();
  const Curve round_mass = Curve::of(
      geometrically_spaced(radii.front(), radii.back() + (middle_of(disc_layers) * disc.thickness), 800),
      [&](double r) { return r * r * round.pull(r, type); });

  std::vector<std::array<Vector3d, disc_layers>> pulls(radii.size());
#pragma omp parallel for schedule(static)
  for (std::size_t i = 0; i < radii.size(); ++i) {
    for (std::size_t layer = 0; layer < disc_layers; ++layer) {
      const Vector3d place{radii[i], 0, middle_of(layer) * disc.thickness};
      pulls[i][layer] = round_mass(length(place)) / std::pow(length(place), 3) * place;
      if (well.field) pulls[i][layer] -= well.field_on_ring(place.x, place.z);
    }
    for (const DiscWave& wave : waves) {
      const double inwards = j1(wave.k * radii[i]);
      const double downwards = j0(wave.k * radii[i]);
      for (std::size_t layer = 0; layer < disc_layers; ++layer)
        pulls[i][layer] += Vector3d{inwards * wave.radial[layer], 0, downwards * wave.vertical[layer]};
    }
  }
  return pulls;
}

}  // namespace

// By the vertical Jeans equation, rho sigma_z² is the weight of all that lies above.
DiscSupport support_in(const Well& well, const DiscShape& disc, ParticleType type) {
  const std::vector<double> radii = disc.radii();
  const auto pulls = pulls_on(disc, type, well);
  std::vector<DiscSupport::Layer> layers(disc_layers);
  std::vector<double> weight_above(radii.size());
  std::vector<double> mean_squared(radii.size());
  std::vector<double> mean_variance(radii.size());
  for (std::size_t layer = disc_layers; layer-- > 0;) {
    const double share = DiscSupport::layer_height / std::pow(std::cosh(middle_of(layer)), 2);
    std::vector<double> squared(radii.size());
    std::vector<double> dispersion(radii.size());
    for (std::size_t i = 0; i < radii.size(); ++i) {
      const double weight =
          share * std::max(pulls[i][layer].z, 0.0) * DiscSupport::layer_height * disc.thickness;
      squared[i] = radii[i] * pulls[i][layer].x;
      dispersion[i] = std::sqrt((weight_above[i] + (weight / 2)) / share);
      weight_above[i] += weight;
      mean_squared[i] += share * squared[i];
      mean_variance[i] += share * dispersion[i] * dispersion[i];
    }
    layers[layer] = {{radii, squared}, {radii, dispersion}};
  }
  const Curve variance(radii, mean_variance);
  return {.circular_squared = {radii, mean_squared},
          .vertical_dispersion = Curve::of(radii, [&](double r) { return std::sqrt(variance(r)); }),
          .layers = std::move(layers)};
}

}  // namespace starling::sim::detail
