// How fast a sample of particles turns about a point, and how fast it would on circular orbits.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "render/renderer.hpp"
#include "sim/gravity/external/fields.hpp"

namespace starling::app {

struct Ring {
  double radius;
  double rotation;  ///< The mean speed around the axis.
  double circular;  ///< The root of the radius times the mean pull towards the axis.
};

/// Of the stars and gas within `reach`, or the dark matter if there is nothing else. The axis is that of
/// their spin, and only those near its plane count.
inline std::vector<Ring> rotation_curve(std::vector<render::ParticleFacts> sample,
                                        const sim::Vector3d& centre, double reach,
                                        const sim::Settings& settings, double time) {
  constexpr std::size_t rings = 20;
  constexpr std::size_t fewest = 8;
  const auto is_dark = [](const render::ParticleFacts& particle) {
    return particle.type == sim::ParticleType::halo;
  };
  std::erase_if(sample, [&](const render::ParticleFacts& particle) {
    return length(particle.position - centre) > reach;
  });
  if (std::ranges::count_if(sample, is_dark) < std::ssize(sample) * 9 / 10) std::erase_if(sample, is_dark);
  if (sample.size() < rings * fewest) return {};

  sim::detail::ExternalFields moving(settings.external, settings.gravity.constant);
  const sim::detail::ExternalPotential external = moving.at(time);
  for (render::ParticleFacts& particle : sample) {
    particle.pull += external.at(particle.position).acceleration;
    particle.position -= centre;
  }
  std::ranges::sort(sample, {},
                    [](const render::ParticleFacts& particle) { return length(particle.position); });
  sim::Vector3d drift{};
  sim::Vector3d spin{};
  const auto inner = std::span(sample).first(sample.size() / 2);
  for (const render::ParticleFacts& particle : inner)
    drift += 1.0 / static_cast<double>(inner.size()) * particle.velocity;
  for (const render::ParticleFacts& particle : inner)
    spin += cross(particle.position, particle.velocity - drift);
  const sim::Vector3d axis = length(spin) > 0 ? 1 / length(spin) * spin : sim::Vector3d{0, 0, 1};

  const double outermost = length(sample[sample.size() * 95 / 100].position);
  std::vector<std::pair<Ring, double>> sums(rings);
  for (const render::ParticleFacts& particle : sample) {
    const double height = dot(particle.position, axis);
    const sim::Vector3d outwards = particle.position - height * axis;
    const double radius = length(outwards);
    if (!(radius > 3 * std::abs(height) && radius < outermost)) continue;
    auto& [sum, count] = sums[static_cast<std::size_t>(radius / outermost * rings)];
    sum = {sum.radius + radius,
           sum.rotation + (dot(cross(outwards, particle.velocity - drift), axis) / radius),
           sum.circular - dot(particle.pull, outwards)};
    ++count;
  }
  std::vector<Ring> curve;
  for (const auto& [sum, count] : sums) {
    if (count >= fewest)
      curve.push_back(
          {sum.radius / count, sum.rotation / count, std::sqrt(std::max(sum.circular / count, 0.0))});
  }
  return curve;
}

}  // namespace starling::app
