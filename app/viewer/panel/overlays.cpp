#include "app/viewer/panel/overlays.hpp"

#include <fmt/format.h>

#include "app/viewer/panel/actions.hpp"
#include "app/viewer/panel/widgets.hpp"

namespace starling::app {
namespace {

/// Calls fill(row), where row(name, value) adds a line.
template <class Fill>
void float_over(const char* name, ImVec2 place, ImVec2 pivot, float names_width, const Fill& fill) {
  ImGui::SetNextWindowPos(place, ImGuiCond_Always, pivot);
  ImGui::SetNextWindowBgAlpha(0.85F);
  if (ImGui::Begin(name, nullptr,
                   ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoInputs |
                       ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoFocusOnAppearing)) {
    fill([&](const char* label, const std::string& value) {
      ImGui::TextDisabled("%s", label);
      ImGui::SameLine(names_width * ImGui::GetFontSize());
      ImGui::TextUnformatted(value.c_str());
    });
  }
  ImGui::End();
}

std::string in_brackets(const sim::Vector3d& vector) {
  return fmt::format("({:.4g}, {:.4g}, {:.4g})", vector.x, vector.y, vector.z);
}

}  // namespace

void show_help(float left) {
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  float_over("help", {(left + size.x) / 2, size.y / 2}, {0.5F, 0.5F}, 7, [](const auto& row) {
    row("drag", "Orbit");
    row("right drag", "Pan");
    row("wheel", "Zoom");
    row("click", "Inspect a particle");
    for (const ActionWords& words : actions) row(words.key, words.help);
    row("1 to 4", "Choose a tab of the panel");
  });
}

void show_inspector(const Viewport& viewport, float left) {
  const std::optional<render::ParticleFacts>& picked = viewport.picked();
  if (!picked) return;
  const render::ParticleFacts& particle = *picked;
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  const render::ScreenPoint point = viewport.camera().projection(
      {static_cast<int>(size.x - left), static_cast<int>(size.y)}, 1)(particle.position);
  const float line = ImGui::GetFontSize();
  if (point.magnification > 0) {
    ImGui::GetBackgroundDrawList()->AddCircle({left + point.x, point.y}, line / 2, IM_COL32_BLACK, 0,
                                              line / 4);
    ImGui::GetBackgroundDrawList()->AddCircle({left + point.x, point.y}, line / 2,
                                              IM_COL32(120, 255, 200, 255), 0, line / 8);
  }
  float_over("inspector", {size.x - line, line}, {1, 0}, 9, [&](const auto& row) {
    row("particle", fmt::format("{}, number {} of the input", sim::type_names[index_of(particle.type)],
                                particle.origin + 1));
    row("ID", fmt::format("{}", particle.id));
    row("mass", fmt::format("{:.4g}", particle.mass));
    row("position", in_brackets(particle.position));
    row("velocity", in_brackets(particle.velocity));
    row("step level", fmt::format("{}", particle.level));
    for (std::size_t k = 0; k < particle.gas.size(); ++k) {
      const sim::detail::Field* field = sim::detail::field_shown_by(static_cast<sim::GasQuantity>(k));
      if (field != nullptr && sim::detail::includes(field->carriers, particle.type))
        row(field->in_words().c_str(), fmt::format("{:.4g}", particle.gas[k]));
    }
  });
}

}  // namespace starling::app
