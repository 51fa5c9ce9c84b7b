#include "sim/scene/components/field_orbits.hpp"

#include "sim/gravity/external/fields.hpp"
#include "sim/io/storage/file_error.hpp"

namespace starling::sim::detail {
namespace {

using OtherForce = std::function<Vector3d(const ExternalPotential&, double time, const PhasePoint&)>;

/// By Runge and Kutta's fourth order, from t = 0. Calls visit(time, point) after each step.
PhasePoint integrate(ExternalFields& moving, PhasePoint point, double end, const OtherForce& other,
                     const std::function<void(double, const PhasePoint&)>& visit = {}) {
  constexpr double radians_a_step = 0.02;
  constexpr int most_steps = 1'000'000;
  const auto rate_of = [&](double time, const PhasePoint& at) {
    const ExternalPotential now = moving.at(time);
    return PhasePoint{at.velocity, now.at(at.position).acceleration + other(now, time, at)};
  };
  double time = 0;
  for (int steps = 0; time != end; ++steps) {
    const ExternalPotential now = moving.at(time);
    const double rate = std::sqrt(now.at(point.position).rate_squared +
                                  now.passage_rate_squared(point.position, point.velocity));
    if (steps == most_steps || !std::isfinite(rate))
      throw std::runtime_error("its orbit takes more than a million steps, or meets a point mass");
    const double steps_left =
        std::ceil(std::abs(end - time) * std::max(rate / radians_a_step, 100 / std::abs(end)));
    const double step = (end - time) / steps_left;
    const PhasePoint first = rate_of(time, point);
    const PhasePoint second = rate_of(time + step / 2, point + step / 2 * first);
    const PhasePoint third = rate_of(time + step / 2, point + step / 2 * second);
    point = point + step / 6 * (first + 2 * (second + third) + rate_of(time + step, point + step * third));
    time = steps_left > 1 ? time + step : end;
    if (visit) visit(time, point);
  }
  return point;
}

void find_path(ExternalField& satellite, ExternalFields& host, double G) {
  ExternalField at_rest = satellite;
  at_rest.position = at_rest.velocity = {};
  at_rest.orbit_time = 0;
  ExternalFields own({.fields = {at_rest}}, G);
  const auto other = [&](const ExternalPotential& now, double time, const PhasePoint& at) {
    const ExternalPotential itself = own.at(time);
    const Vector3d recoil = -itself.at(-at.position).acceleration;
    // The largest impact is its distance, and the least its own size.
    const double logarithm = std::log(length(at.position) / satellite.radius);
    if (!satellite.has_friction || logarithm <= 0) return recoil;
    return recoil +
           now.friction(at.position, at.velocity, G * satellite.mass * itself.fields[0].strength * logarithm);
  };
  std::vector<std::pair<double, Vector3d>> points{{0, satellite.position}};
  for (const double end : {-satellite.orbit_time, satellite.orbit_time}) {
    integrate(host, {satellite.position, satellite.velocity}, end, other,
              [&](double time, const PhasePoint& at) { points.emplace_back(time, at.position); });
  }
  std::ranges::sort(points, {}, [](const auto& point) { return point.first; });
  for (const auto& [time, place] : points) {
    satellite.path_times.push_back(time);
    satellite.path.insert(satellite.path.end(), {place.x, place.y, place.z});
  }
}

}  // namespace

PhasePoint follow_orbit(const PhasePoint& today, double time, double mass, const Settings& settings) {
  ExternalFields moving(settings.external, settings.gravity.constant);
  const double weight = settings.gravity.constant * mass * settings.external.friction;
  return integrate(moving, today, time,
                   [&](const ExternalPotential& now, double /*time*/, const PhasePoint& at) {
                     return weight > 0 ? now.friction(at.position, at.velocity, weight) : Vector3d{};
                   });
}

void find_paths_of_satellites(ExternalSettings& external, double G) {
  const auto is_satellite = [](const ExternalField& field) { return field.orbit_time > 0; };
  ExternalSettings others = external;
  std::erase_if(others.fields, is_satellite);
  ExternalFields host(std::move(others), G);
  for (ExternalField& field : external.fields) {
    if (is_satellite(field) && G > 0) naming_file("field." + field.name, [&] { find_path(field, host, G); });
  }
}

}  // namespace starling::sim::detail
