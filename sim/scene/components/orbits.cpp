#include "sim/scene/components/orbits.hpp"

#include <algorithm>
#include <cmath>

#include "sim/gravity/external/fields.hpp"
#include "sim/scene/components/placement.hpp"

namespace starling::sim::detail {
namespace {

/// Each body is placed as a particle of its component would be.
std::vector<Body> placed_bodies(std::vector<Component>& components, const Settings& settings,
                                std::span<const Body> of_files) {
  std::vector<Body> bodies;
  for (std::size_t i = 0; i < components.size(); ++i) {
    Component& component = components[i];
    check_placement(component);
    ModelRequest request = component.config.request;
    request.gravitational_constant = settings.gravity.constant;
    for (const Body& body : component.model != nullptr
                                ? component.model->outline(request)
                                : std::vector{i < of_files.size() ? of_files[i] : Body{}}) {
      Particles& points = component.content.particles;
      points.type.push_back(ParticleType::sink);
      points.mass.push_back(body.mass);
      points.position.push_back(body.centre.position);
      points.velocity.push_back(body.centre.velocity);
      bodies.push_back(body);
    }
  }
  place_components(components, settings);
  auto body = bodies.begin();
  for (const Component& component : components) {
    const Particles& points = component.content.particles;
    for (std::size_t i = 0; i < points.size(); ++i)
      (body++)->centre = {points.position[i], points.velocity[i]};
  }
  return bodies;
}

/// Returns the square of the fastest rate at which the bodies turn or pass.
double kick_bodies(std::vector<Body>& bodies, const Settings& settings, const ExternalPotential& external,
                   double step) {
  const double G = settings.gravity.is_mutual() ? settings.gravity.constant : 0;
  double rate_squared = 0;
  for (Body& body : bodies) {
    const ExternalGravity field = external.at(body.centre.position);
    Vector3d acceleration = field.acceleration;
    rate_squared = std::max({rate_squared, field.rate_squared,
                             external.passage_rate_squared(body.centre.position, body.centre.velocity)});
    for (const Body& other : bodies) {
      const PhasePoint apart = other.centre - body.centre;
      // A passage that the step does not resolve must not fling the two apart.
      const double r = std::max(length(apart.position), 8 * step * length(apart.velocity));
      if (r == 0) continue;
      const auto share_of = [&](const Body& one) { return one.share_within ? (*one.share_within)(r) : 1; };
      // Exact if either is a point. Two like spheres that overlap pull each other about half as hard as a
      // point.
      const auto [less, more] = std::minmax({share_of(body), share_of(other)});
      const double depth = G * other.mass * less * (1 + more) / (2 * r);
      acceleration += depth / (r * r) * apart.position;
      rate_squared = std::max(rate_squared, (depth + dot(apart.velocity, apart.velocity)) / (r * r));
    }
    body.centre.velocity += step * acceleration;
  }
  return rate_squared;
}

}  // namespace

std::vector<std::vector<Vector3d>> sketch_orbits(std::vector<Component> components, const Settings& settings,
                                                 std::span<const Body> of_files, double duration) {
  constexpr int most_steps = 2000;
  constexpr double radians_a_step = 0.02;
  std::vector<Body> bodies = placed_bodies(components, settings, of_files);
  if (bodies.size() < 2 && !settings.external.is_present()) return {};

  std::vector<std::vector<Vector3d>> paths(bodies.size());
  ExternalFields moving(settings.external, settings.gravity.constant);
  const double end = duration - look_back_of(components);
  double rate_squared = kick_bodies(bodies, settings, moving.at(end - duration), 0);
  const double shortest_step = std::min(radians_a_step / std::sqrt(rate_squared), duration) / 300;
  double left = duration;
  for (int steps = 0; steps < most_steps; ++steps) {
    for (std::size_t i = 0; i < bodies.size(); ++i) paths[i].push_back(bodies[i].centre.position);
    // Bodies that meet head on would take ever shorter steps, though they pass through each other.
    const double turning_step = std::max(radians_a_step / std::sqrt(rate_squared), shortest_step);
    const double step = std::min({turning_step, duration / 100, left});
    if (!std::isnormal(step) || step < 0) break;
    kick_bodies(bodies, settings, moving.at(end - left), step / 2);
    for (Body& body : bodies) body.centre.position += step * body.centre.velocity;
    rate_squared = kick_bodies(bodies, settings, moving.at(end - left + step), step / 2);
    left -= step;
  }
  return paths;
}

}  // namespace starling::sim::detail
