// Star formation and supernovae, beside their laws.
#include <numbers>
#include <numeric>

#include "tests/sim/interstellar.hpp"
#include "tests/support/scratch.hpp"

namespace starling::tests {
namespace {

using sim::Feedback;

using Stars = OnEngine;
ON_EVERY_ENGINE(Stars);
using StarsAtLength = OnEngine;
ON_REAL_ENGINES(StarsAtLength);

Particles state_of(const Driver& driver) { return driver.snapshot(sim::WithForces::no); }
double stars_in(const Particles& particles) {
  return static_cast<double>(std::ranges::count(particles.type, ParticleType::star));
}

/// The energy of a star's supernovae, for each unit of its mass.
constexpr double specific_energy = 1e51 / (91 * sim::cgs::solar_mass) / 1e10;

TEST_P(StarsAtLength, FormByTheSchmidtLaw) {
  for (const double hydrogen : {9, 11, 1000}) {
    for (const double steps : {1, 6}) {
      EvenGas gas(24, hydrogen, 10, 1e5);
      gas.settings.stars = {.efficiency = 0.5, .feedback = Feedback::none};
      const double free_fall =
          std::sqrt(3 * std::numbers::pi / (32 * gas.settings.gravity.constant * gas.density));
      const double rate = hydrogen > 10 ? 0.5 / free_fall : 0;
      const double time = 0.08 * free_fall;
      gas.settings.time.max_step = time / steps;
      Driver driver = start(gas.particles, gas.settings);
      const auto count = static_cast<double>(gas.particles.size());
      const double suns_a_year = 1e5 * count * rate * myr / 1e6;
      EXPECT_NEAR(driver.report().star_formation_rate, suns_a_year, 0.01 * suns_a_year);

      driver.advance({.time = time});
      // The gas thins as it is used up, and the last few in a hundred of it fall below the threshold.
      const double expected = count * (1 - std::pow(1 + rate * time / 2, -2));
      const Particles now = state_of(driver);
      if (hydrogen != 11 || steps == 1) {
        EXPECT_NEAR(stars_in(now), expected, 3 * std::sqrt(expected)) << hydrogen << " " << steps;
      }
      EXPECT_NEAR(driver.report().stars_formed, 1e-5 * stars_in(now), 1e-9);
      const std::vector<double>& rates = now.extra.at("star_formation_rate");
      EXPECT_NEAR(std::reduce(rates.begin(), rates.end()), driver.report().star_formation_rate,
                  1e-6 * suns_a_year);
      for (std::size_t i = 0; i < now.size(); ++i) {
        const double born = now.extra.at("formation_time")[i];
        ASSERT_TRUE(now.type[i] == ParticleType::star ? born > 0 && born <= time : born == 0);
        ASSERT_FLOAT_EQ(now.extra.at("metallicity")[i], sim::solar_metallicity);
      }
    }
  }
}

TEST_P(StarsAtLength, InAnExpandingBoxTheLawHasThePhysicalDensityAndTime) {
  EvenGas gas(24, 1, 10, 1e8);
  gas.expand_from(0.25);
  gas.settings.stars.efficiency = 0.02;
  gas.settings.stars.feedback = Feedback::none;
  Driver driver = start(gas.particles, gas.settings);
  const double age = 2 / (3 * 0.07) * std::pow(0.25, 1.5);
  const double time = 12 * myr;
  driver.advance({.time = 0.25 * std::pow(1 + time / age, 2.0 / 3)});
  const double free_fall =
      std::sqrt(3 * std::numbers::pi / (32 * gas.settings.gravity.constant * 64 * gas.density));
  const double expected = static_cast<double>(gas.particles.size()) * 0.02 * time / free_fall;
  EXPECT_NEAR(stars_in(state_of(driver)), expected, 3 * std::sqrt(expected));
}

TEST_P(Stars, GiveBackMassMetalsAndMomentumOnceAndOnTime) {
  EvenGas gas(sized(10, 5), 1, 1e4, 1e5);
  gas.settings.stars.feedback = Feedback::dump;
  gas.settings.stars.supernova_energy = 1e49;
  gas.settings.cooling.metallicity = 0;
  gas.settings.time = {.max_step = 0.25 * myr, .levels = 3};
  gas.add_star({0.01, 0.02, 0.03}, {20, 0, 0}, 1e5, 0.6 * myr);
  gas.add_star({0.03, 0.02, gas.side - 0.01}, {0, -30, 0}, 2e5, 0.6 * myr);
  gas.add_star({0.2, 0.2, 0.2}, {}, 1e5, 0);
  Driver driver = start(gas.particles, gas.settings);
  const sim::StepReport first = driver.report();
  driver.advance({.time = 0.5 * myr});
  EXPECT_EQ(driver.report().supernova_energy, 0);
  driver.advance({.time = 1.5 * myr});

  const Particles now = state_of(driver);
  EXPECT_NEAR(driver.report().supernova_energy / (3e-5 * specific_energy / 100), 1, 1e-5);
  EXPECT_NEAR(driver.report().total_energy(), first.total_energy(), 0.01 * driver.report().supernova_energy);
  EXPECT_NEAR(std::reduce(now.mass.begin(), now.mass.end()), 1e-5 * static_cast<double>(now.size() + 1),
              1e-11);
  EXPECT_NEAR(now.mass[now.size() - 2], 2e-5 * (1 - 0.163), 1e-15);
  EXPECT_EQ(now.mass.back(), gas.particles.mass.back());
  EXPECT_NEAR(std::inner_product(now.mass.begin(), now.mass.end(), now.extra.at("metallicity").begin(), 0.0) /
                  (3e-5 * 0.029),
              1, 1e-5);
  EXPECT_LT(length(driver.report().momentum - first.momentum), 0.01 * 0.163 * length(first.momentum));
  EXPECT_EQ(std::ranges::max(now.extra.at("supernova_delay")), 0);
}

TEST_P(StarsAtLength, StochasticHeatingGivesTheSameEnergyInFewLargeParts) {
  EvenGas gas(24, 10, 100, 1e5);
  Dice dice(5);
  constexpr int stars = 600;
  for (int star = 0; star < stars; ++star)
    gas.add_star(gas.side / 2 * (dice.point() + Vector3d{1, 1, 1}), {}, 1e5, 1e-9);
  gas.settings.time.max_step = 1e-4 * myr;
  Driver driver = start(gas.particles, gas.settings);
  driver.advance({.steps = 2});
  const double heat =
      1.5e-10 * 3.16e7 / sim::detail::ionised_weight * sim::cgs::boltzmann_constant / sim::cgs::proton_mass;
  double events = 0;
  for (const double energy : state_of(driver).internal_energy) {
    events += std::round(energy / heat);
    ASSERT_NEAR(energy / heat, std::round(energy / heat), 0.1);
  }
  const double expected = stars * specific_energy / heat;
  EXPECT_NEAR(events, expected, 3 * std::sqrt(expected));
  EXPECT_NEAR(driver.report().supernova_energy / (events * 1e-5 * heat), 1, 0.03);
}

/// The mean radius of the shell, whose particles are those in the densest half of the jump.
double radius_of_shell(const Particles& particles, const Vector3d& centre, double density) {
  const double peak = std::ranges::max(particles.density);
  double sum = 0;
  double weights = 0;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    const double weight = std::max(particles.density[i] - (peak + density) / 2, 0.0);
    sum += weight * length(particles.position[i] - centre);
    weights += weight;
  }
  return sum / weights;
}

TEST_P(StarsAtLength, OneSupernovaInSleepingGasKeepsItsEnergyAndIsSedovsBlast) {
  for (const Feedback feedback : {Feedback::dump, Feedback::stochastic}) {
    EvenGas gas(40, 1, 10, 1e4);
    const Vector3d centre = gas.side * Vector3d{0.5031, 0.4969, 0.5053};
    gas.settings.stars.feedback = feedback;
    gas.settings.time = {.max_step = 0.5 * myr, .levels = 12};
    gas.add_star(centre, {}, 4e4, 1e-9);
    Driver driver = start(gas.particles, gas.settings);
    const double before = driver.report().total_energy();
    driver.advance({.steps = 1});
    const double exploded = driver.report().time;
    ASSERT_EQ(driver.report().supernova_energy, 0);
    driver.advance({.steps = 1});
    const double energy = driver.report().supernova_energy;
    ASSERT_GT(energy, 0);
    // R = 1.152 (E t² / rho)^(1/5) for gamma = 5/3 (Sedov 1959).
    const double radius = 0.42 * gas.side;
    driver.advance({.time = exploded + std::sqrt(std::pow(radius / 1.152, 5) * gas.density / energy)});
    const double error = (driver.report().total_energy() - before) / energy;
    const double shell = radius_of_shell(state_of(driver), centre, gas.density) / radius;
    EXPECT_NEAR(error, 0, 0.01);
    EXPECT_NEAR(shell, 1, 0.03);
    RecordProperty(feedback == Feedback::dump ? "dump" : "stochastic",
                   std::to_string(error) + " " + std::to_string(shell));
  }
}

TEST_P(StarsAtLength, OneThatComesDueInMidStepWakesItsGasFirst) {
  EvenGas gas(24, 1, 10, 1e4);
  gas.settings.stars.feedback = Feedback::dump;
  gas.settings.time = {.max_step = 1 * myr, .levels = 12};
  // A narrow well gives the star short steps, and is too light to stir the gas.
  const Vector3d centre = gas.side * Vector3d{0.5, 0.5, 0.5};
  gas.settings.external.centre = centre;
  gas.settings.external.point = {.mass = 1e-10, .radius = 1e-4};
  gas.add_star(centre + Vector3d{1e-5, 0, 0}, {}, 1e4, 0.3 * myr);
  Driver driver = start(gas.particles, gas.settings);
  const double before = driver.report().total_energy();
  driver.advance({.time = 1 * myr});
  const sim::StepReport& report = driver.report();
  EXPECT_EQ(report.step, 1);
  EXPECT_LT(report.updates, report.substeps * gas.particles.size() / 4);
  EXPECT_NEAR(report.supernova_energy / (1e-6 * specific_energy), 1, 1e-5);
  EXPECT_NEAR(report.total_energy(), before, 0.01 * report.supernova_energy);
  EXPECT_GT(report.kinetic, 0.15 * report.supernova_energy);
}

TEST_P(StarsAtLength, AStarOutsideTheGasStillFindsIt) {
  EvenGas gas(6, 1, 100, 1e5);
  gas.settings.box = {};
  gas.settings.stars.feedback = Feedback::dump;
  gas.settings.time.max_step = 0.01 * myr;
  gas.add_star({50, 0, 0}, {}, 1e5, 1e-9);
  Driver driver = start(gas.particles, gas.settings);
  driver.advance({.steps = 3});
  EXPECT_NEAR(driver.report().supernova_energy / (1e-5 * specific_energy), 1, 1e-5);
}

TEST_P(StarsAtLength, AllTheGasMayBeUsedUp) {
  EvenGas gas(3, 100, 100, 1e5);
  gas.settings.stars = {.efficiency = 1e6, .threshold = 0, .delay = 0.01};
  gas.settings.time.max_step = 0.01 * myr;
  Driver driver = start(gas.particles, gas.settings);
  const double before = driver.report().total_energy();
  driver.advance({.steps = 5});
  const Particles now = state_of(driver);
  EXPECT_EQ(stars_in(now), 27);
  EXPECT_EQ(std::ranges::max(now.extra.at("supernova_delay")), 0);
  EXPECT_NEAR(driver.report().total_energy() / before, 1, 1e-5);
}

TEST_P(StarsAtLength, MayBeTurnedOnLaterButOnlyWithWhatTheyNeed) {
  EvenGas gas(8, 100, 100, 1e5);
  gas.settings.time.max_step = 0.1 * myr;
  Driver driver = start(gas.particles, gas.settings);
  driver.advance({.steps = 1});
  EXPECT_FALSE(state_of(driver).extra.contains("metallicity"));
  Settings settings = gas.settings;
  settings.stars.efficiency = 5;
  driver.configure(settings);
  driver.advance({.steps = 1});
  EXPECT_GT(stars_in(state_of(driver)), 10);
  EXPECT_FLOAT_EQ(std::ranges::min(state_of(driver).extra.at("metallicity")), sim::solar_metallicity);

  Settings unitless = settings;
  unitless.units = {0, 0, 0};
  EXPECT_TRUE(is_refused([&] { driver.configure(unitless); }, {"units.length"}));
  settings.gas.eos = sim::EquationOfState::isothermal;
  settings.gas.sound_speed = 1;
  EXPECT_TRUE(is_refused([&] { driver.configure(settings); }, {"stars.feedback"}));
}

TEST_P(StarsAtLength, AGalaxysEnergyCloses) {
  const sim::Scene scene = hasty_galaxy(3000);
  Driver driver = start(scene.particles, scene.settings);
  const double before = driver.report().total_energy();
  driver.advance({.time = 10 * myr});
  const sim::StepReport& report = driver.report();
  EXPECT_GT(report.radiated, 0.1 * report.supernova_energy);
  EXPECT_NEAR(report.total_energy(), before, 0.01 * report.supernova_energy);
}

}  // namespace
}  // namespace starling::tests
