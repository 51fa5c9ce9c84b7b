#include "app/viewer/panel/physics_tab.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "app/viewer/panel/widgets.hpp"
#include "sim/host/words.hpp"

namespace starling::app {
namespace {

std::string_view table_of(std::string_view key) { return key.substr(0, key.find('.')); }
std::string label_within_table(std::string_view key) { return in_words(key.substr(key.find('.') + 1)); }

/// Live keys are about accuracy, unless they are listed here.
bool is_tolerance(const sim::Parameter& parameter) {
  return parameter.live && table_of(parameter.key) != "stars" &&
         !sim::detail::is_listed(parameter.key, " gas.gamma gas.temperature_floor gas.pressure_floor ");
}

/// Those that say what to write, when to stop, or what the numbers mean change nothing that is seen.
bool is_physics(const sim::Parameter& parameter) {
  return !parameter.is_of_component() && !parameter.is_for_the_eye() && !is_tolerance(parameter) &&
         (parameter.key == "units.G" ||
          !sim::detail::is_listed(table_of(parameter.key), " units time output checkpoint field material "));
}

std::string_view section_of(const sim::Parameter& parameter) {
  return parameter.key == "units.G" ? "gravity" : table_of(parameter.key);
}

}  // namespace

void PhysicsTab::show(Runner& runner, const Viewport& viewport) {
  runner_ = &runner;
  const SessionStatus& status = runner.status();
  scales_ = SceneScales::of(status, viewport);
  controls_.units = status.scene->units;
  if (std::exchange(scenes_, status.scenes) != status.scenes) draft_.reset();
  const bool is_refused = was_asked_ && status.editions == edition_ && !runner.is_behind();
  if ((status.editions != edition_ && !is_edited_ && !runner.is_behind()) || !draft_ ||
      (is_refused && ImGui::Button("Undo the edits that were refused"))) {
    draft_.emplace(*status.scene);
    edition_ = status.editions;
    is_edited_ = was_asked_ = false;
    orbits_ = draft_->orbits(status.first_bodies);
  }
  draft_->length = scales_.length;
  const std::uint64_t edits = draft_->edits();

  const sim::About about = draft_->config_of("").about;
  if (!about.shows.empty()) ImGui::TextWrapped("%s", about.shows.c_str());
  widgets::hint(about.to_try);
  show_knobs(about);
  widgets::warning(controls_.refusal());

  ImGui::Spacing();
  const std::vector<std::string> components = draft_->components();
  for (const std::string& name : components) show_component(name, name == components.front());
  if (!status.settings.cosmology.expands()) {
    if (ImGui::Button("Add a satellite"))
      draft_->add_component(scales_.mass / 20, std::max<std::uint64_t>(status.census.size() / 10, 100));
    widgets::tooltip("Adds a component on an orbit about the others, and starts again.");
  }
  std::vector<std::string_view> tables;
  for (const sim::Parameter& parameter : sim::parameters()) {
    if (is_physics(parameter) && matters(parameter) && std::ranges::count(tables, section_of(parameter)) == 0)
      tables.push_back(section_of(parameter));
  }
  for (const std::string_view table : tables) show_table(table);
  for (const sim::ExternalField& field : status.scene->settings.external.fields) show_field(field);
  show_tolerances();

  if (draft_->edits() != edits) {
    is_edited_ = true;
    orbits_ = draft_->orbits(status.first_bodies);
  }
  if (is_edited_) edited_at_ = Clock::now();
  if (is_edited_ && !ImGui::IsAnyItemActive()) {
    runner.ask([keys = draft_->keys()](Session& session) { session.edit(keys); });
    is_edited_ = false;
    was_asked_ = true;
  }
}

std::vector<std::vector<sim::Vector3d>> PhysicsTab::orbits(const SessionStatus& status) const {
  constexpr double lingering_seconds = 2;
  const bool is_at_start = status.report.step == 0 && status.editions == edition_ && !status.is_finished_run;
  if (is_at_start || seconds_since(edited_at_) < lingering_seconds) return orbits_;
  return {};
}

bool PhysicsTab::matters(const sim::Parameter& parameter) const {
  const std::string_view table = table_of(parameter.key);
  const bool expands = runner_->status().settings.cosmology.expands();
  if (parameter.key == "cosmology.sigma8" || parameter.key == "cosmology.n_s")
    return expands && draft_->model_of("") != nullptr;
  if (table == "cosmology" || parameter.key == "gravity.physical_softening")
    return expands && parameter.key != "cosmology.comoving";
  if (expands && (table == "external" || table == "sinks" || parameter.key == "units.G")) return false;
  if (sim::detail::is_listed(parameter.key,
                             " gas.redshift gas.metallicity gas.temperature_floor gas.pressure_floor "))
    return runner_->status().settings.cooling.is_on();
  const bool has_materials = runner_->status().settings.gas.eos == sim::EquationOfState::materials;
  if (parameter.key == "gas.correct_interfaces") return has_materials;
  if (table == "stars" || parameter.key == "gas.cooling")
    return !has_materials && runner_->status().census.has_gas() && runner_->status().scene->has_units;
  if (table == "gas" || table == "sinks" || parameter.key == "gravity.adaptive")
    return runner_->status().census.has_gas();
  return table != "gravity" || parameter.key == "gravity.method" ||
         runner_->status().settings.gravity.is_mutual();
}

void PhysicsTab::show_knobs(const sim::About& about) {
  const widgets::Rows rows("knobs");
  for (const std::string& key :
       rows ? sim::detail::split_at_commas(about.knobs) : std::vector<std::string>{}) {
    if (!sim::detail::field_table_in(key).empty()) {
      show_field_key(key, label_within_table(key));
      continue;
    }
    const sim::Parameter& parameter = sim::detail::parameter_named(key);
    const std::string component = sim::detail::component_name_in(key);
    const sim::Model* model = draft_->model_of(component);
    const bool applies =
        parameter.key.starts_with("generate.") ? model != nullptr && model->heeds(parameter.key)
        : parameter.is_of_component()          ? std::ranges::count(draft_->components(), component) > 0
                                               : !parameter.is_for_the_eye();
    const std::string last_word = in_words(parameter.key.substr(parameter.key.rfind('.') + 1));
    const std::string label = sim::detail::is_listed(last_word, " mass radius height taper ")
                                  ? label_within_table(parameter.key)
                                  : last_word;
    if (applies)
      show_key(component, parameter, component.empty() ? label : fmt::format("{} {}", component, label));
  }
}

void PhysicsTab::show_component(const std::string& name, bool is_first) {
  const sim::Model* model = draft_->model_of(name);
  const std::string title = !name.empty() ? name : model != nullptr ? std::string(model->name) : "the file";
  const widgets::Scope scope(name);
  if (!widgets::section(title + "###component", !is_first)) return;
  if (const widgets::Rows rows("keys"); rows) {
    if (model != nullptr) show_model(name, *model);
    if (model == nullptr) widgets::fact("file", draft_->config_of(name).input_file);
    bool orbits = draft_->gives(name, "place.orbit.pericentre");
    const bool strikes = std::ranges::any_of(sim::parameters(), [&](const sim::Parameter& parameter) {
      return parameter.key.starts_with("place.impact.") && draft_->gives(name, parameter.key);
    });
    if (!strikes && (orbits || !is_first || draft_->config_of("").settings.external.mass() > 0)) {
      widgets::label("on an orbit", widgets::Beside::frame);
      if (ImGui::Checkbox("##orbits", &orbits)) draft_->set_orbiting(name, orbits);
    }
    for (const sim::Parameter& parameter : sim::parameters()) {
      const bool is_of_orbit = parameter.key.starts_with("place.orbit.");
      const bool is_of_impact = parameter.key.starts_with("place.impact.");
      const bool applies =
          sim::detail::is_listed(parameter.key, " place.sink_radius place.impact.time ")
              ? draft_->gives(name, parameter.key)
              : parameter.key == "place.rotation" || (is_of_impact == strikes && is_of_orbit == orbits);
      if (table_of(parameter.key) == "place" && applies)
        show_key(name, parameter, label_within_table(parameter.key.substr(is_of_orbit ? 6 : 0)));
    }
  }
  if (draft_->components().size() > 1 && ImGui::Button("Remove it")) draft_->remove_component(name);
}

void PhysicsTab::show_model(const std::string& name, const sim::Model& model) {
  widgets::label("model", widgets::Beside::frame);
  ImGui::SetNextItemWidth(-1);
  if (ImGui::BeginCombo("##model", std::string(model.name).c_str(), ImGuiComboFlags_HeightLarge)) {
    for (const sim::Model& other : sim::models()) {
      if (other.is_cosmic != model.is_cosmic || other.heeds("generate.profile"))
        continue;  // That needs a file.
      if (ImGui::Selectable(std::string(other.name).c_str(), &other == &model))
        draft_->set_model(name, other);
    }
    ImGui::EndCombo();
  }
  for (const sim::Parameter& parameter : sim::parameters()) {
    if (table_of(parameter.key) == "generate" && model.heeds(parameter.key) &&
        parameter.key != "generate.spectrum")
      show_key(name, parameter, label_within_table(parameter.key));
  }
}

void PhysicsTab::show_table(std::string_view table) {
  const widgets::Scope scope(table);
  if (!widgets::section(table == "external" ? "external fields" : std::string(table), false)) return;
  const widgets::Rows rows("keys");
  for (const sim::Parameter& parameter : sim::parameters()) {
    if (rows && is_physics(parameter) && matters(parameter) && section_of(parameter) == table)
      show_key("", parameter, label_within_table(parameter.key));
  }
}

void PhysicsTab::show_field(const sim::ExternalField& field) {
  const widgets::Scope scope("field." + field.name);
  if (!widgets::section("field " + field.name, false)) return;
  const widgets::Rows rows("keys");
  for (const std::string& key : rows ? draft_->keys_of_field(field) : std::vector<std::string>{})
    show_field_key(key, in_words(key.substr(key.rfind('.') + 1)));
}

void PhysicsTab::show_field_key(const std::string& key, const std::string& label) {
  const sim::Parameter& parameter = sim::detail::parameter_named(key);
  sim::SceneConfig config = draft_->config_of_field(sim::detail::field_table_in(key));
  const widgets::Scope scope(key);
  if (config.field.kind != sim::FieldKind::none &&
      controls_.show_all(parameter, label, config, scales_.of(parameter)))
    draft_->set("", key, parameter.numbers(config));
}

void PhysicsTab::show_tolerances() {
  if (!widgets::section("tolerances", false)) return;
  const widgets::Rows rows("tolerances");
  for (const sim::Parameter& parameter : sim::parameters()) {
    if (rows && is_tolerance(parameter) && matters(parameter))
      show_live_key(parameter, in_words(parameter.key));
  }
}

void PhysicsTab::show_key(const std::string& component, const sim::Parameter& parameter,
                          const std::string& label) {
  if (parameter.live) {
    show_live_key(parameter, label);
    return;
  }
  sim::SceneConfig config = draft_->config_of(component);
  if (controls_.show_all(parameter, label, config, scales_.of(parameter)))
    draft_->set(component, parameter.key, parameter.numbers(config));
}

void PhysicsTab::show_live_key(const sim::Parameter& parameter, const std::string& label) {
  sim::SceneConfig config;
  config.settings = runner_->settings();
  const bool is_by_type = parameter.holds<sim::PerType<double>>();
  bool is_changed = !is_by_type && controls_.show_all(parameter, label, config, scales_.of(parameter));
  for (std::size_t type = 0; is_by_type && type < sim::particle_types; ++type) {
    if (runner_->status().census.counts[type] == 0) continue;
    is_changed |= controls_.show(
        parameter, type, fmt::format("{} {}", sim::type_names[type], label_within_table(parameter.key)),
        config, scales_.of(parameter));
  }
  if (is_changed) runner_->configure(config.settings);
}

}  // namespace starling::app
