// A row of simple graphs, as SVG.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace starling::app {

struct Point {
  double x;
  double y;
};

enum class Stroke : std::uint8_t { dots, line, reference };

struct Series {
  std::string label;
  Stroke stroke;
  std::vector<Point> points;
};

struct Graph {
  std::string x_label;
  std::string y_label;
  std::vector<Series> series;
  bool is_logarithmic = false;  ///< On both axes.
};

/// Each graph spans its points. Labels must need no escaping.
std::string as_svg(const std::vector<Graph>& graphs);

/// Whether the file opens as `as_svg` does.
bool is_own_plot(const std::filesystem::path& path);

}  // namespace starling::app
