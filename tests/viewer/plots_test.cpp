#include "app/viewer/panel/plots.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "app/viewer/panel/profile.hpp"
#include "app/viewer/session/session.hpp"

namespace starling::app {
namespace {

std::vector<render::ParticleFacts> sample_in(const Session& session) {
  return render::make_renderer(session.particles())->sample(session.particles());
}

TEST(Instruments, TheProfileOfAPlummerSphereIsPlummers) {
  const Session session(sim::load_scene("plummer", {"generate.count=8000"}), sim::Device::cpu, 0);
  const std::vector<Shell> shells = radial_profile(sample_in(session), {}, 1);
  ASSERT_EQ(shells.size(), 24U);
  for (const Shell& shell : std::span(shells).subspan(8, 10)) {
    const double spread = 1 + shell.radius * shell.radius;
    EXPECT_NEAR(shell.density * std::pow(spread, 2.5) * 4 * std::numbers::pi / 3, 1, 0.25);
    EXPECT_NEAR(shell.dispersion * std::sqrt(6 * std::sqrt(spread)), 1, 0.1);
  }
}

TEST(Instruments, TheHistoryOfStarFormationOutlastsAChangeAndStaysShort) {
  SessionStatus status;
  status.scene = std::make_shared<sim::Scene>();
  for (int step = 0; step <= 5000; ++step) {
    sim::StepReport report;
    report.time = 1e-4 * step;
    report.star_formation_rate = 2 * report.time;
    step % 2000 == 0 ? status.history.begin(report, 1, false) : status.history.add(report);
  }
  const Graph graph = star_formation_history(status);
  const std::vector<Point>& points = graph.series.front().points;
  EXPECT_EQ(graph.x_label, "time (Myr)");
  EXPECT_LT(points.size(), 256U);
  EXPECT_EQ(points.front().x, 0);
  EXPECT_NEAR(points.back().y, 1, 0.01);
  EXPECT_NEAR(points.back().x, 489, 5);
}

TEST(Instruments, TheRotationCurveOfATiltedMovingDiscAboutAStarIsKeplers) {
  const Session session(sim::load_scene("planet-disc", {"generate.count=6000", "generate.planet=0",
                                                        "place.rotation=50,20,0", "place.velocity=3,0,1"}),
                        sim::Device::cpu, 0);
  const Graph graph = profile_graphs(session.status(), sample_in(session), {}, 3).front();
  EXPECT_EQ(graph.y_label, "rotation (L/T)");
  ASSERT_EQ(graph.series.size(), 2U);
  for (const Series& series : graph.series) {
    EXPECT_GT(series.points.size(), 10U);
    // Pressure and the disc's thickness each take off about (H / r)^2, times a few.
    for (const Point& point : series.points)
      EXPECT_NEAR(point.y * std::sqrt(point.x), 1, 0.02) << series.label;
  }
}

TEST(Instruments, IsothermalGasHasItsTemperatureAtEveryDensity) {
  const Session session(sim::load_scene("gas-galaxy-collision", {"generate.count=3000"}), sim::Device::cpu,
                        0);
  const Graph graph = phase_diagram(session.status(), sample_in(session));
  EXPECT_EQ(graph.y_label, "temperature (K)");
  EXPECT_EQ(graph.series[0].points.size(), 300U);
  for (const Point& point : graph.series[0].points) EXPECT_NEAR(point.y, 1e4, 20);
}

}  // namespace
}  // namespace starling::app
