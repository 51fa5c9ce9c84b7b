#include "sim/scene/components/component.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "sim/host/words.hpp"
#include "sim/scene/components/model_scene.hpp"
#include "sim/scene/keys/parameters.hpp"

namespace starling::sim::detail {
namespace {

std::vector<Component> group_by_component(const std::vector<Assignment>& users) {
  std::vector<Component> components(1);
  for (const Assignment& assignment : users) {
    const std::string name = component_name_in(assignment.key);
    auto found = std::ranges::find(components, name, &Component::name);
    if (found == components.end()) {
      found = components.emplace(found);
      found->name = name;
    }
    found->assignments.push_back(assignment);
  }
  for (Component& component : components) {
    assign(component.assignments, component.config);
  }
  return components;
}

/// Refuses every key of a table but those listed in `spared`.
void refuse_table(const Component& component, std::string_view table, std::string_view spared,
                  const std::string& cause) {
  for (const Parameter& parameter : parameters()) {
    if (parameter.key.starts_with(table) && !is_listed(parameter.key, spared) &&
        component.gives(parameter.key)) {
      component.refuse(parameter.key, cause);
    }
  }
}

bool has_source(const Component& component) {
  return component.gives("input.file") || component.gives("generate.model");
}

}  // namespace

TypeSet Component::types() const {
  if (parts.empty()) return types_in(content.particles);
  TypeSet present;
  for (const Part& part : parts) {
    if (part.count > part.gas_count) present.set(index_of(part.type));
    if (part.gas_count > 0) present.set(index_of(ParticleType::gas));
  }
  return present;
}

bool Component::gives(std::string_view key) const {
  return find_assignment(assignments, key_in_component(key, name)) != nullptr;
}

std::string Component::label() const {
  if (!name.empty()) {
    return name;
  }
  return model != nullptr ? std::string(model->name) : config.input_file;
}

std::string Component::note(const std::string& text) const {
  return name.empty() ? text : fmt::format("{}: {}", name, text);
}

void Component::refuse(std::string_view key, const std::string& cause) const {
  const std::string written = key_in_component(key, name);
  const Assignment* given = find_assignment(assignments, written);
  throw std::runtime_error(
      fmt::format("{}: {} {}", (given != nullptr ? *given : assignments.front()).origin, written, cause));
}

std::vector<Component> find_components(const std::vector<Assignment>& users, const std::string& input) {
  std::vector<Component> components = group_by_component(users);
  const bool has_named = components.size() > 1;
  std::uint64_t seed = components.front().config.request.seed;
  const Equilibrium equilibrium = components.front().config.equilibrium;
  std::optional<Assignment> total;
  if (!has_source(components.front())) {
    if (!has_named) {
      throw std::runtime_error(input +
                               ": a scene needs either input.file or generate.model, or a [component.NAME]");
    }
    for (const char* table : {"generate.", "place."}) {
      refuse_table(
          components.front(), table, " generate.seed generate.count generate.equilibrium ",
          "belongs to no component: put it under one, as in component." + components[1].name + ".KEY");
    }
    if (const Assignment* count = find_assignment(components.front().assignments, "generate.count"))
      total = *count;
    components.erase(components.begin());
  }

  for (Component& component : components) {
    const std::string_view shared =
        has_named && component.name.empty() ? " generate.seed generate.equilibrium " : "";
    if (!has_source(component)) {
      component.refuse("generate.model", "or .file is needed, to give that component its particles");
    }
    if (component.gives("input.file")) {
      refuse_table(component, "generate.", shared,
                   "cannot be used, as the particles come from the file " + component.config.input_file);
    } else {
      refuse_table(component, "input.", "", "cannot be used, as the particles come from a model");
      choose_model(component, shared);
    }
    // Two like components should not be the same sample.
    if (!component.gives("generate.seed")) {
      component.config.request.seed = seed;
    }
    ++seed;
    if (!component.gives("generate.equilibrium")) component.config.equilibrium = equilibrium;
  }
  if (total) share_count(*total, components);
  return components;
}

std::vector<std::string> component_names(const std::vector<Assignment>& users) {
  std::vector<std::string> names;
  if (find_assignment(users, "input.file") != nullptr || find_assignment(users, "generate.model") != nullptr)
    names.emplace_back();
  for (const Assignment& assignment : users) {
    const std::string name = component_name_in(assignment.key);
    if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

std::vector<std::string> component_names(const std::vector<Component>& components) {
  if (const std::string& text = components.front().content.scene_text;
      components.size() == 1 && !text.empty()) {
    try {
      return component_names(parse_toml_scene(text, components.front().label()));
    } catch (const std::runtime_error&) {
      return {};  // The text is there for people, and the particles are whole without it.
    }
  }
  std::vector<std::string> names;
  std::ranges::transform(components, std::back_inserter(names), &Component::name);
  return names;
}

}  // namespace starling::sim::detail
