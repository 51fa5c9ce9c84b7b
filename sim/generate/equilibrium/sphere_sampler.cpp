#include "sim/generate/equilibrium/sphere_sampler.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

namespace starling::sim::detail {
namespace {

constexpr std::size_t sphere_shells = 800;

/// From 0 to 1, with one more entry than there are amounts.
std::vector<double> running_shares(const std::vector<double>& amounts) {
  std::vector<double> shares(amounts.size() + 1);
  std::partial_sum(amounts.begin(), amounts.end(), shares.begin() + 1);
  const double total = std::max(shares.back(), std::numeric_limits<double>::min());
  for (double& share : shares) share /= total;
  return shares;
}

}  // namespace

// The density obeys Abel's equation
//
//   rho r^(2 beta0) (1 + r² / r_a²)^(1 - beta0)  ~  the integral of  f(Q) (Q - Phi)^(1/2 - beta0)  from Phi
//   up.
//
// With f constant between the potentials of neighbouring radii, each radius on the way in gives one more
// value. Unlike Eddington's formula this needs no derivatives, so the pull may be that of a set of particles.
SphereSampler::SphereSampler(const SphereProfile& profile, const Kinematics& kinematics,
                             const std::function<double(double)>& pull)
    : power_(1.5 - kinematics.anisotropy),
      anisotropy_radius_(kinematics.anisotropy_radius),
      radii_(geometrically_spaced(profile.inner, profile.outer, sphere_shells + 1)),
      energy_quantiles_(sphere_shells) {
  std::vector<double> rise(sphere_shells);  // Of the potential, to the next radius.
#pragma omp parallel for schedule(static)
  for (std::size_t i = 0; i < sphere_shells; ++i)
    rise[i] = std::max(pull(std::sqrt(radii_[i] * radii_[i + 1])), 0.0) * (radii_[i + 1] - radii_[i]);

  std::vector<double> f(sphere_shells);
  std::vector<double> wanted(sphere_shells);
  std::vector<double> given(sphere_shells);
  for (std::size_t i = sphere_shells; i-- > 0;) {
    const double r = radii_[i];
    const double to_reduced =
        std::pow(r, 2 * kinematics.anisotropy) * std::pow(narrowing(r), 2 * (kinematics.anisotropy - 1));
    std::vector<double> bounds{0};
    std::vector<double> amounts;
    double kinetic = 0;
    for (std::size_t j = i; j < sphere_shells; ++j) {
      bounds.push_back(std::pow(kinetic += rise[j], power_));
      amounts.push_back(f[j] * (bounds[j - i + 1] - bounds[j - i]));
    }
    const double passing = std::accumulate(amounts.begin(), amounts.end(), 0.0);
    if (bounds[1] > 0) {
      amounts.front() = std::max((profile.density(r) * to_reduced) - passing, 0.0);
      f[i] = amounts.front() / bounds[1];
    }
    wanted[i] = r * r * r * profile.density(r);
    // With no pull, any density is in equilibrium at rest.
    given[i] = kinetic > 0 ? r * r * r * (passing + amounts.front()) / to_reduced : wanted[i];
    energy_quantiles_[i] = Curve(running_shares(amounts), std::move(bounds));
  }

  wanted = running_shares(wanted);
  given = running_shares(given);
  for (std::size_t i = 0; i < given.size(); ++i)
    misplaced_share_ = std::max(misplaced_share_, std::abs(given[i] - wanted[i]));
  shell_quantiles_ = Curve(given, evenly_spaced(0, sphere_shells, sphere_shells + 1));
  angle_quantiles_ = Curve::of(evenly_spaced(0, std::numbers::pi, 513), [&](double angle) {
                       return std::pow(std::abs(std::sin(angle)), 1 - (2 * kinematics.anisotropy));
                     }).quantiles();
}

double SphereSampler::speed_at(std::size_t shell, double share) const {
  return std::sqrt(2 * std::pow(energy_quantiles_[shell](share), 1 / power_));
}

double SphereSampler::narrowing(double r) const {
  return anisotropy_radius_ > 0 ? anisotropy_radius_ / std::hypot(anisotropy_radius_, r) : 1;
}

SphereSampler::Moments SphereSampler::moments() const {
  constexpr int points = 200;
  const Curve share_before = shell_quantiles_.inverse();
  double sine = 0;
  for (int point = 0; point < points; ++point)
    sine += std::sin(angle_quantiles_((point + 0.5) / points)) / points;
  const double cosine_squared = 1 / (2 * power_);

  Moments mean;
  for (std::size_t i = 0; i < sphere_shells; ++i) {
    const auto shell = static_cast<double>(i);
    const double weight = (share_before(shell + 1) - share_before(shell)) / points;
    const double across = narrowing(radii_[i]);
    for (int point = 0; point < points; ++point) {
      const double speed = speed_at(i, (point + 0.5) / points);
      mean.radial_squared += weight * speed * speed * cosine_squared;
      mean.tangential_squared += weight * speed * speed * (1 - cosine_squared) * across * across;
      mean.angular_momentum += weight * radii_[i] * speed * sine * across;
    }
  }
  return mean;
}

PhasePoint SphereSampler::draw(double inner_share, double slower_share, const Vector3d& outwards,
                               Random& random) const {
  const double place = shell_quantiles_(inner_share);
  const std::size_t shell = std::min(static_cast<std::size_t>(place), sphere_shells - 1);
  const double r = radii_[shell] * std::pow(radii_[1] / radii_[0], place - static_cast<double>(shell) - 0.5);

  const double speed = speed_at(shell, slower_share);
  const double angle = angle_quantiles_(random.uniform());
  const Vector3d across = cross(outwards, random.direction());
  return {.position = r * outwards,
          .velocity = speed * std::cos(angle) * outwards +
                      speed * std::sin(angle) * narrowing(r) / length(across) * across};
}

}  // namespace starling::sim::detail
