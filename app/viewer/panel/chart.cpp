#include "app/viewer/panel/chart.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <optional>

#include "app/plot/axis.hpp"
#include "app/viewer/panel/widgets.hpp"

namespace starling::app {
namespace {

constexpr std::array series_colours{IM_COL32(240, 190, 120, 255), IM_COL32(110, 180, 255, 255),
                                    IM_COL32(130, 220, 160, 255)};

/// "1e-05" becomes "1e-5".
std::string tick_label(double value) {
  std::string text = fmt::format("{:.4g}", value);
  if (const std::size_t e = text.find('e'); e != std::string::npos)
    text = fmt::format("{}e{}", text.substr(0, e), std::stoi(text.substr(e + 1)));
  return text;
}

struct Frame2d {
  ImVec2 low;
  ImVec2 high;
  Axis across;
  Axis up;

  [[nodiscard]] std::optional<ImVec2> place_of(const Point& point) const {
    const ImVec2 place{static_cast<float>(across.pixel(point.x)), static_cast<float>(up.pixel(point.y))};
    return std::isfinite(place.x + place.y) ? std::optional(place) : std::nullopt;
  }
};

/// A tick whose label would run into the last one is left out.
void draw_axes(ImDrawList& canvas, const Frame2d& frame) {
  const ImU32 ink = ImGui::GetColorU32(ImGuiCol_TextDisabled);
  const ImU32 grid = ImGui::GetColorU32(ImGuiCol_TextDisabled, 0.2F);
  const float line = ImGui::GetFontSize();
  canvas.AddRectFilled(frame.low, frame.high, ImGui::GetColorU32(ImGuiCol_Header));
  float free_from = -INFINITY;
  for (const double tick : frame.across.ticks()) {
    const std::string text = tick_label(tick);
    const auto x = static_cast<float>(std::round(frame.across.pixel(tick)));
    const float half = ImGui::CalcTextSize(text.c_str()).x / 2;
    if (x - half < free_from) continue;
    free_from = x + half + (line / 2);
    canvas.AddLine({x, frame.low.y}, {x, frame.high.y + (line / 5)}, grid);
    canvas.AddText({x - half, frame.high.y + (line / 5)}, ink, text.c_str());
  }
  float free_below = INFINITY;
  for (const double tick : frame.up.ticks()) {
    const std::string text = tick_label(tick);
    const auto y = static_cast<float>(std::round(frame.up.pixel(tick)));
    if (y > free_below) continue;
    free_below = y - (1.1F * line);
    canvas.AddLine({frame.low.x - (line / 5), y}, {frame.high.x, y}, grid);
    canvas.AddText({frame.low.x - ImGui::CalcTextSize(text.c_str()).x - (line / 3), y - (line / 2)}, ink,
                   text.c_str());
  }
}

void draw_series(ImDrawList& canvas, const Frame2d& frame, const Series& series, ImU32 colour) {
  const float dot = std::max(1.0F, ImGui::GetFontSize() / 14);
  std::vector<ImVec2> places;
  for (const Point& point : series.points) {
    if (const std::optional<ImVec2> place = frame.place_of(point)) places.push_back(*place);
  }
  if (series.stroke != Stroke::dots) {
    canvas.AddPolyline(places.data(), static_cast<int>(places.size()), colour, 0, 1.5F * dot);
    return;
  }
  for (const ImVec2& place : places)
    canvas.AddRectFilled({place.x - dot, place.y - dot}, {place.x + dot, place.y + dot},
                         colour & IM_COL32(255, 255, 255, 110));
}

void tell_nearest(ImDrawList& canvas, const Frame2d& frame, const Graph& graph) {
  const ImVec2 pointer = ImGui::GetMousePos();
  float least = INFINITY;
  ImVec2 nearest;
  std::pair<const Series*, Point> found{};
  for (const Series& series : graph.series) {
    for (const Point& point : series.points) {
      const std::optional<ImVec2> place = frame.place_of(point);
      const float distance = place ? std::hypot(place->x - pointer.x, place->y - pointer.y) : INFINITY;
      if (!(distance < least)) continue;
      least = distance;
      nearest = *place;
      found = {&series, point};
    }
  }
  if (found.first == nullptr) return;
  canvas.AddCircle(nearest, ImGui::GetFontSize() / 4, IM_COL32_WHITE);
  widgets::tooltip(fmt::format("{}: {:.4g}\n{}: {:.4g}{}{}", graph.x_label, found.second.x, graph.y_label,
                               found.second.y, found.first->label.empty() ? "" : "\n", found.first->label));
}

}  // namespace

void show_chart(const Graph& graph) {
  const float line = ImGui::GetFontSize();
  ImGui::TextUnformatted(graph.y_label.c_str());
  for (std::size_t i = 0; i < graph.series.size() && graph.series.size() > 1; ++i) {
    ImGui::SameLine();
    ImGui::TextColored(ImGui::ColorConvertU32ToFloat4(series_colours.at(i)), "%s",
                       graph.series[i].label.c_str());
  }
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const ImVec2 size{ImGui::GetContentRegionAvail().x, 10 * line};
  ImGui::Dummy(size);
  if (!ImGui::IsItemVisible()) return;

  const ImVec2 low{corner.x + (3.8F * line), corner.y + (line / 4)};
  const ImVec2 high{corner.x + size.x - line, corner.y + size.y - (2.6F * line)};
  const Frame2d frame{low, high, {graph, &Point::x, low.x, high.x}, {graph, &Point::y, high.y, low.y}};
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  draw_axes(canvas, frame);
  canvas.AddText(
      {(low.x + high.x - ImGui::CalcTextSize(graph.x_label.c_str()).x) / 2, high.y + (1.2F * line)},
      ImGui::GetColorU32(ImGuiCol_TextDisabled), graph.x_label.c_str());
  for (std::size_t i = 0; i < graph.series.size(); ++i)
    draw_series(canvas, frame, graph.series[i], series_colours.at(i));
  if (ImGui::IsItemHovered()) tell_nearest(canvas, frame, graph);
}

}  // namespace starling::app
