// The answers that the problems are judged by, against published values.
#include "app/validate/exact.hpp"

#include <cmath>
#include <fstream>
#include <iostream>

#include "app/plot/axis.hpp"
#include "app/validate/trial.hpp"
#include "tests/support/reference_data.hpp"

namespace starling::tests {
namespace {

using app::GasState;

TEST(Plots, AHugeConstantHasAFewTicks) {
  const app::Graph sun{"time", "grams", {{"mass", app::Stroke::line, {{0, 2e33}, {1, 2e33}}}}};
  const app::Axis axis(sun, &app::Point::y, 0, 100);
  EXPECT_NEAR(axis.pixel(2e33), 50, 1e-3);
  EXPECT_NEAR(static_cast<double>(axis.ticks().size()), 5, 3);
}

TEST(ExactShockTube, HasSodsStates) {
  const app::ShockTube air({1, 0, 1}, {0.125, 0, 0.1}, 1.4);
  EXPECT_NEAR(air.at(0.5).pressure, 0.303130, 1e-6);
  EXPECT_NEAR(air.at(0.5).velocity, 0.927453, 1e-6);
  EXPECT_NEAR(air.at(0.5).density, 0.426319, 1e-6);
  EXPECT_NEAR(air.at(1.5).density, 0.265574, 1e-6);
  EXPECT_NEAR(air.shock_speed(), 1.752156, 1e-6);
  EXPECT_EQ(air.at(-2).density, 1);
  EXPECT_NEAR(app::ShockTube({1, 0, 1}, {0.125, 0, 0.1}, 5.0 / 3).shock_speed(), 1.844473, 1e-6);
}

TEST(ExactBlastWave, HasSedovsRadiusAndHoldsTheSweptMass) {
  const app::BlastWave blast(5.0 / 3);
  EXPECT_NEAR(blast.radius(1), 1.1517, 1e-4);
  const double radius = blast.radius(0.05);
  EXPECT_NEAR(blast.at(radius, 0.05).density, 4, 1e-9);
  const sim::Curve shells = sim::Curve::of(sim::evenly_spaced(0, radius * (1 - 1e-12), 4000),
                                           [&](double r) { return 3 * r * r * blast.at(r, 0.05).density; });
  EXPECT_NEAR(shells.integral().last() / std::pow(radius, 3), 1, 1e-4);
}

TEST(ExactImplosion, HasNohsStates) {
  EXPECT_NEAR(app::implosion(0.19, 0.6, 5.0 / 3).density, 64, 1e-9);
  EXPECT_NEAR(app::implosion(0.19, 0.6, 5.0 / 3).pressure, 64.0 / 3, 1e-9);
  EXPECT_NEAR(app::implosion(0.3, 0.6, 5.0 / 3).density, 9, 1e-9);
}

TEST(EvrardShells, FollowThePublishedProfiles) {
  SKIP_WITHOUT_REFERENCE_DATA();
  app::EvrardShells shells(5.0 / 3);
  shells.advance_to(0.8);
  const app::RadialProfile profile = shells.profile();
  std::ifstream file(reference_data() / "reference/evrard_t0.8_hydrocode1d.csv");
  file.ignore(1000, '\n');
  GasState error{};
  double mass = 0;
  GasState row{};
  double r = 0;
  for (char comma = 0;
       file >> r >> comma >> row.density >> comma >> row.velocity >> comma >> row.pressure && r < 0.7;) {
    const double weight = r * r * row.density;
    mass += weight;
    error.density += weight * std::abs(std::log(profile.density(r) / row.density));
    error.velocity += weight * std::abs(profile.velocity(r) - row.velocity);
    error.pressure += weight * std::abs(std::log(profile.pressure(r) / row.pressure));
  }
  std::cout << "mean errors: " << error.density / mass << ", " << error.velocity / mass << ", "
            << error.pressure / mass << '\n';
  EXPECT_LT(error.density / mass, 0.02);
  EXPECT_LT(error.velocity / mass, 0.02);
  EXPECT_LT(error.pressure / mass, 0.04);
}

TEST(ConvergenceOrder, IsThePowerOfTheResolution) {
  EXPECT_NEAR(app::convergence_order({{10, 1}, {20, 0.25}, {50, 0.04}}), 2, 1e-12);
}

}  // namespace
}  // namespace starling::tests
