#include "app/viewer/controls.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <stdexcept>

#include "app/viewer/widgets.hpp"

namespace starling::app {
namespace {

/// "time.max_step" becomes "time max step".
std::string in_words(std::string_view key) {
  std::string words(key);
  std::ranges::replace_if(words, [](char letter) { return letter == '.' || letter == '_'; }, ' ');
  return words;
}

std::string explain(const sim::Parameter& parameter) {
  return fmt::format("{}\n\n{}: {}{}{}", parameter.help, parameter.key, parameter.allowed(),
                     parameter.unit.empty() ? "" : ", in units of ", parameter.unit);
}

/// ImGui's own logarithmic slider treats everything below its printed precision as zero.
void logarithmic_slider(double& value, const sim::Range& range, double typical) {
  constexpr double reach = 30;
  const double lowest = range.lowest > 0 ? range.lowest : typical / reach;
  const double highest = std::isfinite(range.highest) ? range.highest : typical * reach;
  if (!(lowest > 0 && lowest < highest)) return;
  auto place = static_cast<float>(std::log(std::max(value, lowest) / lowest) / std::log(highest / lowest));
  if (!ImGui::SliderFloat("##slider", &place, 0, 1, "",
                          ImGuiSliderFlags_NoInput | ImGuiSliderFlags_NoRoundToFormat))
    return;
  const std::string rounded = fmt::format("{:.3g}", lowest * std::pow(highest / lowest, place));
  value = std::clamp(std::strtod(rounded.c_str(), nullptr), range.lowest, range.highest);
}

void choice_list(double& value, const sim::Parameter& parameter) {
  ImGui::SetNextItemWidth(-1);
  if (!ImGui::BeginCombo("##choice", parameter.spell(value).c_str())) return;
  const auto last = static_cast<int>(parameter.range.highest);
  for (auto choice = static_cast<int>(parameter.range.lowest); choice <= last; ++choice) {
    if (ImGui::Selectable(parameter.spell(choice).c_str(), choice == value)) value = choice;
  }
  ImGui::EndCombo();
}

}  // namespace

double Controls::edit_number(Control& control, double current) {
  double value = current;
  ImGui::SetNextItemWidth(0.42F * ImGui::GetContentRegionAvail().x);
  // A half-typed number must not reach the simulation.
  ImGui::InputDouble("##field", &control.typed, 0, 0, "%.4g");
  if (ImGui::IsItemDeactivatedAfterEdit()) value = control.typed;
  if (!ImGui::IsItemActive()) control.typed = current;
  ImGui::SameLine();
  ImGui::SetNextItemWidth(-1);
  logarithmic_slider(value, control.parameter->range, control.typical);
  return control.parameter->holds<std::uint64_t>() ? std::round(value) : value;
}

Controls::Controls(const sim::Scene& scene) {
  const auto counts = sim::count_by_type(scene.particles);
  for (const sim::Parameter& parameter : sim::parameters()) {
    if (!parameter.live) continue;
    if (parameter.key.starts_with("gas.") && counts[index_of(sim::ParticleType::gas)] == 0) continue;
    if (parameter.read(scene.settings).size() == 1) {
      controls_.push_back({&parameter, 0, in_words(parameter.key)});
      continue;
    }
    const std::string name = in_words(parameter.key.substr(parameter.key.find('.') + 1));
    for (std::size_t type = 0; type < sim::particle_types; ++type) {
      if (counts[type] == 0) continue;
      controls_.push_back({&parameter, type, fmt::format("{} {}", sim::type_names[type], name)});
    }
  }
}

void Controls::show(Session& session) {
  if (const widgets::Rows rows("controls"); rows) {
    for (Control& control : controls_) {
      ImGui::PushID(control.label.c_str());
      show(control, session);
      ImGui::PopID();
    }
  }
  widgets::warning(refusal_);
}

void Controls::show(Control& control, Session& session) {
  const sim::Parameter& parameter = *control.parameter;
  sim::Settings settings = session.simulation().settings();
  const double current = parameter.read(settings)[control.index];
  if (control.typical == 0) {
    // A limit on the step is zero when there is none; the step itself then gives the scale.
    control.typical =
        current == 0 && parameter.unit == "time" ? session.simulation().report().time_step : current;
  }

  widgets::label(control.label, widgets::Beside::frame);
  double value = current;
  ImGui::BeginGroup();
  if (parameter.names.empty()) {
    value = edit_number(control, current);
  } else {
    choice_list(value, parameter);
  }
  ImGui::EndGroup();
  widgets::tooltip(explain(parameter));
  if (value == current) return;

  try {
    parameter.write(settings, control.index, value);
  } catch (const std::runtime_error& fault) {
    refusal_ = fault.what();
    return;
  }
  refusal_.clear();
  session.configure(settings);
}

}  // namespace starling::app
