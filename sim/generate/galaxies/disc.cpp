#include "sim/generate/galaxies/disc.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace starling::sim {
namespace {

using std::numbers::pi;

/// An integral over the exponential disc's Hankel transform (Toomre 1963, ApJ 138, 385):
///
///   the integral of  k weight(k) mass / (1 + k² scale²)^(3/2)  over the wave number k.
template <class Weight>
double sum_over_waves(const DiscShape& shape, const Weight& weight) {
  // A thinner disc needs higher k, and more samples to keep the low k resolved.
  const auto samples = static_cast<std::size_t>(1000 * std::max(1.0, shape.scale / (6 * shape.thickness)));
  const Curve waves = Curve::of(evenly_spaced(0, 10 / shape.thickness, samples), [&](double k) {
    const double spread = 1 + (k * k * shape.scale * shape.scale);
    return k * weight(k) / (spread * std::sqrt(spread));
  });
  return shape.mass * waves.integral().last();
}

/// The disc's own part of the squared circular speed, with the weight R J1(k R). The factor exp(-k thickness)
/// allows for the disc's thickness: each wave's potential falls off with height d as exp(-k d), and two stars
/// are on average one thickness apart in height.
double own_speed_squared(const DiscShape& shape, double radius) {
  return radius *
         sum_over_waves(shape, [&](double k) { return j1(k * radius) * std::exp(-k * shape.thickness); });
}

/// The variance sigma_z² that supports the disc against its own gravity, from the vertical Jeans equation.
/// Each wave has the weight J0(k R) <d exp(-k d)> / 2, where d is the height between two stars and the mean
/// is taken to first order in k. A thin disc gives the isothermal sheet's pi Sigma thickness (Spitzer 1942).
double own_vertical_variance(const DiscShape& shape, double radius) {
  const double reach = pi * pi * shape.thickness / 6;
  return shape.thickness *
         sum_over_waves(shape, [&](double k) { return j0(k * radius) * std::exp(-k * reach); }) / 2;
}

/// To first order in the thickness, and with no softening.
DiscSupport thin_disc_support(const DiscShape& shape, const Curve& round_mass) {
  // The bulge and halo add about <z²> M(r) / r³ to sigma_z².
  const double height_variance = pi * pi * shape.thickness * shape.thickness / 12;
  const auto vertical_dispersion = [&](double r) {
    const double distance = std::sqrt((r * r) + (3 * height_variance));
    return std::sqrt(own_vertical_variance(shape, r) +
                     (height_variance * round_mass(distance) / std::pow(distance, 3)));
  };
  const std::vector<double> radii = shape.radii();
  return {Curve::of(radii, [&](double r) { return (round_mass(r) / r) + own_speed_squared(shape, r); }),
          Curve::of(radii, vertical_dispersion),
          Curve::of(radii, [&](double r) { return shape.surface_density(r); })};
}

/// d ln f / d ln R.
double logarithmic_slope(const Curve& f, double radius) {
  constexpr double ratio = 1.05;
  return std::log(f(radius * ratio) / f(radius / ratio)) / (2 * std::log(ratio));
}

}  // namespace

double DiscShape::surface_density(double radius) const {
  return mass * std::exp(-radius / scale) / (2 * pi * scale * scale);
}

double DiscShape::enclosed_mass(double radius) const {
  // Each ring counts as far up and down as the sphere reaches.
  const Curve rings = Curve::of(evenly_spaced(0, pi / 2, 200), [&](double angle) {
    const double ring = radius * std::sin(angle);
    const double height = radius * std::cos(angle);
    return 2 * pi * ring * surface_density(ring) * std::tanh(height / thickness) * height;
  });
  return rings.integral().last();
}

double DiscShape::share_within_edge() const {
  return 1 - ((1 + (edge() / scale)) * std::exp(-edge() / scale));
}

Disc::Disc(const DiscShape& shape, const Curve& round_mass)
    : Disc(shape, thin_disc_support(shape, round_mass)) {}

Disc::Disc(const DiscShape& shape, const DiscSupport& support)
    : thickness_(shape.thickness),
      vertical_dispersion_(support.vertical_dispersion),
      layers_(support.layers) {
  radius_quantiles_ = Curve::of(evenly_spaced(0, shape.edge(), 1000), [&](double r) {
                        return r * shape.surface_density(r);
                      }).quantiles();

  const std::vector<double> radii = shape.radii();
  const Curve& circular_squared = support.circular_squared;
  circular_speed_ = Curve::of(radii, [&](double r) { return std::sqrt(std::max(circular_squared(r), 0.0)); });
  // The epicycle approximation: sigma_phi² / sigma_R² = (kappa / 2 Omega)² = (2 + d ln v_c² / d ln R) / 4.
  const auto anisotropy = [&](double r) { return (2 + logarithmic_slope(circular_squared, r)) / 4; };

  // Toomre's Q = sigma_R kappa / (3.36 G Sigma) (Toomre 1964, ApJ 139, 1217).
  radial_dispersion_ = Curve::of(radii, [&](double r) {
    const double kappa = 2 * std::sqrt(anisotropy(r) * circular_squared(r)) / r;
    return shape.toomre_q * 3.36 * support.surface_density(r) / kappa;
  });
  azimuthal_dispersion_ =
      Curve::of(radii, [&](double r) { return radial_dispersion_(r) * std::sqrt(anisotropy(r)); });

  // Asymmetric drift, from the radial Jeans equation (Hernquist 1993, ApJS 86, 389):
  //
  //   <v_phi>² = v_c² + sigma_R² (1 - sigma_phi² / sigma_R² - R / scale + d ln sigma_R² / d ln R).
  lag_ = Curve::of(radii, [&](double r) {
    const double pressure =
        1 - anisotropy(r) - (r / shape.scale) + (2 * logarithmic_slope(radial_dispersion_, r));
    return std::pow(radial_dispersion_(r), 2) * pressure;
  });
  rotation_ =
      Curve::of(radii, [&](double r) { return std::sqrt(std::max(0.0, circular_squared(r) + lag_(r))); });
}

PhasePoint Disc::gas_at(Vector3d position, double sound_speed) const {
  const double r = std::hypot(position.x, position.y);
  position.z *= std::min(sound_speed / vertical_dispersion_(r), 1.0);
  const double speed =
      layers_.empty() ? circular_speed_(r) : std::sqrt(std::max(layers_.front().circular_squared(r), 0.0));
  return {position, speed / r * Vector3d{-position.y, position.x, 0}};
}

PhasePoint Disc::draw(Random& random) const {
  const double r = radius_quantiles_(random.uniform());
  const double phi = random.angle();
  const double z = thickness_ * std::atanh((2 * random.uniform()) - 1);
  const double radial = radial_dispersion_(r) * random.normal();
  const double azimuthal = rotation_(r) + (azimuthal_dispersion_(r) * random.normal());
  const double vertical = vertical_dispersion_(r) * random.normal();

  const Vector3d outwards{std::cos(phi), std::sin(phi), 0};
  const Vector3d up{0, 0, 1};
  return {.position = r * outwards + z * up,
          .velocity = radial * outwards + azimuthal * cross(up, outwards) + vertical * up};
}

Vector3d Disc::draw_position(double inner_share, Random& random) const {
  const double r = radius_quantiles_(inner_share);
  const double phi = random.angle();
  return {r * std::cos(phi), r * std::sin(phi), thickness_ * std::atanh((2 * random.uniform()) - 1)};
}

PhasePoint Disc::star_at(const Vector3d& position, Random& random) const {
  const double r = std::hypot(position.x, position.y);
  const auto above =
      static_cast<std::size_t>(std::abs(position.z) / (DiscSupport::layer_height * thickness_));
  const DiscSupport::Layer& layer = layers_.at(std::min(above, layers_.size() - 1));
  // Where pressure alone would more than hold the star up, the azimuthal dispersion gives way.
  const double rotation_squared = layer.circular_squared(r) + lag_(r);
  const double variance = std::pow(azimuthal_dispersion_(r), 2) + std::min(rotation_squared, 0.0);
  const double radial = radial_dispersion_(r) * random.normal();
  const double azimuthal =
      std::sqrt(std::max(rotation_squared, 0.0)) + (std::sqrt(std::max(variance, 0.0)) * random.normal());
  return {position,
          {((radial * position.x) - (azimuthal * position.y)) / r,
           ((radial * position.y) + (azimuthal * position.x)) / r,
           layer.vertical_dispersion(r) * random.normal()}};
}

double Disc::warmth() const {
  const auto ratio = [&](double share) {
    const double r = radius_quantiles_(share);
    return radial_dispersion_(r) / circular_speed_(r);
  };
  return Curve::of(evenly_spaced(0.05, 0.95, 19), ratio).integral().last() / 0.9;
}

}  // namespace starling::sim
