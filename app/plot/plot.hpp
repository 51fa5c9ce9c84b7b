// Rows of simple graphs, as SVG.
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

/// Each graph's axes are fitted to its points. Labels are not escaped, so they must be valid XML text.
std::string as_svg(const std::vector<Graph>& graphs);

/// Whether the file begins like the output of `as_svg`.
bool is_own_plot(const std::filesystem::path& path);

}  // namespace starling::app
