#include "app/viewer/panel/controls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <stdexcept>

#include "app/viewer/panel/widgets.hpp"

namespace starling::app {
namespace {

std::string explain(const sim::Parameter& parameter) {
  return fmt::format("{}\n\n{}: {}{}{}", parameter.help, parameter.key, parameter.allowed(),
                     parameter.unit.empty() ? "" : ", in units of ", parameter.unit);
}

/// ImGui's own logarithmic slider treats everything below its printed precision as zero.
void logarithmic_slider(double& value, const sim::ValueRange& range, double typical) {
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

std::string in_words(std::string_view key) {
  std::string words(key);
  std::ranges::replace_if(words, [](char letter) { return letter == '.' || letter == '_'; }, ' ');
  return words;
}

double Controls::edit_number(const sim::Parameter& parameter, Memory& memory, double current) {
  double value = current;
  ImGui::SetNextItemWidth(0.42F * ImGui::GetContentRegionAvail().x);
  // A half-typed number must not reach the simulation.
  ImGui::InputDouble("##field", &memory.typed, 0, 0, "%.4g");
  if (ImGui::IsItemDeactivatedAfterEdit()) value = memory.typed;
  if (!ImGui::IsItemActive()) memory.typed = current;
  ImGui::SameLine();
  ImGui::SetNextItemWidth(-1);
  if (const sim::ValueRange& range = parameter.range; range.lowest > 0 || !std::isfinite(range.highest)) {
    logarithmic_slider(value, range, memory.typical);
  } else if (auto place = static_cast<float>(value); ImGui::SliderFloat(
                 "##slider", &place, static_cast<float>(range.lowest), static_cast<float>(range.highest), "",
                 ImGuiSliderFlags_NoInput | ImGuiSliderFlags_NoRoundToFormat)) {
    value = std::round(20.0 * place) / 20;
  }
  return parameter.holds<std::uint64_t>() ? std::round(value) : value;
}

bool Controls::show(const sim::Parameter& parameter, std::size_t index, const std::string& label,
                    sim::SceneConfig& config, double typical) {
  const double current = parameter.numbers(config)[index];
  Memory& memory = memories_[label];
  double value = current;
  ImGui::PushID(label.c_str());
  widgets::label(label, widgets::Beside::frame);
  ImGui::BeginGroup();
  if (parameter.holds<bool>()) {
    if (bool is_set = current != 0; ImGui::Checkbox("##tick", &is_set)) value = is_set ? 1 : 0;
  } else if (parameter.names.empty() && parameter.word_for_zero.empty()) {
    value = edit_number(parameter, memory, current);
  } else {
    choice_list(value, parameter);
  }
  ImGui::EndGroup();
  // The slider stays where it is while it is held, and comes back to the middle afterwards.
  if (!ImGui::IsItemActive()) memory.typical = current > 0 ? current : typical;
  widgets::tooltip(explain(parameter));
  ImGui::PopID();
  if (value == current) return false;

  try {
    parameter.set(config, index, value);
    refusal_.clear();
  } catch (const std::runtime_error& fault) {
    refusal_ = fault.what();
  }
  return refusal_.empty();
}

}  // namespace starling::app
