#include "sim/scene/components/equilibrium.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "sim/generate/equilibrium/sampling.hpp"
#include "sim/gravity/external/fields.hpp"
#include "sim/math/rotation.hpp"
#include "sim/run/check_input.hpp"
#include "sim/scene/components/model_scene.hpp"
#include "sim/scene/components/placement.hpp"
#include "sim/scene/components/round_average.hpp"

namespace starling::sim::detail {
namespace {

/// A component or a field, where the run starts.
struct Attractor {
  std::string name;
  PhasePoint centre;
  Vector3d rotation{};
  std::vector<Part> parts = {};
  std::optional<PlacedField> field = {};
};

/// Each is placed as one particle would be.
std::vector<Attractor> attractors_of(const std::vector<Component>& components, Settings settings) {
  std::vector<Attractor> attractors;
  std::vector<Component> points;
  for (const Component& component : components) {
    const RoundAverage body = component.parts.empty() ? average_over_spheres(component.content.particles)
                                                      : RoundAverage{.parts = component.parts};
    attractors.push_back(
        {component.label(), body.centre - body.centre_of_mass, component.config.place.rotation, body.parts});
    Component& point = points.emplace_back();
    point.name = component.name;
    point.assignments = component.assignments;
    point.config = component.config;
    point.model = component.model;
    Particles& one = point.content.particles;
    one.type = {ParticleType::sink};
    one.mass = {mass_of(body.parts)};
    one.position = {body.centre_of_mass.position};
    one.velocity = {body.centre_of_mass.velocity};
  }
  settings.external.friction = 0;  // It goes by the mass of one particle.
  place_components(points, settings);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Particles& one = points[i].content.particles;
    auto& [name, centre, rotation, parts, field] = attractors[i];
    centre = {one.position.front() + turned_by_degrees(centre.position, rotation),
              one.velocity.front() + turned_by_degrees(centre.velocity, rotation)};
  }
  return attractors;
}

double starting_time(const std::vector<Component>& components) {
  if (const double look_back = look_back_of(components); look_back > 0) return -look_back;
  return components.front().name.empty() ? components.front().content.particles.time : 0;
}

/// As if they shared a centre. A disc that is tilted from the target's counts as round.
void add_to_well(const Attractor& source, const Attractor& target, double G, Well& well) {
  const double alignment =
      dot(turned_by_degrees({0, 0, 1}, source.rotation), turned_by_degrees({0, 0, 1}, target.rotation));
  for (Part part : source.parts) {
    if (std::abs(alignment) < std::cos(10 * degree)) part.disc.reset();
    well.sources.push_back(std::move(part));
  }
  if (!source.field) return;
  const auto turned = [&](const Vector3d& axis) { return turned_by_degrees(axis, target.rotation); };
  well.field = [earlier = well.field, one = *source.field, x = turned({1, 0, 0}), y = turned({0, 1, 0}),
                z = turned({0, 0, 1}), G](const Vector3d& offset) {
    const Vector3d a =
        one.at(one.centre + offset.x * x + offset.y * y + offset.z * z, 0).acceleration - one.recoil;
    return 1 / G * Vector3d{dot(a, x), dot(a, y), dot(a, z)} + (earlier ? earlier(offset) : Vector3d{});
  };
}

/// Whether the mean squared speed of any part would differ by more than a twentieth.
bool differ_for(const std::vector<Part>& parts, const Well& a, const Well& b) {
  return std::ranges::any_of(parts, [&](const Part& part) {
    return part.needs_velocities() && std::abs(a.virial(part) - b.virial(part)) > 0.05 * a.virial(part);
  });
}

/// Half the mass lies within it: of a galaxy's disc, or else of the sphere.
double size_of_parts(const std::vector<Part>& parts) {
  const auto disc = std::ranges::find_if(parts, [](const Part& part) { return part.disc.has_value(); });
  return (disc != parts.end() ? *disc : parts.front()).share_within.inverse()(0.5);
}

/// What one component's velocities allow for, and what they leave out.
class Balance {
 public:
  Balance(const Component& component, const Attractor& own, const GravitySettings& gravity)
      : component_(component),
        own_(own),
        gravity_(gravity),
        is_joint_(component.config.equilibrium == Equilibrium::joint),
        size_(size_of_parts(own.parts)),
        alone_{.sources = own.parts},
        felt_(alone_) {}

  void consider(const Attractor& other) {
    const PhasePoint apart = other.centre - own_.centre;
    if (length(apart.position) > 2 * size_ || !(other.field || gravity_.is_mutual())) return;
    Well both = alone_;
    add_to_well(other, own_, gravity_.constant, both);
    const double circular_speed = std::sqrt(gravity_.constant * size_ * both.pull(size_, ParticleType::halo));
    const bool shares_centre =
        length(apart.position) <= size_ / 4 && length(apart.velocity) <= circular_speed / 4;
    const bool is_heeded = is_joint_ || (other.field && component_.model->is_galactic);
    if (shares_centre && is_heeded) {
      add_to_well(other, own_, gravity_.constant, felt_);
      add_name(other.name, felt_names_);
    } else if (shares_centre) {
      ignored_.push_back(&other);
    } else if (is_heeded && differ_for(own_.parts, alone_, both)) {
      add_name(other.name, off_centre_names_);
    }
  }

  /// Nothing if it feels only itself, unsoftened.
  [[nodiscard]] std::optional<Well> well() const {
    if (!is_joint_ && !felt_.field) return std::nullopt;
    Well well = felt_;
    if (gravity_.is_mutual()) well.softening = gravity_.softening;
    if (!gravity_.is_mutual() && well.field) well.sources.clear();
    return well;
  }

  void add_notes(std::vector<std::string>& notes) const {
    if (!felt_names_.empty())
      notes.push_back(
          component_.note(fmt::format("in equilibrium with {}", fmt::join(felt_names_, " and "))));
    if (!off_centre_names_.empty()) {
      notes.push_back(component_.note(fmt::format(
          "its equilibrium leaves out {}, whose centre or velocity is not its own; see {} and {}",
          fmt::join(off_centre_names_, " and "), key_in_component("place.position", component_.name),
          key_in_component("place.velocity", component_.name))));
    }
    if (const std::vector<std::string> names = ignored_names(); !names.empty()) {
      notes.push_back(component_.note(
          fmt::format("its velocities ignore {}, so it is not in equilibrium; set generate.equilibrium=joint",
                      fmt::join(names, " and "))));
    }
  }

 private:
  static void add_name(const std::string& name, std::vector<std::string>& names) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }

  /// Those that matter, unless the user chose so.
  [[nodiscard]] std::vector<std::string> ignored_names() const {
    std::vector<std::string> names;
    if (component_.config.equilibrium == Equilibrium::alone) return names;
    Well all = felt_;
    for (const Attractor* other : ignored_) add_to_well(*other, own_, gravity_.constant, all);
    if (!ignored_.empty() && differ_for(own_.parts, felt_, all)) {
      for (const Attractor* other : ignored_) add_name(other->name, names);
    }
    // A model's own softening is a fair share of the distance between its particles.
    const bool is_softer = std::ranges::any_of(own_.parts, [&](const Part& part) {
      return gravity_.softening[index_of(part.type)] > component_.softening[index_of(part.type)];
    });
    if (is_softer && !well() && gravity_.is_mutual() &&
        differ_for(own_.parts, alone_, {.sources = own_.parts, .softening = gravity_.softening}))
      names.emplace_back("the softening");
    return names;
  }

  const Component& component_;
  const Attractor& own_;
  const GravitySettings& gravity_;
  bool is_joint_;
  double size_;
  Well alone_;
  Well felt_;
  std::vector<const Attractor*> ignored_;
  std::vector<std::string> felt_names_;
  std::vector<std::string> off_centre_names_;
};

}  // namespace

std::vector<std::string> generate_in_equilibrium(std::vector<Component>& components, const Settings& settings,
                                                 bool only_samples) {
  std::vector<std::string> notes;
  for (const Component& component : components) {
    if (component.parts.empty() && component.model != nullptr && component.model->is_galactic &&
        settings.external.has_wells() && component.config.equilibrium != Equilibrium::alone)
      notes.push_back(component.note(
          "its two galaxies ignore the external field, which a disc-galaxy component for each would feel"));
  }
  if (std::ranges::all_of(components, [](const Component& component) { return component.parts.empty(); }))
    return notes;
  std::vector<Attractor> attractors = attractors_of(components, settings);
  check_input(settings.external);
  ExternalFields moving(settings.external, settings.gravity.constant);
  const ExternalPotential external = moving.at(starting_time(components));
  for (const PlacedField& field : std::span(external.fields, external.count))
    attractors.push_back(
        {.name = "the external field", .centre = {field.centre, field.velocity}, .field = field});

  for (std::size_t i = 0; i < components.size(); ++i) {
    Component& component = components[i];
    if (component.parts.empty()) {
      if (component.config.equilibrium == Equilibrium::joint && total_count(component.content.particles) > 1)
        notes.push_back(component.note("keeps its velocities, as only spheres and disc-galaxy can be joint"));
      continue;
    }
    Balance balance(component, attractors[i], settings.gravity);
    for (const Attractor& other : attractors) {
      if (&other != &attractors[i]) balance.consider(other);
    }
    balance.add_notes(notes);

    const std::optional<Well> well = balance.well();
    std::vector<std::string> doubts;
    const Surroundings around{well.value_or(Well{.sources = component.parts}),
                              key_in_component("generate.", component.name), &doubts};
    if (well || !component.model->is_plain(component.config.request))
      component.config.request.surroundings = &around;
    generate_component(component, only_samples);
    component.config.request.surroundings = nullptr;
    for (const std::string& doubt : doubts) notes.push_back(component.note(doubt));
  }
  return notes;
}

}  // namespace starling::sim::detail
