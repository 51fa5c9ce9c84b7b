#include "sim/scene/components/bodies.hpp"

#include <fmt/format.h>

#include <numbers>

#include "sim/generate/bodies/settling.hpp"
#include "sim/io/storage/file_error.hpp"
#include "sim/materials/catalogue.hpp"
#include "sim/particles/columns.hpp"
#include "sim/particles/slices.hpp"
#include "sim/scene/keys/material_keys.hpp"
#include "sim/units/unit_names.hpp"

namespace starling::sim::detail {
namespace {

using Assignments = std::vector<Assignment>;

std::set<std::uint64_t> materials_in(const Component& component) {
  const Particles& particles = component.content.particles;
  naming_file(component.label(), [&] { particles.ranks.agree_on([&] { check_extra_fields(particles); }); });
  std::set<std::uint64_t> all = labels_in(particles, "material");
  all.erase(ideal_gas_id);
  return all;
}

bool is_body(const Component& component) {
  return component.model != nullptr && component.model->structure != nullptr;
}

bool has_materials(const Component& component) {
  return component.model != nullptr ? component.model->has_materials() : !component.materials.empty();
}

void settle_body(Component& component, Scene& scene, const LoadOptions& options) {
  const ModelRequest& request = component.config.request;
  const double radius = component.structure.back().radius;
  const double dynamical_time =
      std::sqrt(std::pow(radius, 3) / (request.gravitational_constant * request.mass));
  const double spin = request.body.period > 0 ? 2 * std::numbers::pi / request.body.period : 0;
  // Omega² R³ / G M, at which a body with all its mass at the centre sheds its equator (Roche's model).
  constexpr double fastest = 8.0 / 27;
  if (std::pow(spin * dynamical_time, 2) > fastest) {
    component.refuse("generate.period",
                     fmt::format("must be at least {:.4g}, or the body would fly apart",
                                 2 * std::numbers::pi * dynamical_time / std::sqrt(fastest)));
  }
  const Settling settling{dynamical_time, options.only_samples ? 0 : request.body.settle, spin};
  if (settling.duration > 0 && options.tell)
    options.tell(component.note(fmt::format("settling; {} = 0 would skip that",
                                            key_in_component("generate.settle", component.name))));
  const double speed = naming_file(component.label(), [&] {
    return settle(component.content.particles, settling, scene.settings,
                  choose_device(options.device).device);
  });
  const auto spell = [&](double value, const Dimension& powers) {
    return scene.has_units ? with_unit(value, powers, scene.units) : fmt::format("{:.4g}", value);
  };
  scene.notes.push_back(component.note(fmt::format(
      "its radius is {}{}", spell(radius, dimension::length),
      settling.duration > 0
          ? fmt::format(", and it has settled to an rms speed of {}", spell(speed, dimension::velocity))
          : "")));
}

}  // namespace

void weigh_bodies(std::vector<Component>& components, const Units& units) {
  std::vector<ModelRequest*> sharing;
  double mass = 0;
  std::uint64_t count = 0;
  for (Component& component : components) {
    if (!is_body(component)) continue;
    ModelRequest& request = component.config.request;
    if (component.model->has_materials() && !component.gives("generate.mass"))
      request.mass = cgs::earth_mass / units.mass;
    if (request.mass == 0) component.refuse("generate.mass", "must be above zero for a planet or a star");
    if (!component.takes_a_share) continue;
    sharing.push_back(&request);
    mass += request.mass;
    count += request.count;
  }
  for (ModelRequest* const request : sharing) {
    const double share = request == sharing.back() ? 1 : std::min(request->mass / mass, 1.0);
    request->count = std::max<std::uint64_t>(std::llround(share * static_cast<double>(count)), 1);
    count -= std::min(count, request->count);
    mass -= request->mass;
  }
}

Assignments keys_for_materials(std::vector<Component>& components, const Assignments& users) {
  for (Component& component : components) {
    if (component.model == nullptr) component.materials = materials_in(component);
  }
  const Assignment* const eos = find_assignment(users, "gas.eos");
  const bool is_asked =
      eos != nullptr && numbers_of(*eos) == std::vector{static_cast<double>(EquationOfState::materials)};
  if (!is_asked && std::ranges::none_of(components, has_materials)) {
    for (Component& component : components) component.content.particles.extra.erase("material");
    return {};
  }
  // SWIFT's for giant impacts. The viscosity is fixed, unless the user sets its floor.
  Assignments keys;
  const Assignment* const viscosity = find_assignment(users, "gas.viscosity");
  for (const auto& [key, value] :
       {std::pair<const char*, std::string>{"gas.eos", "materials"},
        {"gas.conduction", "0"},
        {"gas.courant", "0.3"},
        {"gas.viscosity", "1.5"},
        {"gas.viscosity_floor", viscosity != nullptr ? plain_value(*viscosity) : "1.5"},
        {"picture.opaque", "true"}})
    keys.push_back({key, value, "the defaults for materials"});
  return keys;
}

Assignments keys_for_stars(const std::vector<Component>& components) {
  const bool has_star = std::ranges::any_of(components, [](const Component& component) {
    return is_body(component) && !component.model->has_materials();
  });
  return has_star ? Assignments{{"gravity.adaptive", "true", "the defaults for stars"}} : Assignments{};
}

void take_materials_of(const std::vector<Component>& components, const Assignments& stored,
                       const Assignments& users, Scene& scene) {
  const std::vector<MaterialKeys> defined = read_material_keys(stored, users);
  std::set<std::uint64_t> needed;
  for (const Component& component : components) {
    if (!has_materials(component)) continue;
    if (scene.settings.gas.eos != EquationOfState::materials)
      throw std::runtime_error(component.label() + R"(: it has materials, which need gas.eos = "materials")");
    if (component.model == nullptr) {
      needed.insert(component.materials.begin(), component.materials.end());
    } else {
      const std::vector<std::uint64_t> layers = naming_file(component.label(), [&] {
        return materials_of_layers(component.config.request.body, {defined.begin(), defined.end()});
      });
      needed.insert(layers.begin(), layers.end());
    }
  }
  if (scene.settings.gas.eos == EquationOfState::materials) {
    take_materials(defined, needed, users, scene);
  } else if (!defined.empty()) {
    scene.notes.push_back(
        fmt::format("material.{} does nothing, since no particle has a material", defined.front().name));
  }
}

void drop_materials_if_lacking(Scene& scene) {
  Settings& settings = scene.settings;
  if (std::ranges::all_of(labels_in(scene.particles, "material"),
                          [&](std::uint64_t id) { return is_available(id, settings.materials); }))
    return;
  scene.particles.extra.erase("material");
  settings.gas.eos = EquationOfState::ideal;
  settings.gas.corrects_interfaces = false;
  scene.picture.quantity = GasQuantity::density;
}

double mass_of_gas_particle(const Particles& particles) {
  const auto [mass, count] = particles.ranks.in_turn(std::array{0.0, 0.0}, [&](std::array<double, 2>& sums) {
    for (std::size_t i = 0; i < particles.size(); ++i) {
      if (particles.type[i] == ParticleType::gas) sums = {sums[0] + particles.mass[i], sums[1] + 1};
    }
  });
  return count > 0 ? mass / count : 0;
}

void limit_smoothing_length(const std::vector<Component>& components, const Assignments& given,
                            Scene& scene) {
  GasSettings& gas = scene.settings.gas;
  if (gas.eos != EquationOfState::materials) return;
  double lightest = HUGE_VAL;
  double heaviest = 0;
  bool has_thin_matter = false;
  for (const Component& component : components) {
    const ModelRequest& request = component.config.request;
    const double mass = is_body(component) ? request.mass / static_cast<double>(request.count)
                                           : mass_of_gas_particle(component.content.particles);
    if (mass == 0) continue;
    lightest = std::min(lightest, mass);
    heaviest = std::max(heaviest, mass);
    has_thin_matter |= !has_materials(component);
  }
  if (heaviest > 2 * lightest) {
    scene.notes.push_back(
        fmt::format("one component's particles are {:.3g} times as heavy as another's, which spoils "
                    "densities where they mix; "
                    "give them counts in proportion to their masses",
                    heaviest / lightest));
  }
  if (find_assignment(given, "gas.max_smoothing_length") != nullptr || has_thin_matter) return;
  constexpr double in_rock = 6;
  gas.max_smoothing_length = in_rock * gas.spacings_in_reach() * spacing_in_rock(heaviest, scene.units);
}

void settle_bodies(std::vector<Component>& components, Scene& scene, const LoadOptions& options) {
  for (Component& component : components) {
    if (is_body(component)) settle_body(component, scene, options);
  }
}

}  // namespace starling::sim::detail
