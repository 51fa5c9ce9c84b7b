#include "app/viewer/panel/plots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/viewer/panel/profile.hpp"
#include "app/viewer/panel/rotation_curve.hpp"
#include "sim/particles/periodic_box.hpp"
#include "sim/units/temperature.hpp"
#include "sim/units/unit_names.hpp"

namespace starling::app {
namespace {

/// Converts one coordinate of a graph from the scene's units, and names the unit in its label.
void give_unit(Graph& graph, double Point::* coordinate, const sim::Dimension& powers,
               const sim::Units& units) {
  double largest = 0;
  for (const Series& series : graph.series) {
    for (const Point& point : series.points) largest = std::max(largest, std::abs(point.*coordinate));
  }
  const auto [name, factor] = sim::detail::familiar_unit(powers, largest, units);
  for (Series& series : graph.series) {
    for (Point& point : series.points) point.*coordinate *= factor;
  }
  (coordinate == &Point::x ? graph.x_label : graph.y_label) += fmt::format(" ({})", name);
}

void label_times(Graph& graph, const SessionStatus& status) {
  if (status.redshift) {
    graph.x_label = "scale factor";
  } else {
    give_unit(graph, &Point::x, sim::dimension::time, status.scene->units);
  }
}

template <class Row>
Series series_of(const std::string& label, const std::vector<Row>& rows, double Row::* x, double Row::* y) {
  Series series{label, Stroke::line, {}};
  for (const Row& row : rows) series.points.push_back({row.*x, row.*y});
  return series;
}

}  // namespace

std::vector<Graph> drift_graphs(const SessionStatus& status) {
  using Drifts = History::Drifts;
  const std::vector<Drifts>& points = status.history.points();
  std::vector<Graph> graphs{
      {"time", "relative drift in energy", {series_of("", points, &Drifts::time, &Drifts::energy)}}};
  if (!points.empty() && !std::isnan(points.front().momentum))
    graphs.push_back(
        {"time", "relative drift in momentum", {series_of("", points, &Drifts::time, &Drifts::momentum)}});
  for (Graph& graph : graphs) label_times(graph, status);
  return graphs;
}

std::vector<Graph> profile_graphs(const SessionStatus& status, std::vector<render::ParticleFacts> sample,
                                  const sim::Vector3d& centre, double reach) {
  const auto box = sim::detail::PeriodicBox::from(status.settings.box);
  for (render::ParticleFacts& particle : sample)
    particle.position = centre + box.nearest(particle.position - box.wrapped(centre));
  std::vector<Graph> graphs;
  const auto add = [&](Graph graph, const sim::Dimension& powers) {
    if (graph.series.front().points.size() < 2) return;
    give_unit(graph, &Point::x, sim::dimension::length, status.scene->units);
    give_unit(graph, &Point::y, powers, status.scene->units);
    graphs.push_back(std::move(graph));
  };
  const std::vector<Ring> rings = rotation_curve(sample, centre, reach, status.settings, status.time);
  Graph rotation{"radius", "rotation", {series_of("measured", rings, &Ring::radius, &Ring::rotation)}};
  if (status.settings.gravity.is_mutual() || status.settings.external.is_present())
    rotation.series.push_back(series_of("circular orbit", rings, &Ring::radius, &Ring::circular));
  add(rotation, sim::dimension::velocity);
  std::vector<Shell> shells = radial_profile(
      sample, centre, static_cast<double>(status.census.size()) / static_cast<double>(sample.size()));
  // Wider shells would reach out of the box.
  std::erase_if(shells, [&](const Shell& shell) { return shell.radius > 0.45 * box.shortest_period(); });
  add({"radius", "density", {series_of("", shells, &Shell::radius, &Shell::density)}, true},
      sim::dimension::density);
  add({"radius", "velocity dispersion", {series_of("", shells, &Shell::radius, &Shell::dispersion)}, true},
      sim::dimension::velocity);
  return graphs;
}

Graph star_formation_history(const SessionStatus& status) {
  using Formation = History::Formation;
  Graph graph{
      "time", "Msun a year", {series_of("", status.history.formation(), &Formation::time, &Formation::rate)}};
  label_times(graph, status);
  return graph;
}

Graph phase_diagram(const SessionStatus& status, const std::vector<render::ParticleFacts>& sample) {
  const sim::Scene& scene = *status.scene;
  const bool has_kelvin = status.settings.cooling.is_on() ||
                          status.settings.gas.eos == sim::EquationOfState::materials ||
                          (scene.has_units && scene.output.molecular_weight > 0);
  const double kelvin = sim::detail::kelvin_per_pressure_ratio(scene.units, scene.output.molecular_weight);
  Graph graph{
      "density", has_kelvin ? "temperature (K)" : "pressure / density", {{"", Stroke::dots, {}}}, true};
  for (const render::ParticleFacts& particle : sample) {
    const double density = particle.gas[static_cast<std::size_t>(sim::GasQuantity::density)];
    const double pressure = particle.gas[static_cast<std::size_t>(sim::GasQuantity::pressure)];
    const double known = particle.gas[static_cast<std::size_t>(sim::GasQuantity::temperature)];
    if (density > 0 && pressure > 0)
      graph.series.front().points.push_back(
          {density, known > 0 || status.settings.gas.eos == sim::EquationOfState::materials
                        ? known
                        : (has_kelvin ? kelvin : 1) * pressure / density});
  }
  give_unit(graph, &Point::x, sim::dimension::density, scene.units);
  if (!has_kelvin) give_unit(graph, &Point::y, sim::dimension::specific_energy, scene.units);
  return graph;
}

Graph level_graph(const std::vector<render::ParticleFacts>& sample) {
  std::vector<Point> levels;
  for (const render::ParticleFacts& particle : sample) {
    while (levels.size() <= particle.level) levels.push_back({static_cast<double>(levels.size()), 0});
    levels[particle.level].y += 100.0 / static_cast<double>(sample.size());
  }
  return {"level, longest step first", "particles (%)", {{"", Stroke::line, levels}}};
}

}  // namespace starling::app
