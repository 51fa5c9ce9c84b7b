#include "app/batch/measurement_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "app/plot/plot.hpp"
#include "sim/io/run_folder.hpp"
#include "sim/io/storage/whole_file.hpp"
#include "sim/particles/types.hpp"
#include "sim/scene/keys/assignment.hpp"

namespace starling::app {

using sim::detail::Measurement;

namespace {

/// One series for each part or sink, up to as many as can be told apart.
Graph graph_of_each(const sim::detail::Table& table, const char* x, const char* y,
                    const std::vector<std::string>& labels, Stroke stroke) {
  constexpr std::size_t most_series = 8;
  Graph graph{.x_label = x, .y_label = y, .series = {}};
  const std::vector<double> xs = table.column(x);
  const std::vector<double> ys = table.column(y);
  for (std::size_t row = 0; row < labels.size(); ++row) {
    if (std::isnan(ys[row])) continue;
    auto series = std::ranges::find(graph.series, labels[row], &Series::label);
    if (series == graph.series.end() && graph.series.size() < most_series)
      series = graph.series.insert(series, {labels[row], stroke, {}});
    if (series != graph.series.end()) series->points.push_back({xs[row], ys[row]});
  }
  return graph;
}

std::vector<Graph> graphs_of_tracks(Measurement kind, const sim::detail::Table& table,
                                    const std::vector<std::string>& component_names) {
  const bool are_sinks = kind == Measurement::sinks;
  const std::vector<double> numbers = table.column(are_sinks ? "id" : "component");
  const std::vector<double> types = are_sinks ? std::vector<double>{} : table.column("type");
  std::vector<std::string> labels;
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    const auto number = static_cast<std::size_t>(numbers[row]);
    std::string name =
        !are_sinks && number < component_names.size() ? component_names[number] : std::to_string(number);
    std::ranges::replace_if(
        name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, ' ');  // for XML
    const std::string_view type = are_sinks ? "" : sim::type_names.at(static_cast<std::size_t>(types[row]));
    labels.push_back(name == type ? name : fmt::format("{} {}", name, type));
  }
  if (table.names.front() != "step") {
    return {graph_of_each(table, "x", "y", labels, Stroke::dots),
            graph_of_each(table, are_sinks ? "id" : "r50", are_sinks ? "mass" : "bound_mass", labels,
                          Stroke::dots)};
  }
  std::vector graphs{graph_of_each(table, "x", "y", labels, Stroke::line)};
  for (const char* const y :
       are_sinks ? std::vector{"mass"}
                 : std::vector{"bound_mass", "r10", "r50", "r90", "bar_amplitude", "pattern_speed"})
    graphs.push_back(graph_of_each(table, "time", y, labels, Stroke::line));
  std::erase_if(graphs, [](const Graph& graph) { return graph.series.empty(); });
  return graphs;
}

}  // namespace

void require_measurable(const sim::Scene& scene, const sim::Particles& particles, sim::Device device) {
  std::vector kinds = sim::detail::measurements_named(sim::detail::split_at_commas(scene.output.measure));
  if (scene.output.track_every > 0) kinds.push_back(Measurement::components);
  for (const Measurement kind : kinds)
    require_measurable(kind, {particles, scene.settings, scene.cosmology.has_value(), device});
}

std::string as_cells(const std::vector<double>& row) {
  std::string cells;
  for (const double value : row) {
    const bool is_whole = value == std::floor(value) && std::abs(value) <= 0x1p53;
    cells += fmt::format("{}{:.{}g}", cells.empty() ? "" : ",", value, is_whole ? 16 : 10);
  }
  return cells;
}

void write_csv(const std::filesystem::path& path, const sim::detail::Table& table) {
  sim::write_whole_stream(path, [&](std::ostream& file) {
    file << fmt::format("{}\n", fmt::join(table.names, ","));
    for (const std::vector<double>& row : table.rows) file << as_cells(row) << '\n';
  });
}

void write_plot(const std::filesystem::path& path, Measurement kind, const sim::detail::Table& table,
                const std::vector<std::string>& component_names) {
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
  } else if (is_tracked(kind)) {
    graphs = graphs_of_tracks(kind, table, component_names);
  } else {
    std::vector<double> masses = table.column("mass");
    std::ranges::sort(masses, std::greater{});
    std::vector<double> ranks(masses.size());
    std::iota(ranks.begin(), ranks.end(), 1);
    graphs = {graph(
        "mass",
        kind == Measurement::haloes ? "haloes with that mass or more" : "remnants with that mass or more",
        masses, ranks)};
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
