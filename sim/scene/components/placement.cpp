#include "sim/scene/components/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "sim/gravity/external/fields.hpp"
#include "sim/io/storage/file_error.hpp"
#include "sim/math/rotation.hpp"
#include "sim/run/check_input.hpp"
#include "sim/scene/components/field_orbits.hpp"
#include "sim/scene/keys/parameters.hpp"

namespace starling::sim::detail {
namespace {

Body body_of(std::span<const Component> components) {
  struct Sums {
    double mass = 0;
    double count = 0;
    PhasePoint weighted;
    PhasePoint plain;
  } all;
  for (const Component& component : components) {
    const Particles& particles = component.content.particles;
    all = particles.ranks.in_turn(all, [&](Sums& sums) {
      for (std::size_t i = 0; i < particles.size(); ++i) {
        const PhasePoint point{particles.position[i], particles.velocity[i]};
        sums = {sums.mass + particles.mass[i], sums.count + 1, sums.weighted + particles.mass[i] * point,
                sums.plain + point};
      }
    });
  }
  return {all.mass, all.mass > 0 ? (1 / all.mass) * all.weighted : (1 / all.count) * all.plain};
}

void shift_by(const PhasePoint& offset, Particles& particles) {
  for (std::size_t i = 0; i < particles.size(); ++i) {
    particles.position[i] += offset.position;
    particles.velocity[i] += offset.velocity;
  }
}

void rotate_about(const PhasePoint& centre, const Vector3d& degrees, Particles& particles) {
  const auto image_of = [&](const Vector3d& axis) { return turned_by_degrees(axis, degrees); };
  const Vector3d x = image_of({1, 0, 0});
  const Vector3d y = image_of({0, 1, 0});
  const Vector3d z = image_of({0, 0, 1});
  const auto turned = [&](const Vector3d& a) { return a.x * x + a.y * y + a.z * z; };
  for (std::size_t i = 0; i < particles.size(); ++i) {
    particles.position[i] = centre.position + turned(particles.position[i] - centre.position);
    particles.velocity[i] = centre.velocity + turned(particles.velocity[i] - centre.velocity);
  }
}

bool gives_any(const Component& component, std::string_view table) {
  return std::ranges::any_of(parameters(), [&](const Parameter& parameter) {
    return parameter.key.starts_with(table) && component.gives(parameter.key);
  });
}

PhasePoint orbit_external_field(const Component& component, const Settings& settings) {
  const ExternalSettings& external = settings.external;
  if (settings.gravity.constant == 0 || !external.has_wells()) {
    component.refuse("place.orbit.pericentre",
                     "needs something to orbit: an earlier component, or an external potential with its mass "
                     "and radius, and G above 0");
  }
  check_input(external);
  ExternalFields moving(external, settings.gravity.constant);
  ExternalPotential round = moving.at(0);
  round.uniform = {};
  const std::span fields(round.fields, round.count);
  if (fields[0].centre != external.centre &&
      std::ranges::count(fields, fields[0].centre, &PlacedField::centre) == std::ssize(fields))
    component.refuse(
        "place.orbit.pericentre",
        "is measured from external.centre, but the field lies elsewhere; set that to its position");
  return PhasePoint{.position = external.centre} +
         start_of_orbit(component.config.place.orbit,
                        [&](double r) { return -round.at(external.centre + Vector3d{r, 0, 0}).potential; });
}

/// Shifts the earlier components so that the centre of mass stays, and returns the new one's place.
PhasePoint sharing_centre(const PhasePoint& relative, double own_mass, const Body& host,
                          std::span<Component> earlier) {
  const double mass = host.mass + own_mass;
  for (Component& other : earlier) shift_by((-own_mass / mass) * relative, other.content.particles);
  return host.centre + (host.mass / mass) * relative;
}

/// A file's is the radius that holds 99% of its particles.
double surface_of(const Component& component) {
  if (!component.structure.empty()) return component.structure.back().radius;
  const Particles& particles = component.content.particles;
  const Vector3d centre = body_of({&component, 1}).centre.position;
  std::vector<double> radii;
  radii.reserve(particles.size());
  for (const Vector3d& position : particles.position) radii.push_back(length(position - centre));
  return kth_least(std::move(radii), total_count(particles) - total_count(particles) / 100, particles.ranks);
}

/// At contact it moves along -x, and the pair turns anticlockwise about z.
PhasePoint on_course_to_strike(const Component& component, double own_mass, std::span<Component> earlier,
                               double constant) {
  if (earlier.size() != 1)
    component.refuse("place.impact.angle", "is for the second component, which strikes the first");
  const Impact& impact = component.config.place.impact;
  const Body host = body_of(earlier);
  const double contact = surface_of(earlier.front()) + surface_of(component);
  const double speed = impact.speed * std::sqrt(2 * constant * (host.mass + own_mass) / contact);
  if (!(speed > 0 && contact > 0))
    component.refuse("place.impact.speed", "needs components with a mass and a size, and G above 0");
  Settings pair;
  pair.gravity.constant = constant;
  pair.external.point.mass = host.mass + own_mass;
  const double time = component.gives("place.impact.time") ? impact.time : 3 * contact / speed;
  const PhasePoint start =
      follow_orbit({turned_about_z({contact, 0, 0}, impact.angle * degree), {-speed, 0, 0}}, -time, 0, pair);
  if (time > 0 && (length(start.position) < contact || dot(start.position, start.velocity) > 0))
    component.refuse("place.impact.time",
                     "must be shorter: so slow a pair cannot have been falling together for that long");
  return sharing_centre(start, own_mass, host, earlier);
}

PhasePoint orbit_components(const Component& component, double own_mass, std::span<Component> earlier,
                            double constant) {
  if (earlier.empty()) {
    component.refuse("place.orbit.around", "cannot be the components, as none comes before this one");
  }
  const Body host = body_of(earlier);
  const double mass = host.mass + own_mass;
  if (constant * mass == 0) {
    component.refuse("place.orbit.pericentre", "needs components with mass, and G above 0");
  }
  const PhasePoint relative =
      start_of_orbit(component.config.place.orbit, [&](double r) { return constant * mass / r; });
  return sharing_centre(relative, own_mass, host, earlier);
}

PhasePoint destination_of(const Component& component, const Body& body, std::span<Component> earlier,
                          const Settings& settings) {
  const Place& place = component.config.place;
  if (gives_any(component, "place.impact."))
    return on_course_to_strike(component, body.mass, earlier, settings.gravity.constant);
  if (!component.gives("place.orbit.pericentre")) {
    return {.position = (component.gives("place.position") ? place.centre : body.centre).position,
            .velocity = (component.gives("place.velocity") ? place.centre : body.centre).velocity};
  }
  const bool is_external =
      component.gives("place.orbit.around") ? place.around == OrbitCentre::external : earlier.empty();
  return is_external ? orbit_external_field(component, settings)
                     : orbit_components(component, body.mass, earlier, settings.gravity.constant);
}

/// Friction goes by each particle's own mass.
PhasePoint looking_back(const Component& component, const PhasePoint& today, double mass,
                        const Settings& settings) {
  if (!settings.external.is_present()) component.refuse("place.look_back", "needs an external field");
  check_input(settings.external);
  const auto count = static_cast<double>(total_count(component.content.particles));
  return naming_file(component.label(), [&] {
    return follow_orbit(today, -component.config.place.look_back, mass / count, settings);
  });
}

void set_sink_radii(Component& component, const Settings& settings) {
  Particles& particles = component.content.particles;
  if (!types_in(particles)[index_of(ParticleType::sink)])
    component.refuse("place.sink_radius", "is for particles of the sink type, and there are none");
  if (settings.sinks.radius == 0) component.refuse("place.sink_radius", "needs sinks.radius above zero");
  std::vector<double>& radii = particles.extra["sink_radius"];
  radii.resize(particles.size());
  for (std::size_t i = 0; i < particles.size(); ++i)
    radii[i] = particles.type[i] == ParticleType::sink ? component.config.place.sink_radius : 0;
}

}  // namespace

void check_placement(const Component& component) {
  for (const char* key : {"place.position", "place.velocity", "place.orbit.pericentre", "place.look_back"}) {
    if (component.gives(key) && gives_any(component, "place.impact."))
      component.refuse(key, "cannot be used with an impact, which decides the place");
  }
  if (!gives_any(component, "place.orbit.")) {
    return;
  }
  for (const char* key : {"place.position", "place.velocity"}) {
    if (component.gives(key)) {
      component.refuse(key, "cannot be used with an orbit, which decides it");
    }
  }
  if (!component.gives("place.orbit.pericentre")) {
    component.refuse("place.orbit.pericentre", "is needed for an orbit");
  }
  const Orbit& orbit = component.config.place.orbit;
  if (!component.gives("place.orbit.separation")) {
    if (orbit.eccentricity >= 1) {
      component.refuse("place.orbit.eccentricity",
                       "is 1 or more, so the orbit has no apocentre to start from: give it a separation");
    }
    return;
  }
  constexpr double rounding = 1e-9;  // Accepts the apocentre as the message prints it.
  if (orbit.separation < orbit.pericentre || orbit.separation > (1 + rounding) * orbit.apocentre()) {
    const ValueRange reach{.lowest = orbit.pericentre, .highest = orbit.apocentre()};
    component.refuse("place.orbit.separation",
                     fmt::format("must be {} on this orbit, not {}", reach.describe(), orbit.separation));
  }
}

double look_back_of(std::span<const Component> components) {
  double shared = 0;
  for (const Component& component : components) {
    const double own = component.config.place.look_back;
    if (own > 0 && shared > 0 && own != shared)
      component.refuse("place.look_back", "must be that of the other components, since all start together");
    shared = std::max(shared, own);
  }
  return shared;
}

void place_components(std::vector<Component>& components, const Settings& settings) {
  for (std::size_t i = 0; i < components.size(); ++i) {
    Component& component = components[i];
    if (!gives_any(component, "place.")) {
      continue;
    }
    if (component.gives("place.sink_radius")) set_sink_radii(component, settings);
    const Body body = body_of({&component, 1});
    if (component.gives("place.rotation")) {
      rotate_about(body.centre, component.config.place.rotation, component.content.particles);
    }
    PhasePoint destination = destination_of(component, body, {components.data(), i}, settings);
    if (component.gives("place.look_back"))
      destination = looking_back(component, destination, body.mass, settings);
    shift_by(destination - body.centre, component.content.particles);
  }
}

}  // namespace starling::sim::detail
