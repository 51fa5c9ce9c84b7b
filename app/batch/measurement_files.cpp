#include "app/batch/measurement_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "app/validate/plot.hpp"
#include "sim/io/run_folder.hpp"
#include "sim/io/storage/whole_file.hpp"

namespace starling::app {

using sim::detail::Measurement;

void write_csv(const std::filesystem::path& path, const sim::detail::Table& table) {
  sim::write_whole_stream(path, [&](std::ostream& file) {
    file << fmt::format("{}\n", fmt::join(table.names, ","));
    for (const std::vector<double>& row : table.rows) file << fmt::format("{:.10g}\n", fmt::join(row, ","));
  });
}

void write_plot(const std::filesystem::path& path, Measurement kind, const sim::detail::Table& table) {
  const auto graph = [](const char* x_label, const char* y_label, const std::vector<double>& x,
                        const std::vector<double>& y) {
    Series series{.label = y_label, .stroke = Stroke::line, .points = {}};
    for (std::size_t i = 0; i < x.size(); i += 1 + i / 500) {
      if (x[i] > 0 && y[i] > 0) series.points.push_back({x[i], y[i]});
    }
    if (series.points.empty()) series = {.label = "none found", .stroke = Stroke::line, .points = {{1, 1}}};
    return Graph{.x_label = x_label, .y_label = y_label, .series = {series}, .is_logarithmic = true};
  };
  const auto of_columns = [&](const char* x, const char* y) {
    return graph(x, y, table.column(x), table.column(y));
  };
  std::vector<Graph> graphs;
  if (kind == Measurement::spectrum) {
    graphs = {of_columns("k", "power")};
  } else if (kind == Measurement::profile) {
    graphs = {of_columns("radius", "density"), of_columns("outer_radius", "circular_speed"),
              of_columns("radius", "radial_dispersion")};
  } else {
    std::vector<double> masses = table.column("mass");
    std::ranges::sort(masses, std::greater{});
    std::vector<double> ranks(masses.size());
    std::iota(ranks.begin(), ranks.end(), 1);
    graphs = {graph("mass", "haloes with that mass or more", masses, ranks)};
  }
  sim::write_whole_stream(path, [&](std::ostream& file) { file << as_svg(graphs); });
}

std::filesystem::path table_beside(const std::filesystem::path& snapshot, Measurement kind) {
  return snapshot.parent_path() / fmt::format("{}_{}.csv",
                                              sim::detail::measurement_names[static_cast<std::size_t>(kind)],
                                              snapshot.stem().string().substr(sim::snapshot_prefix.size()));
}

std::filesystem::path snapshot_measured_in(const std::filesystem::path& file) {
  const std::string stem = file.stem().string();
  const std::size_t end = stem.find('_');
  if (end == std::string::npos ||
      std::ranges::count(sim::detail::measurement_names, stem.substr(0, end)) == 0 ||
      (file.extension() != ".csv" && file.extension() != ".svg") || !is_own_plot(plot_beside(file)))
    return {};
  return file.parent_path() / fmt::format("{}{}.hdf5", sim::snapshot_prefix, stem.substr(end + 1));
}

}  // namespace starling::app
