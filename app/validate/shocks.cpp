// Sod's tube, Sedov's blast and Noh's implosion.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "app/validate/trial.hpp"

namespace starling::app {
namespace {

/// The centroid of the part of the density peak above 80% of its height. It is less noisy than the highest
/// bin.
double peak_radius(const std::vector<Point>& densities) {
  const double foot = 0.8 * std::ranges::max(densities, {}, &Point::y).y;
  double moment = 0;
  double area = 0;
  for (const Point& point : densities) {
    moment += point.x * std::max(point.y - foot, 0.0);
    area += std::max(point.y - foot, 0.0);
  }
  return moment / area;
}

/// The radius, outside the peak, at which the density has fallen half way to the pre-shock density `ahead`.
double shock_radius(const std::vector<Point>& densities, double ahead) {
  const auto peak = std::ranges::max_element(densities, {}, &Point::y);
  const double middle = (peak->y + ahead) / 2;
  const auto after =
      std::find_if(peak + 1, densities.end(), [&](const Point& point) { return point.y < middle; });
  if (after == densities.end()) return NAN;
  const Point before = *(after - 1);
  return std::lerp(before.x, after->x, (before.y - middle) / (before.y - after->y));
}

}  // namespace

Findings validate_sod(const Conditions& conditions) {
  constexpr double time = 0.2;
  constexpr std::array quantities{&GasState::density, &GasState::velocity, &GasState::pressure};
  Findings findings;
  Graph errors{
      "particles per unit length",
      "mean error",
      {{"density", Stroke::line, {}}, {"velocity", Stroke::line, {}}, {"pressure", Stroke::line, {}}},
      true};
  for (const int across : {64, 128, 256, 512}) {
    Trial trial("sod",
                {fmt::format("generate.across={}", across),
                 conditions.by_size<std::string>("generate.layers=2", "generate.layers=16")},
                conditions);
    trial.advance_to(time);
    const ShockTube tube({1, 0, 1}, {0.125, 0, 0.1}, trial.gamma());
    const Answer answer = [&](double x) { return tube.at((x - 1) / time); };
    const std::vector<Sample> samples = trial.along_x(0.5, 1.5);
    for (std::size_t i = 0; i < quantities.size(); ++i) {
      errors.series[i].points.push_back(
          {static_cast<double>(across), mean_error(samples, answer, quantities[i])});
    }
    findings = {
        trial.scene().particles.size(),
        {{"energy drift", trial.energy_drift(), 1e-3}, {"momentum drift", trial.momentum_drift(), round_off}},
        profiles(samples, answer, "x")};
  }
  for (const Series& series : errors.series) {
    findings.checks.push_back({"L1 error of " + series.label, series.points.back().y, 0.01});
    findings.checks.push_back(
        {"order of " + series.label, convergence_order(series.points), 0.8, Bound::at_least});
  }
  findings.graphs.push_back(errors);
  return findings;
}

Findings validate_sedov(const Conditions& conditions) {
  constexpr double time = 0.05;
  const int across = conditions.by_size(32, 128);
  Trial trial("sedov", {fmt::format("generate.across={}", across)}, conditions);
  trial.advance_to(time);
  const BlastWave blast(trial.gamma());
  const std::vector<Sample> samples = trial.along_radius({0.5, 0.5, 0.5}, 0.5);
  const std::vector<Point> densities = binned(samples, &GasState::density, 0.25 / across);
  return {trial.scene().particles.size(),
          {{"error of the shock's radius, at its peak",
            std::abs((peak_radius(densities) / blast.radius(time)) - 1), 0.02},
           {"the same, half way up its front",
            std::abs((shock_radius(densities, 1) / blast.radius(time)) - 1), conditions.by_size(0.08, 0.02)},
           {"peak density, of 4", std::ranges::max(densities, {}, &Point::y).y, conditions.by_size(1.8, 2.8),
            Bound::at_least},
           {"energy drift", trial.energy_drift(), 0.005}},
          profiles(samples, [&](double r) { return blast.at(r, time); }, "radius")};
}

Findings validate_noh(const Conditions& conditions) {
  constexpr double time = 0.6;
  Trial trial("noh", {conditions.by_size<std::string>("generate.count=15000", "generate.count=1000000")},
              conditions);
  trial.advance_to(time);
  const Answer answer = [&](double r) { return implosion(r, time, trial.gamma()); };
  const double radius = (trial.gamma() - 1) / 2 * time;
  const std::vector<Sample> samples = trial.along_radius({}, 0.35);
  const std::vector<Sample> shocked = trial.along_radius({}, 0.85 * radius);
  const double found = shock_radius(binned(samples, &GasState::density, conditions.by_size(0.02, 0.005)),
                                    answer(1.001 * radius).density);
  return {
      trial.scene().particles.size(),
      {{"error of the shock's radius", std::abs((found / radius) - 1), conditions.by_size(0.2, 0.05)},
       {"error of the shocked density", mean_error(shocked, answer, &GasState::density) / answer(0).density,
        conditions.by_size(0.45, 0.15)},
       {"energy drift", trial.energy_drift(), 1e-3},
       {"momentum drift", trial.momentum_drift(), round_off},
       {"angular momentum drift", trial.angular_momentum_drift(), round_off}},
      profiles(samples, answer, "radius")};
}

}  // namespace starling::app
