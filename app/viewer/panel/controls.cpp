#include "app/viewer/panel/controls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <stdexcept>

#include "app/viewer/panel/widgets.hpp"
#include "sim/host/words.hpp"
#include "sim/units/quantity.hpp"
#include "sim/units/unit_names.hpp"

namespace starling::app {
namespace {

std::string explain(const sim::Parameter& parameter) {
  const std::string values =
      parameter.key.empty() ? "" : fmt::format("\n\n{}: {}", parameter.key, parameter.allowed());
  return fmt::format("{}{}{}{}", parameter.help, values,
                     parameter.unit.empty() || values.empty() ? "" : ", in units of ",
                     values.empty() ? "" : parameter.unit);
}

sim::detail::FamiliarUnit unit_of(const sim::Parameter& parameter, double scale, const sim::Units& units) {
  if (parameter.key == "units.G")
    return sim::detail::familiar_unit({.length = 1, .mass = -1, .velocity = 2}, scale, units);
  const std::optional<sim::Measure> measure = parameter.measure();
  if (measure && !measure->is_cgs) return sim::detail::familiar_unit(measure->dimension, scale, units);
  return {std::string(parameter.unit == "degrees"       ? "°"
                      : parameter.unit == "scale radii" ? "radii"
                                                        : parameter.unit)};
}

bool slide(float& place) {
  return ImGui::SliderFloat("##slider", &place, 0, 1, "",
                            ImGuiSliderFlags_NoInput | ImGuiSliderFlags_NoRoundToFormat);
}

/// A narrow range is spanned whole, and any other as far as some way around `scale`. ImGui's own logarithmic
/// slider treats everything below its printed precision as zero.
void slider(double& value, const sim::Parameter& parameter, double scale, double factor) {
  constexpr double reach = 30;
  sim::ValueRange range = parameter.range;
  if (parameter.unit == "degrees" && !std::isfinite(range.lowest)) range = {-180, 180};
  if (range.lowest < 0 && !std::isfinite(range.lowest)) range = {-3 * scale, 3 * scale};
  if (range.lowest <= 0 && range.highest - range.lowest < (range.lowest < 0 ? INFINITY : 1e3)) {
    const double span = range.highest - range.lowest;
    const double notch = std::pow(10, std::floor(std::log10(span * factor / 100))) / factor;
    if (auto place = static_cast<float>((value - range.lowest) / span); slide(place))
      value = std::clamp(std::round((range.lowest + (place * span)) / notch) * notch, range.lowest,
                         range.highest);
    return;
  }
  const bool is_narrow = range.highest <= 1e6 * range.lowest;
  const double lowest = is_narrow ? range.lowest : std::max(range.lowest, scale / reach);
  const double highest = is_narrow ? range.highest : std::min(range.highest, scale * reach);
  if (!(lowest > 0 && lowest < highest)) return;
  auto place = static_cast<float>(std::log(std::max(value, lowest) / lowest) / std::log(highest / lowest));
  if (!slide(place)) return;
  const std::string rounded = fmt::format("{:.3g}", factor * lowest * std::pow(highest / lowest, place));
  value = place == 0 && range.lowest == 0
              ? 0
              : std::clamp(std::strtod(rounded.c_str(), nullptr) / factor, range.lowest, range.highest);
}

void choice_list(double& value, const sim::Parameter& parameter, const decltype(Controls::offers)& offers) {
  ImGui::SetNextItemWidth(-1);
  if (!ImGui::BeginCombo("##choice", parameter.spell(value).c_str(), ImGuiComboFlags_HeightLarge)) return;
  const auto last = static_cast<int>(parameter.range.highest);
  for (auto choice = static_cast<int>(parameter.range.lowest); choice <= last; ++choice) {
    if (offers(parameter, choice) && ImGui::Selectable(parameter.spell(choice).c_str(), choice == value))
      value = choice;
  }
  ImGui::EndCombo();
}

/// A bare number is in the unit that was shown.
std::optional<double> read_typed(std::string_view text, const sim::Parameter& parameter,
                                 const sim::detail::FamiliarUnit& shown, const sim::Units& units) {
  text = sim::detail::trim(text);
  if (text.ends_with(shown.name)) text.remove_suffix(shown.name.size());
  const std::optional<sim::Quantity> quantity = sim::parse_quantity(sim::detail::trim(text));
  if (!quantity) return std::nullopt;
  if (!quantity->unit) return quantity->number / shown.factor;
  const std::optional<sim::Measure> measure = parameter.measure();
  if (!measure || !quantity->can_be(measure->dimension) || units.is_made_up()) return std::nullopt;
  return measure->of(*quantity, units);
}

}  // namespace

std::string in_words(std::string_view key) {
  std::string words(key);
  std::ranges::replace_if(words, [](char letter) { return letter == '.' || letter == '_'; }, ' ');
  return words;
}

double Controls::edit_number(const sim::Parameter& parameter, Memory& memory, double current) {
  const bool is_whole = parameter.holds<std::uint64_t>();
  const sim::detail::FamiliarUnit unit = unit_of(parameter, memory.scale, units);
  double value = current;
  ImGui::SetNextItemWidth((unit.name.size() > 9 ? 0.72F : 0.56F) * ImGui::GetContentRegionAvail().x);
  // A half-typed number must not reach the simulation.
  ImGui::InputText("##field", memory.typed.data(), memory.typed.size(), ImGuiInputTextFlags_AutoSelectAll);
  if (ImGui::IsItemDeactivatedAfterEdit()) {
    const std::optional<double> typed = read_typed(memory.typed.data(), parameter, unit, units);
    refusal_ = typed ? ""
                     : fmt::format("\"{}\" is no number{}{}", memory.typed.data(),
                                   unit.name.empty() ? "" : " in ", unit.name);
    value = typed.value_or(current);
  }
  if (!ImGui::IsItemActive()) {
    *fmt::format_to_n(memory.typed.data(), memory.typed.size() - 1, "{:.{}g}{}{}", current * unit.factor,
                      is_whole ? 16 : 4, unit.name == "°" || unit.name.empty() ? "" : " ", unit.name)
         .out = 0;
  }
  ImGui::SameLine();
  ImGui::SetNextItemWidth(-1);
  slider(value, parameter, memory.scale, unit.factor);
  return is_whole ? std::round(value) : value;
}

bool Controls::show(const sim::Parameter& parameter, std::size_t index, const std::string& label,
                    sim::SceneConfig& config, double typical) {
  const double current = parameter.numbers(config)[index];
  const double scale = parameter.range.lowest < 0 ? std::max(std::abs(current), typical)
                       : current > 0              ? current
                                                  : typical;
  double value = current;
  ImGui::PushID(fmt::format("{} {} {}", parameter.key, index, label).c_str());
  Memory& memory = memories_.try_emplace(ImGui::GetID(""), Memory{scale}).first->second;
  widgets::label(label, widgets::Beside::frame);
  ImGui::BeginGroup();
  if (parameter.holds<bool>() || parameter.holds<std::array<bool, 3>>()) {
    if (bool is_set = current != 0; ImGui::Checkbox("##tick", &is_set)) value = is_set ? 1 : 0;
  } else if (parameter.names.empty() && parameter.word_for_zero.empty()) {
    value = edit_number(parameter, memory, current);
  } else {
    choice_list(value, parameter, offers);
  }
  ImGui::EndGroup();
  // The slider stays where it is while it is held, and comes back to the middle afterwards.
  if (!ImGui::IsItemActive()) memory.scale = scale;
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

bool Controls::show_all(const sim::Parameter& parameter, const std::string& label, sim::SceneConfig& config,
                        double typical) {
  const std::size_t count = parameter.numbers(config).size();
  bool is_changed = false;
  for (std::size_t i = 0; i < count; ++i)
    is_changed |=
        show(parameter, i, count == 3 ? fmt::format("{} {}", label, "xyz"[i]) : label, config, typical);
  return is_changed;
}

}  // namespace starling::app
