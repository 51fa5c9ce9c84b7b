// Radiative cooling, beside tables that were computed apart from this code.
#include <fstream>
#include <sstream>

#include "sim/cooling/cooling_table.hpp"
#include "sim/cooling/metals.hpp"
#include "tests/sim/interstellar.hpp"
#include "tests/support/reference_data.hpp"

namespace starling::tests {
namespace {

using sim::Cooling;
using sim::detail::CoolingCurve;
using sim::detail::CoolingTable;

std::vector<std::vector<double>> rows_of(const std::string& name) {
  std::vector<std::vector<double>> rows;
  std::ifstream file(reference_data() / "galaxies" / name);
  for (std::string line; std::getline(file, line);) {
    std::ranges::replace(line, ',', ' ');
    std::istringstream cells(line);
    std::vector<double> row{std::istream_iterator<double>(cells), {}};
    if (!row.empty()) rows.push_back(std::move(row));
  }
  EXPECT_GT(rows.size(), 10);
  return rows;
}

/// What a particle sees of the table.
struct Rates {
  std::vector<sim::detail::CoolingCell> cells;

  Rates(Cooling kind, const char* background) : cells(CoolingTable::cells_for({kind, background})) {}

  [[nodiscard]] CoolingCurve at(double hydrogen, double metallicity = 0) const {
    return {cells.data(), static_cast<float>(hydrogen), static_cast<float>(metallicity)};
  }
  [[nodiscard]] double net_cooling(double hydrogen, double kelvin, double metallicity = 0) const {
    const CoolingCurve curve = at(hydrogen, metallicity);
    return -CoolingTable::rate_unit * curve.net_rate(curve.theta_at(static_cast<float>(kelvin)));
  }
};

TEST(CoolingRates, ThePrimordialCurveIsThatOfKatzWeinbergAndHernquist) {
  SKIP_WITHOUT_REFERENCE_DATA();
  const Rates rates(Cooling::primordial, "none");
  double worst = 0;
  for (const std::vector<double>& row : rows_of("primordial-cooling.csv")) {
    const double kelvin = std::pow(10, row[0]);
    worst = std::max(worst, std::abs(rates.net_cooling(0.37, kelvin) / row[1] - 1));
    EXPECT_NEAR(kelvin / rates.at(0.37).theta_at(static_cast<float>(kelvin)), row[9], 0.01 * row[9])
        << kelvin;
  }
  EXPECT_LT(worst, 0.01);
  RecordProperty("worst", std::to_string(worst));
}

TEST(CoolingRates, TheBackgroundIonisesAndHeatsAsTabulated) {
  SKIP_WITHOUT_REFERENCE_DATA();
  const Rates rates(Cooling::primordial, "built-in");
  for (const std::vector<double>& row : rows_of("primordial-photoheated.csv")) {
    EXPECT_NEAR(rates.net_cooling(row[0], std::pow(10, row[1])), row[2] - row[3],
                0.01 * std::max(row[2], row[3]))
        << row[0] << " " << row[1];
  }
}

TEST(CoolingRates, TheFitForMetalsFollowsCloudy) {
  SKIP_WITHOUT_REFERENCE_DATA();
  for (const std::vector<double>& row : rows_of("metal-cooling.csv")) {
    const sim::detail::FittedMetals metals(std::pow(10, row[0]));
    for (int column = 1; column <= 4; ++column)
      EXPECT_NEAR(metals.cooling(std::pow(100, column - 2)) / row[column], 1, 0.15)
          << row[0] << " " << column;
  }
}

TEST(CoolingRates, MetalsCountInProportion) {
  const Rates rates(Cooling::metals, "none");
  const double solar = sim::detail::FittedMetals(300).cooling(50);
  EXPECT_NEAR(rates.net_cooling(50, 300, 2 * sim::solar_metallicity), 2 * solar, 0.02 * solar);
}

/// The equilibria are those of the Cloudy table itself. Near 1,500 K its rate goes as T^0.6, so 15% in that
/// is 26%.
TEST(CoolingRates, SolarGasUnderTheBackgroundHasAWarmAndAColdPhase) {
  const Rates rates(Cooling::metals, "built-in");
  for (const auto& [hydrogen, kelvin] :
       {std::pair{0.01, 11'100.0}, {1, 8410.0}, {10, 1470.0}, {100, 170.0}}) {
    const CoolingCurve curve = rates.at(hydrogen, sim::solar_metallicity);
    EXPECT_NEAR(curve.kelvin(static_cast<float>(curve.theta_after(1e6, 1e15F, 1))) / kelvin, 1, 0.26)
        << hydrogen;
  }
}

TEST(CoolingRates, TheBackgroundPeaksNearRedshiftTwoAndHasABeginning) {
  const auto hydrogen_at = [](double z) {
    return sim::detail::BackgroundTable::built_in().at(z).ionisation[0];
  };
  EXPECT_EQ(hydrogen_at(0), 2.28e-14);
  // Table 3 of Haardt & Madau (2012).
  EXPECT_NEAR(hydrogen_at(2.01) / 9.44e-13, 1, 0.1);
  EXPECT_NEAR(hydrogen_at(5.81) / 2.93e-13, 1, 0.1);
  EXPECT_EQ(hydrogen_at(16), 0);
}

TEST(CoolingRates, NoExposurePassesTheEquilibriumAndHalvesMakeTheWhole) {
  const Rates rates(Cooling::metals, "built-in");
  Dice dice(3);
  const auto between = [&](double low, double high) { return low * std::pow(high / low, dice.fraction()); };
  for (int trial = 0; trial < 3000; ++trial) {
    const CoolingCurve curve = rates.at(between(1e-10, 1e8), between(1e-5, 0.05));
    const auto theta = static_cast<float>(between(10, 1e9));
    const auto exposure = static_cast<float>(between(1e-3, 1e6) * theta / std::abs(curve.net_rate(theta)));
    const auto whole = static_cast<float>(curve.theta_after(theta, exposure, 1));
    ASSERT_TRUE(whole > 0 && whole < 1.1e10) << trial;
    const float way = std::copysign(1.0F, curve.net_rate(theta));
    EXPECT_GE(way * (whole - theta), 0) << trial;
    if (std::abs(whole / theta - 1) > 0.01) {
      EXPECT_GT(way * curve.net_rate(whole * (1 - 0.005F * way)), 0) << trial;
    }
    const double half = curve.theta_after(theta, exposure / 2, 1);
    if (whole > 2 && whole < 1e10) {
      EXPECT_NEAR(curve.theta_after(half, exposure / 2, 1) / whole, 1, 0.02) << trial;
    }
  }
}

TEST(CoolingRates, ABrokenParticleStaysBroken) {
  const Rates rates(Cooling::metals, "built-in");
  EXPECT_TRUE(std::isnan(rates.at(NAN).theta_after(NAN, 1, 1)));
  EXPECT_TRUE(std::isnan(rates.at(1).kelvin(NAN)));
}

using CoolingGas = OnEngine;
ON_EVERY_ENGINE(CoolingGas);
using CoolingRun = OnEngine;
ON_REAL_ENGINES(CoolingRun);

double kelvin_in(const Driver& driver) {
  return driver.snapshot(sim::WithForces::no).extra.at("temperature").front();
}

TEST_P(CoolingRun, TakesTheTabulatedTimeInOneStepOrMany) {
  SKIP_WITHOUT_REFERENCE_DATA();
  // Its sound would take 100 Myr to cross a particle.
  EvenGas gas(4, 1, 1e7 / sim::detail::ionised_weight, 1e16);
  gas.settings.cooling = {Cooling::primordial, "none"};
  for (const std::vector<double>& row : rows_of("isochoric-cooling.csv")) {
    if (row[0] == 7) continue;
    for (const double steps : {1, 30}) {
      gas.settings.time.max_step = row[2] * myr / steps;
      const auto kelvin_after = [&](double share) {
        Driver driver = start(gas.particles, gas.settings);
        // The kernel's own error in the density is no part of this.
        const double excess = driver.snapshot(sim::WithForces::no).density.front() / gas.density;
        driver.advance({.time = share * row[2] * myr / excess});
        return kelvin_in(driver);
      };
      EXPECT_GT(kelvin_after(0.995), std::pow(10, row[0])) << steps;
      EXPECT_LT(kelvin_after(1.005), std::pow(10, row[0])) << steps;
    }
  }
}

TEST_P(CoolingGas, SettlesWhereHeatingEqualsCoolingAndTheEnergyCloses) {
  for (const auto& [hydrogen, kelvin] :
       {std::pair{1e-5, 35507.0}, {1e-3, 14454.0}, {0.1, 9614.0}, {10, 7983.0}}) {
    for (const double theta : {100.0, 2e5}) {
      EvenGas gas(sized(4, 3), hydrogen, theta, 1e24);
      gas.settings.cooling.kind = Cooling::primordial;
      gas.settings.gravity.constant = 0;
      Driver driver = start(gas.particles, gas.settings);
      const sim::StepReport first = driver.report();
      driver.advance({.time = 10 * myr / hydrogen});
      EXPECT_LE(driver.report().step, 3);
      EXPECT_NEAR(kelvin_in(driver) / kelvin, 1, 0.01) << hydrogen;
      EXPECT_NEAR(driver.report().total_energy(), first.total_energy(),
                  1e-6 * std::abs(driver.report().radiated));
      if (GetParam() == Engine::emulated) return;
    }
  }
}

TEST_P(CoolingRun, StopsAtTheFloorAndHeedsEachParticlesMetals) {
  EvenGas gas(4, 100, 5000, 1e16);
  gas.settings.cooling = {.kind = Cooling::metals, .background = "none", .temperature_floor = 30};
  gas.settings.gas.conduction = 0;
  gas.particles.extra["metallicity"].assign(gas.particles.size(), 0.02);
  gas.particles.extra["metallicity"][1] = 0;
  Driver driver = start(gas.particles, gas.settings);
  driver.advance({.time = 10 * myr});
  const std::vector<double> kelvin = driver.snapshot(sim::WithForces::no).extra.at("temperature");
  EXPECT_NEAR(kelvin[0], 30, 0.01);
  EXPECT_GT(kelvin[1], 5000);
}

TEST_P(CoolingRun, ThePressureFloorHoldsTheJeansMassButNotTheHeat) {
  EvenGas gas(6, 100, 20, 1e5);
  gas.settings.cooling.kind = Cooling::metals;
  gas.settings.gravity.method = sim::GravityMethod::tree;
  const double h = start(gas.particles, gas.settings).snapshot(sim::WithForces::no).smoothing_length.front();
  for (const double softening : {0.0, 0.2 * h, 0.4 * h}) {
    gas.settings.gravity.softening.fill(softening);
    const Particles now = start(gas.particles, gas.settings).snapshot(sim::WithForces::no);
    const double length = softening > 0 ? softening : h;
    const double jeans = 4 / std::numbers::pi * 0.6 * std::pow(10, 2.0 / 3) * gas.settings.gravity.constant *
                         std::pow(now.density.front() * length, 2);
    EXPECT_NEAR(now.extra.at("pressure").front() / jeans, 1, 1e-4);
    EXPECT_EQ(now.internal_energy, gas.particles.internal_energy);
  }
}

/// 8 sigma_T a T_cmb^4 / (3 m_e c), in 1/s.
double compton_today() {
  return 8 * 6.6525e-25 * 7.5657e-15 * std::pow(2.7255, 4) / (3 * 9.1094e-28 * 2.9979e10);
}

/// Thin ionised gas early on loses its heat to the microwave background, at
///   d ln T / dt = -8 sigma_T a T_cmb^4 / (3 m_e c)  n_e / n.
TEST_P(CoolingRun, InAnExpandingBoxHotGasCoolsOnTheMicrowaveBackground) {
  EvenGas gas(4, 1e-9, 1e8, 1e14);
  gas.expand_from(0.1);
  gas.settings.cooling = {Cooling::primordial, "none"};
  Driver driver = start(gas.particles, gas.settings);
  const double first_kelvin = kelvin_in(driver);
  const sim::StepReport first = driver.report();
  driver.advance({.time = 0.125});
  const double rate_today = compton_today() * 0.5176;
  const double hubble = gas.settings.cosmology.hubble / sim::Units{}.time();
  const double loss = rate_today / hubble / 2.5 * (std::pow(0.1, -2.5) - std::pow(0.125, -2.5));
  EXPECT_GT(loss, 0.3);
  EXPECT_NEAR(std::log(first_kelvin * 0.64 / kelvin_in(driver)) / loss, 1, 0.05);
  EXPECT_NEAR(driver.report().total_energy() / first.total_energy(), 1, 0.01);
}

/// Euler's method, from cold gas at the background's dawn, with no table. The universe is `EvenGas`'s.
double kelvin_of_mean_gas(double hydrogen_today, double end) {
  constexpr double stride = 1e-4;
  constexpr double mass_per_hydrogen = 1 + 4 * sim::detail::helium_per_hydrogen;
  double theta = 1;
  double weight = 1;
  for (int k = static_cast<int>(std::log(16.1 * end) / stride); k > 0; --k) {
    const double a = end * std::exp(-k * stride);
    const double hydrogen = hydrogen_today / (a * a * a);
    const sim::detail::IonBalance gas =
        sim::detail::PrimordialGas(theta * weight)
            .at(hydrogen, sim::detail::BackgroundTable::built_in().at(1 / a - 1));
    weight = gas.weight;
    const double heating =
        hydrogen * (gas.heating - gas.cooling) / (1.5 * sim::cgs::boltzmann_constant * mass_per_hydrogen);
    const double compton = compton_today() / std::pow(a, 4) *
                           sim::detail::electrons_at(static_cast<float>(weight)) / mass_per_hydrogen *
                           (theta * weight - 2.7255 / a);
    const double hubble = 0.07 / sim::Units{}.time() * std::pow(a, -1.5);
    theta += stride * ((heating - compton) / hubble - 2 * theta);
  }
  return theta * weight;
}

TEST_P(CoolingRun, InAnExpandingBoxTheBackgroundComesOnAtItsTime) {
  EvenGas gas(4, 2e-7, 20, 1e14);
  gas.expand_from(0.04);
  gas.settings.cooling = {.kind = Cooling::primordial, .temperature_floor = 1};
  Driver driver = start(gas.particles, gas.settings);
  driver.advance({.time = 1.0 / 18});
  EXPECT_LT(kelvin_in(driver), 30);
  driver.advance({.time = 0.25});
  const double energy = driver.snapshot(sim::WithForces::no).internal_energy.front();
  const double theta = 1e10 * energy / 1.5 * sim::cgs::proton_mass / sim::cgs::boltzmann_constant;
  EXPECT_NEAR(kelvin_in(driver) / theta, sim::detail::ionised_weight, 0.01);
  // A run holds its rates over 5% in a, in which the heating by recombinations changes by 15%.
  EXPECT_NEAR(kelvin_in(driver) / kelvin_of_mean_gas(2e-7, 0.25), 1, 0.15 / 2);
  // Only at rest could it reach its equilibrium.
  const Rates now(Cooling::primordial, "built-in");
  EXPECT_LT(now.net_cooling(64 * 2e-7, kelvin_in(driver)), 0);
}

}  // namespace
}  // namespace starling::tests
