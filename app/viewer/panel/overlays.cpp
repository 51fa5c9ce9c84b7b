#include "app/viewer/panel/overlays.hpp"

#include <fmt/format.h>

#include "app/viewer/panel/actions.hpp"
#include "app/viewer/panel/widgets.hpp"
#include "sim/units/unit_names.hpp"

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

std::string in_brackets(const sim::Vector3d& vector, const sim::Dimension& powers, const sim::Units& units) {
  const auto [name, factor] = sim::detail::familiar_unit(powers, length(vector), units);
  return fmt::format("({:.4g}, {:.4g}, {:.4g}) {}", factor * vector.x, factor * vector.y, factor * vector.z,
                     name);
}

constexpr std::array trail_colours{IM_COL32(120, 255, 200, 255), IM_COL32(255, 140, 200, 255),
                                   IM_COL32(255, 230, 110, 255), IM_COL32(160, 200, 255, 255)};

}  // namespace

struct Overlays::Spot {
  ImVec2 place;
  float pixels_per_length;  ///< Zero if it is behind the camera, or far outside the picture.
};

Overlays::Overlays(const Viewport& viewport, const sim::Units& units, float left)
    : viewport_(viewport),
      units_(units),
      left_(left),
      projection_(viewport.projection({static_cast<int>(ImGui::GetIO().DisplaySize.x - left),
                                       static_cast<int>(ImGui::GetIO().DisplaySize.y)})) {
  // What is drawn in the background would show through the panel.
  ImGui::GetBackgroundDrawList()->PushClipRect({left, 0}, ImGui::GetIO().DisplaySize);
}

Overlays::~Overlays() { ImGui::GetBackgroundDrawList()->PopClipRect(); }

Overlays::Spot Overlays::spot_of(const sim::Vector3d& position) const {
  constexpr float farthest = 3e4F;
  const render::ScreenPoint point = projection_(position);
  return {{left_ + point.x, point.y}, std::hypot(point.x, point.y) < farthest ? point.magnification : 0};
}

void Overlays::draw_path(std::span<const sim::Vector3d> path, unsigned colour, bool fades_in) const {
  for (std::size_t i = 1; i < path.size(); ++i) {
    const Spot from = spot_of(path[i - 1]);
    const Spot to = spot_of(path[i]);
    const sim::Vector3d way = projection_.image_of(path[i]) - projection_.image_of(path[i - 1]);
    if (from.pixels_per_length == 0 || to.pixels_per_length == 0 || viewport_.box().nearest(way) != way)
      continue;
    const auto opacity =
        static_cast<unsigned>(fades_in ? 70 + (185 * i / path.size()) : 255 - (170 * i / path.size()));
    ImGui::GetBackgroundDrawList()->AddLine(from.place, to.place, colour & IM_COL32(255, 255, 255, opacity),
                                            ImGui::GetFontSize() / 9);
  }
}

void Overlays::show_help() const {
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  float_over("help", {(left_ + size.x) / 2, size.y / 2}, {0.5F, 0.5F}, 7, [](const auto& row) {
    row("drag", "Orbit");
    row("right drag", "Pan");
    row("wheel", "Zoom");
    row("click", "Inspect a particle, and draw its trail");
    for (const ActionWords& words : actions) row(words.key, words.help);
    row("1 to 6", "Choose a tab of the panel");
  });
}

void Overlays::show_picked() const {
  const float line = ImGui::GetFontSize();
  for (std::size_t number = 0; const Trail& trail : viewport_.trails().all()) {
    const ImU32 colour = trail_colours[number++ % trail_colours.size()];
    std::vector<sim::Vector3d> path;
    std::ranges::transform(trail.places, std::back_inserter(path), &Trail::Place::position);
    draw_path(path, colour, true);
    const Spot spot = trail.particle ? spot_of(trail.particle->position) : Spot{};
    if (spot.pixels_per_length == 0) continue;
    ImGui::GetBackgroundDrawList()->AddCircle(spot.place, line / 2, IM_COL32_BLACK, 0, line / 4);
    ImGui::GetBackgroundDrawList()->AddCircle(spot.place, line / 2, colour, 0, line / 8);
  }
  const std::optional<render::ParticleFacts> picked = viewport_.trails().latest();
  if (!picked) return;
  const render::ParticleFacts& particle = *picked;
  float_over("inspector", {ImGui::GetIO().DisplaySize.x - line, line}, {1, 0}, 9, [&](const auto& row) {
    row("particle", fmt::format("{}, number {} of the input", sim::type_names[index_of(particle.type)],
                                particle.origin + 1));
    row("ID", fmt::format("{}", particle.id));
    row("position", in_brackets(particle.position, sim::dimension::length, units_));
    row("velocity", in_brackets(particle.velocity, sim::dimension::velocity, units_));
    row("step level", fmt::format("{}", particle.level));
    // A zero in any other field most likely means that the run lacks it.
    using sim::detail::Feature;
    const auto usual =
        sim::detail::FeatureSet{}.with(Feature::motion).with(Feature::gas).with(Feature::components);
    for (std::size_t k = 0; k < particle.gas.size(); ++k) {
      const sim::detail::Field* field = sim::detail::field_shown_by(static_cast<sim::GasQuantity>(k));
      if (field == nullptr || !sim::detail::includes(field->carriers, particle.type) ||
          field->name == "type" || field->name == "id" || (particle.gas[k] == 0 && !usual.has(field->needs)))
        continue;
      row(field->in_words().c_str(), field->fixed_unit.empty()
                                         ? sim::detail::with_unit(particle.gas[k], field->dimension, units_)
                                         : fmt::format("{:.4g} {}", particle.gas[k], field->fixed_unit));
    }
  });
}

void Overlays::show_haloes() const {
  if (!viewport_.haloes.is_offered() || !viewport_.haloes.is_wanted) return;
  const float line = ImGui::GetFontSize();
  for (const auto& [centre, radius] : viewport_.haloes.rings()) {
    const Spot spot = spot_of(centre);
    if (spot.pixels_per_length == 0) continue;
    ImGui::GetBackgroundDrawList()->AddCircle(
        spot.place, std::clamp(spot.pixels_per_length * static_cast<float>(radius), line / 4, 100 * line),
        widgets::amber & IM_COL32(255, 255, 255, 190), 48, line / 12);
  }
}

void Overlays::show_orbits(const std::vector<std::vector<sim::Vector3d>>& paths) const {
  for (std::size_t number = 0; const std::vector<sim::Vector3d>& path : paths) {
    const ImU32 colour = trail_colours[number++ % trail_colours.size()];
    draw_path(path, colour, false);
    if (const Spot start = spot_of(path.front()); start.pixels_per_length > 0)
      ImGui::GetBackgroundDrawList()->AddCircleFilled(start.place, ImGui::GetFontSize() / 4, colour);
  }
}

void Overlays::show_aim(const ThrowTab::Aim& aim) const {
  ImDrawList& canvas = *ImGui::GetBackgroundDrawList();
  const float line = ImGui::GetFontSize();
  const Spot start = spot_of(aim.newcomer.position);
  const ImVec2 tip = spot_of(aim.tip).place;
  canvas.AddCircle(
      start.place,
      std::clamp(start.pixels_per_length * static_cast<float>(aim.newcomer.radius), line / 4, 100 * line),
      widgets::amber, 48, line / 8);
  canvas.AddLine(start.place, tip, widgets::amber, line / 8);
  const float heading = std::atan2(tip.y - start.place.y, tip.x - start.place.x);
  for (const float barb : {heading - 0.4F, heading + 0.4F})
    canvas.AddLine(tip, {tip.x - (line * std::cos(barb)), tip.y - (line * std::sin(barb))}, widgets::amber,
                   line / 8);
  canvas.AddText(
      {tip.x + line, tip.y - (1.5F * line)}, widgets::amber,
      sim::detail::with_unit(length(aim.newcomer.velocity), sim::dimension::velocity, units_, 3).c_str());
}

void Overlays::show_edges(render::Size size) const {
  const ImVec2 whole = ImGui::GetIO().DisplaySize;
  const float margin =
      (whole.y - ((whole.x - left_) * static_cast<float>(size.height) / static_cast<float>(size.width))) / 2;
  if (margin < 2) return;
  for (const float y : {margin, whole.y - margin})
    ImGui::GetBackgroundDrawList()->AddLine({left_, y}, {whole.x, y},
                                            widgets::amber & IM_COL32(255, 255, 255, 130));
}

void Overlays::show_if_empty() const {
  if (!viewport_.shows_nothing()) return;
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  float_over("empty", {(left_ + size.x) / 2, size.y / 3}, {0.5F, 0.5F}, 9,
             [](const auto& row) { row("Nothing in view", "Fit (F) finds the particles again"); });
}

}  // namespace starling::app
