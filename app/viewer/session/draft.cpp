#include "app/viewer/session/draft.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "sim/host/words.hpp"
#include "sim/scene/components/orbits.hpp"
#include "sim/scene/keys/field_keys.hpp"

namespace starling::app {

using sim::detail::Assignment;

Draft::Draft(const sim::Scene& scene)
    : keys_(scene.keys),
      settings_(scene.settings),
      is_galactic_(scene.units.is_galactic()),
      duration_(scene.end_time ? *scene.end_time - scene.particles.time : INFINITY) {
  sim::detail::convert_quantities(keys_, scene.units);
  // The viewer has its own picture settings, and these may name a component that goes.
  std::erase_if(keys_, [](const Assignment& key) {
    return sim::detail::parameter_of(key).is_for_the_eye() &&
           !sim::detail::parameter_of(key).key.starts_with("about.");
  });
}

std::vector<std::string> Draft::components() const { return sim::detail::component_names(keys_); }

sim::SceneConfig Draft::config_of(const std::string& component) const {
  std::vector<Assignment> own;
  std::ranges::copy_if(keys_, std::back_inserter(own), [&](const Assignment& key) {
    return sim::detail::component_name_in(key.key) == component;
  });
  sim::SceneConfig config;
  config.settings = settings_;
  sim::detail::assign(own, config);
  if (sim::Orbit& orbit = config.place.orbit; orbit.separation == 0 && orbit.eccentricity < 1)
    orbit.separation = orbit.apocentre();
  return config;
}

sim::SceneConfig Draft::config_of_field(const std::string& table) const {
  sim::SceneConfig config;
  for (const sim::ExternalField& field : settings_.external.fields) {
    if (table == "field." + field.name + ".") static_cast<sim::ExternalField&>(config.field) = field;
  }
  for (const Assignment& key : keys_) {
    if (sim::detail::field_table_in(key.key) == table) sim::detail::assign({key}, config);
  }
  return config;
}

std::vector<std::string> Draft::keys_of_field(const sim::ExternalField& field) const {
  const std::string table = "field." + field.name + ".";
  std::vector<std::string> keys;
  for (const auto& [key, numbers] : sim::detail::field_keys({field})) {
    if (key == table + "kind" || sim::detail::parameter_named(key).is_list()) continue;
    const bool is_virial = gives("", table + "m200");
    keys.push_back(is_virial && key == table + "mass"     ? table + "m200"
                   : is_virial && key == table + "radius" ? table + "concentration"
                                                          : key);
  }
  return keys;
}

bool Draft::gives(const std::string& component, std::string_view key) const {
  return sim::detail::find_assignment(keys_, sim::detail::key_in_component(key, component)) != nullptr;
}

const sim::Model* Draft::model_of(const std::string& component) const {
  const Assignment* name =
      sim::detail::find_assignment(keys_, sim::detail::key_in_component("generate.model", component));
  if (name == nullptr) return nullptr;
  const auto model = std::ranges::find(
      sim::models(), sim::detail::lower_case(std::get<std::string>(name->value)), &sim::Model::name);
  return model != sim::models().end() ? &*model : nullptr;
}

/// In the place of the last of its kind, since components keep the order of their first keys.
void Draft::put(const std::string& component, Assignment assignment) {
  ++edits_;
  assignment.key = sim::detail::key_in_component(assignment.key, component);
  const Assignment* earlier = sim::detail::find_assignment(keys_, assignment.key);
  (earlier != nullptr ? keys_[earlier - keys_.data()] : keys_.emplace_back()) = std::move(assignment);
}

template <class Condition>
void Draft::erase(const std::string& component, const Condition& is_unwanted) {
  ++edits_;
  const std::vector<std::string> order = components();
  const auto rank = [&](const Assignment& key) {
    const std::string name = sim::detail::component_name_in(key.key);
    return name.empty() ? -1 : std::ranges::find(order, name) - order.begin();
  };
  std::ranges::stable_sort(keys_, {}, rank);
  std::erase_if(keys_, [&](const Assignment& key) {
    const sim::Parameter& parameter = sim::detail::parameter_of(key);
    return parameter.is_of_component() && sim::detail::component_name_in(key.key) == component &&
           is_unwanted(parameter.key);
  });
}

void Draft::set(const std::string& component, std::string_view key, const std::vector<double>& numbers) {
  put(component, sim::detail::stored_assignment(std::string(key), numbers, "the viewer"));
  if (key.starts_with("place.orbit.")) mend_orbit(component);
  if (key.starts_with("external.") && key.ends_with(".mass") && numbers.front() > 0)
    give_field_a_size(key.substr(0, key.rfind('.') + 1));
  if (key == "generate.gas" && numbers.front() > 0 && is_galactic_ && !gives("", "gas.eos")) {
    // With nothing to cool it, a galaxy's gas would boil off. This is the gas of gas-galaxy-collision.
    for (const char* setting :
         {"gas.eos=isothermal", "gas.sound_speed=10", "gravity.adaptive=true", "time.levels=auto"})
      put("", sim::detail::parse_override(setting));
  }
  if (key == "generate.count")
    erase(component, [](std::string_view other) { return other == "generate.across"; });
}

void Draft::mend_orbit(const std::string& component) {
  const sim::Orbit orbit = config_of(component).place.orbit;
  if (!gives(component, "place.orbit.separation") && orbit.eccentricity < 1) return;
  const double wanted = orbit.separation > 0 ? orbit.separation : 4 * orbit.pericentre;
  put(component,
      {"place.orbit.separation",
       std::vector{std::clamp(wanted, orbit.pericentre, std::max(orbit.pericentre, orbit.apocentre()))},
       "the viewer"});
}

void Draft::give_field_a_size(std::string_view table) {
  sim::SceneConfig config = config_of("");
  for (const sim::Parameter& parameter : sim::parameters()) {
    if (parameter.key.starts_with(table) && parameter.unit == "length" &&
        parameter.numbers(config).front() == 0 && !gives("", parameter.key))
      set("", parameter.key, {parameter.key.ends_with("height") ? length / 10 : length});
  }
}

void Draft::set_model(const std::string& component, const sim::Model& model) {
  put(component, {"generate.model", std::string(model.name), "the viewer"});
  erase(component, [&](std::string_view key) { return key.starts_with("generate.") && !model.heeds(key); });
  if (component.empty())
    std::erase_if(
        keys_, [](const Assignment& key) { return sim::detail::lower_case(key.key).starts_with("about."); });
}

void Draft::set_orbiting(const std::string& component, bool orbits) {
  erase(component, [](std::string_view key) {
    return key.starts_with("place.orbit.") || key == "place.position" || key == "place.velocity";
  });
  if (!orbits) return;
  set(component, "place.orbit.pericentre", {2 * length});
  set(component, "place.orbit.eccentricity", {0.4});
}

void Draft::add_component(double mass, std::uint64_t count) {
  std::string name = "satellite";
  for (int number = 2; std::ranges::count(components(), name) > 0; ++number)
    name = fmt::format("satellite{}", number);
  // A scene's G would change if its first galaxy or file came or went.
  if (!gives("", "units.G")) set("", "units.G", {settings_.gravity.constant});
  put(name, {"generate.model", "plummer", "the viewer"});
  set(name, "generate.count", {static_cast<double>(count)});
  set(name, "generate.mass", {mass});
  set(name, "generate.radius", {length / 4});
  set(name, "generate.type", {static_cast<double>(sim::ParticleType::star)});
  if (!gives("", "time.levels"))
    set("", "time.levels", {sim::automatic_levels});  // it may be far denser than the rest
  set_orbiting(name, settings_.gravity.constant > 0);
}

void Draft::remove_component(const std::string& component) {
  if (!gives("", "units.G")) set("", "units.G", {settings_.gravity.constant});
  erase(component, [](std::string_view) { return true; });
  if (const std::string first = components().front();
      gives(first, "place.orbit.pericentre") && config_of("").settings.external.mass() == 0)
    set_orbiting(first, false);
}

std::vector<std::vector<sim::Vector3d>> Draft::orbits(std::span<const sim::Body> first_bodies) const {
  try {
    return sim::detail::sketch_orbits(sim::detail::find_components(keys_, ""), config_of("").settings,
                                      first_bodies, duration_);
  } catch (const std::runtime_error&) {
    return {};
  }
}

}  // namespace starling::app
