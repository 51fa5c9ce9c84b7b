#include "app/plot/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>

#include "app/plot/axis.hpp"

namespace starling::app {
namespace {

constexpr double graph_width = 320;
constexpr double graph_height = 270;
constexpr double left = 58;
constexpr double right = graph_width - 12;
constexpr double top = 24;
constexpr double bottom = graph_height - 40;

std::string text_at(double x, double y, const std::string& text, const std::string& attributes = "") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" {}>{}</text>)", x, y, attributes, text);
}

std::string draw(const Graph& graph) {
  constexpr std::array colours{"#1f77b4", "#e66b00", "#2a9d3a", "#9467bd",
                               "#c62828", "#8c564b", "#00969e", "#777777"};
  const Axis x(graph, &Point::x, left, right);
  const Axis y(graph, &Point::y, bottom, top);
  std::string grid;
  std::string svg = text_at((left + right) / 2, graph_height - 8, graph.x_label) +
                    text_at(-(top + bottom) / 2, 13, graph.y_label, R"svg(transform="rotate(-90)")svg");
  for (const double tick : x.ticks()) {
    grid += fmt::format("M{:.1f} {}V{}", x.pixel(tick), top, bottom);
    svg += text_at(x.pixel(tick), bottom + 14, fmt::format("{:g}", tick));
  }
  for (const double tick : y.ticks()) {
    grid += fmt::format("M{} {:.1f}H{}", left, y.pixel(tick), right);
    svg += text_at(left - 3, y.pixel(tick) + 4, fmt::format("{:g}", tick), R"(text-anchor="end")");
  }
  svg += fmt::format(R"(<path d="{}" stroke="#e0e0e0"/>)", grid);

  std::size_t coloured = 0;
  double label_x = left;
  for (const Series& series : graph.series) {
    std::string path;
    for (const Point& point : series.points) {
      if (!std::isfinite(x.pixel(point.x) + y.pixel(point.y))) continue;
      const bool is_dot = series.stroke == Stroke::dots;
      path += fmt::format("{}{:.1f} {:.1f}{}", is_dot || path.empty() ? "M" : "L", x.pixel(point.x),
                          y.pixel(point.y), is_dot ? "h0" : "");
    }
    const bool is_sparse = series.stroke == Stroke::dots && series.points.size() < 20;
    const char* colour = series.stroke == Stroke::reference ? "black" : colours[coloured++ % colours.size()];
    svg += fmt::format(R"(<path d="{}" fill="none" stroke="{}" stroke-width="{}" stroke-linecap="round"/>)",
                       path, colour,
                       series.stroke == Stroke::reference ? 1
                       : is_sparse                        ? 6
                                                          : 2);
    svg += text_at(label_x, 16, series.label, fmt::format(R"(text-anchor="start" fill="{}")", colour));
    label_x += 12 + (6.5 * static_cast<double>(series.label.size()));
  }
  return svg;
}

}  // namespace

std::string as_svg(const std::vector<Graph>& graphs) {
  constexpr std::size_t per_row = 4;
  const std::size_t rows = (graphs.size() + per_row - 1) / per_row;
  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" font-family="sans-serif" font-size="11" text-anchor="middle">)"
      R"(<rect width="{0}" height="{1}" fill="white"/>)",
      graph_width * static_cast<double>(std::min(graphs.size(), per_row)),
      graph_height * static_cast<double>(rows));
  for (std::size_t i = 0; i < graphs.size(); ++i) {
    const std::size_t row = i / per_row;
    svg += fmt::format("\n<g transform=\"translate({} {})\">{}</g>",
                       graph_width * static_cast<double>(i % per_row),
                       graph_height * static_cast<double>(row), draw(graphs[i]));
  }
  return svg + "\n</svg>\n";
}

bool is_own_plot(const std::filesystem::path& path) {
  std::string start(200, '\0');
  if (is_regular_file(path)) std::ifstream(path).read(start.data(), std::ssize(start));
  return start.find(R"(font-family="sans-serif" font-size="11" text-anchor="middle"><rect)") !=
         std::string::npos;
}

}  // namespace starling::app
