// Planets and stars in scenes: their structure, their settling, their impacts and their materials' keys.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "sim/generate/models.hpp"
#include "sim/host/words.hpp"
#include "sim/scene/labels.hpp"
#include "sim/simulation.hpp"
#include "tests/support/material_tables.hpp"
#include "tests/support/reference_data.hpp"
#include "tests/support/scratch.hpp"

namespace starling::tests {
namespace {

using sim::Vector3d;
using sim::detail::Structure;

class Bodies : public testing::Test {
 protected:
  using Keys = std::vector<std::string>;

  sim::Scene body(const std::string& model, Keys keys = {}) {
    keys.insert(keys.begin(), {"generate.count=1000", "generate.settle=0"});
    return sim::load_scene(scratch.write("body.toml", fmt::format("generate.model = \"{}\"\n", model)), keys);
  }

  static sim::Scene impact(Keys keys = {}) {
    keys.insert(keys.begin(),
                {"generate.count=1020", "component.target.settle=0", "component.impactor.settle=0"});
    return sim::load_scene("moon-impact", keys);
  }

  /// WoMa's constants.
  static sim::ModelRequest reference_planet() {
    sim::ModelRequest request{.gravitational_constant = 6.67408e-11, .mass = 0.887 * 5.9724e24};
    request.body.units = sim::detail::si_units;
    return request;
  }

  static double sum_over(const sim::Particles& particles, const std::function<double(std::size_t)>& term) {
    double sum = 0;
    for (std::size_t i = 0; i < particles.size(); ++i) sum += particles.mass[i] * term(i);
    return sum;
  }

  std::string saved(const sim::Scene& scene) {
    sim::write_snapshot(scratch / "saved.hdf5", scene.particles, sim::snapshot_labels(scene));
    return scratch / "saved.hdf5";
  }

  Scratch scratch;
};

TEST_F(Bodies, TheReferencePlanetIsWoMas) {
  SKIP_WITHOUT_REFERENCE_DATA();
  const Structure zones = sim::detail::planet_structure(reference_planet());
  EXPECT_NEAR(zones.back().radius / 6.03558e6, 1, 1e-3);
  EXPECT_NEAR(zones.front().pressure / 4.1711e11, 1, 5e-3);
  RecordProperty("worst", fmt::format("{:.6g} m, {:.6g} Pa", zones.back().radius, zones.front().pressure));
  std::ifstream file(reference_data() / "planets/proto-earth-profile.csv");
  int rows = 0;
  for (std::string line; std::getline(file, line);) {
    if (std::isdigit(line.front()) == 0) continue;
    const std::vector<std::string> cells = sim::detail::split_at_commas(line);
    const auto zone = std::ranges::lower_bound(zones.begin(), zones.end() - 1, std::stod(cells[0]), {},
                                               &sim::detail::Zone::radius);
    if (zone->material != std::stoul(cells[6])) continue;  // The interfaces are 600 m apart.
    EXPECT_NEAR(zone->density / std::stod(cells[2]), 1, 5e-3) << cells[0];
    ++rows;
  }
  EXPECT_GT(rows, 190);
}

// The virial theorem, 3 int P dV = -W, holds for any body in balance.
TEST_F(Bodies, EveryStructureIsInBalance) {
  sim::ModelRequest hot = reference_planet();
  hot.body.materials = "iron, basalt, Water";
  hot.body.fractions = {1, 2, 1};
  hot.body.is_adiabatic = true;
  hot.body.surface_temperature = 80;
  sim::ModelRequest star{.gravitational_constant = 2, .mass = 3, .radius = 5};
  star.body.index = 3;
  for (const auto& [zones, G] : {std::pair{sim::detail::planet_structure(hot), hot.gravitational_constant},
                                 {sim::detail::polytrope_structure(star), 2}}) {
    double pressure = 0;
    double gravity = 0;
    sim::detail::Zone under{};
    for (const sim::detail::Zone& zone : zones) {
      const double mass = zone.mass_within - under.mass_within;
      pressure += 3 * zone.pressure * mass / zone.density;
      gravity += G * (zone.mass_within + under.mass_within) * mass / (zone.radius + under.radius);
      under = zone;
    }
    EXPECT_NEAR(pressure / gravity, 1, 1e-3);
  }
}

// Chandrasekhar (1939), table 4: the central density over the mean.
TEST_F(Bodies, PolytropesAreLaneAndEmdens) {
  for (const auto [index, ratio] : {std::array{0.0, 1.0}, {1.0, 3.28987}, {1.5, 5.99071}, {3.0, 54.1825}}) {
    sim::ModelRequest request;
    request.body.index = index;
    EXPECT_NEAR(sim::detail::polytrope_structure(request).front().density * 4 * std::numbers::pi / 3 / ratio,
                1, 1e-3)
        << index;
  }
}

TEST_F(Bodies, ATableOfAPolytropeGivesThatPolytropeInAnyLayout) {
  std::string plain = "Radius against density\nr [km];Density [g/cm3]\n-;-\n";
  std::string mesa = "1 2\nmodel_number star_age\n5 1e9\n\n1 2 3\nzone logRho logR\n";
  for (int k = 1; k < 1000; ++k) {
    const auto density = [](int place) { return std::sin(std::numbers::pi * place / 1000) / place; };
    plain += fmt::format("{};{}\n", k, density(k));
    mesa += fmt::format("{} {} {}\n", k, std::log10(density(1000 - k)), std::log10(1000 - k));
  }
  const sim::Particles wanted = body("polytrope", {"generate.index=1", "generate.radius=2"}).particles;
  for (const std::string& text : {plain, mesa}) {
    const sim::Particles found =
        body("star", {"generate.radius=2", "generate.profile=" + scratch.write("profile", text).string()})
            .particles;
    const auto moment = [](const sim::Particles& star) {
      return sum_over(star, [&](std::size_t i) { return length(star.position[i]); });
    };
    const auto heat = [](const sim::Particles& star) {
      return sum_over(star, [&](std::size_t i) { return star.internal_energy[i]; });
    };
    EXPECT_NEAR(moment(found) / moment(wanted), 1, 3e-3);
    EXPECT_NEAR(heat(found) / heat(wanted), 1, 3e-3);
    EXPECT_NEAR(heat(found), 3.0 / 16, 1e-3) << "half of 3 G M² / ((5 - n) R)";
  }
  EXPECT_TRUE(is_refused([&] { body("star"); }, {"generate.profile"}));
  EXPECT_TRUE(is_refused(
      [&] {
        body("star",
             {"generate.profile=" + scratch.write("sheet", "r,rho\n0,9\n#N/A,8\n2,1\n3,0\n").string()});
      },
      {"line 3"}));
  EXPECT_TRUE(is_refused(
      [&] { body("star", {"generate.profile=" + scratch.write("bad", "r rho\n1 3\n3 2\n2 1\n").string()}); },
      {"bad", "radii must"}));
}

// With gamma = 5/3 and n = 1.5, omega² = 2.71 G M / R³; bench/impacts.py solves for it.
TEST_F(Bodies, ASettledPolytropeRestsAndThenPulsatesWithTheorysPeriod) {
  sim::Scene scene = body("polytrope", {"generate.count=3000", "generate.settle=10"});
  EXPECT_TRUE(mentions(scene.notes.back(), {"radius is 1", "settled"}));
  sim::Particles& star = scene.particles;
  sim::Simulation resting(star, scene.settings, sim::Device::cpu);
  resting.advance({.time = 1});
  EXPECT_LT(resting.report().kinetic, 1e-4 * -resting.report().potential);

  for (std::size_t i = 0; i < star.size(); ++i) star.velocity[i] = 0.02 * star.position[i];
  sim::Simulation ringing(star, scene.settings, sim::Device::cpu);
  const double period = 2 * std::numbers::pi / std::sqrt(2.71);
  const auto swells_at = [&](double periods) {
    ringing.advance({.time = periods * period});
    const sim::Particles now = ringing.snapshot();
    return sum_over(now, [&](std::size_t i) { return dot(now.position[i], now.velocity[i]); }) > 0;
  };
  EXPECT_TRUE(swells_at(0.97 * 1.25));
  EXPECT_FALSE(swells_at(1.03 * 1.25));
}

// The tide spreads the energies by G M R / r_t² = 100 about zero. Where that spread is even, the debris falls
// back as t^(-5/3) (Rees 1988, Nature 333, 523).
TEST_F(Bodies, HalfOfADisruptedStarIsBoundWithEvenlySpreadEnergies) {
  constexpr double count = 2000;
  const sim::Scene scene = sim::load_scene("tidal-disruption", {"generate.count=2000", "generate.settle=2"});
  sim::Simulation simulation(scene.particles, scene.settings, sim::Device::cpu);
  simulation.advance({.time = 20});
  const sim::Particles debris = simulation.snapshot();
  const auto share_between = [&](double low, double high) {
    return sum_over(debris, [&](std::size_t i) {
      const double energy =
          dot(debris.velocity[i], debris.velocity[i]) / 2 - 1e6 / length(debris.position[i]);
      return energy > low && energy < high ? 1 : 0;
    });
  };
  EXPECT_NEAR(share_between(-HUGE_VAL, 0), 0.5, 1.5 / std::sqrt(count));
  EXPECT_GT(share_between(-100, 100), 0.9);
  EXPECT_LT(share_between(-30, 30), 0.5);
  const double latest = share_between(-20, 0);
  EXPECT_NEAR(share_between(-40, -20), latest, 3 * std::sqrt(2 * latest / count));
}

TEST_F(Bodies, SpinFlattensAPlanetAndTooMuchIsRefused) {
  const sim::Particles planet = body("planet", {"generate.period=3 h", "generate.settle=4"}).particles;
  const auto squares = [&](double Vector3d::* axis) {
    return sum_over(planet, [&](std::size_t i) { return std::pow(planet.position[i].*axis, 2); });
  };
  // Maclaurin's even body is flattened by 5/4 Omega² R³ / G M, and Roche's point by 1/2; here that is 0.2.
  const double flattening =
      1 - std::sqrt(2 * squares(&Vector3d::z) / (squares(&Vector3d::x) + squares(&Vector3d::y)));
  EXPECT_GT(flattening, 0.1);
  EXPECT_LT(flattening, 0.25);
  EXPECT_NEAR(planet.velocity[700].y / planet.position[700].x, 2 * std::numbers::pi / 10'800, 1e-12);
  EXPECT_TRUE(is_refused([&] { body("planet", {"generate.period=2 h"}); }, {"generate.period", "fly apart"}));
}

TEST_F(Bodies, TheyTouchAtTheAngleSpeedAndTimeAskedFor) {
  const sim::Scene scene = impact({"component.impactor.mass=7.943e23", "component.impactor.impact.angle=30",
                                   "component.impactor.impact.speed=1.2"});
  const sim::Particles& all = scene.particles;
  sim::Particles pair{.type = {2, sim::ParticleType::halo},
                      .id = {1, 2},
                      .mass = {0, 0},
                      .position = {2, Vector3d{}},
                      .velocity = {2, Vector3d{}}};
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto own = static_cast<std::size_t>(all.extra.at("component")[i]);
    const double share = all.mass[i] / (pair.mass[own] += all.mass[i]);
    pair.position[own] += share * (all.position[i] - pair.position[own]);
    pair.velocity[own] += share * (all.velocity[i] - pair.velocity[own]);
  }
  EXPECT_NEAR(all.mass.front() / all.mass.back(), 1, 0.01) << "they share the count by their masses";
  sim::Settings settings;
  settings.gravity.constant = scene.settings.gravity.constant;
  settings.time.max_step = 1;
  sim::Simulation points(pair, settings, sim::Device::cpu);
  points.advance({.time = 3600});
  pair = points.snapshot();
  const Vector3d apart = pair.position[1] - pair.position[0];
  const Vector3d velocity = pair.velocity[1] - pair.velocity[0];
  EXPECT_NEAR(length(apart) / ((0.9474 + 0.5668) * 6.371e6), 1, 1e-3);
  EXPECT_NEAR(length(velocity) /
                  std::sqrt(2 * settings.gravity.constant * (pair.mass[0] + pair.mass[1]) / length(apart)),
              1.2, 1e-4);
  EXPECT_NEAR(cross(apart, velocity).z / length(apart) / length(velocity), 0.5, 1e-4);

  EXPECT_TRUE(is_refused([] { impact({"component.impactor.impact.speed=0.3"}); },
                         {"component.impactor.impact.time", "shorter"}));
  EXPECT_TRUE(is_refused([] { impact({"component.impactor.position=1,2,3"}); },
                         {"component.impactor.position", "impact"}));
  EXPECT_TRUE(is_refused([] { impact({"component.target.impact.angle=0"}); }, {"second component"}));
}

TEST_F(Bodies, ASurfaceThatBoilsIsTold) {
  const auto notes_at = [&](const char* kelvin) {
    return fmt::format("{}", fmt::join(body("planet", {"generate.materials=granite, water",
                                                       std::string("generate.surface_temperature=") + kelvin})
                                           .notes,
                                       " "));
  };
  EXPECT_TRUE(mentions(notes_at("400"), {"water is vapour", "generate.surface_temperature"}));
  EXPECT_FALSE(mentions(notes_at("80"), {"vapour"}));
}

TEST_F(Bodies, APlanetIsTheSameInAnyUnits) {
  const auto run = [&](const Keys& keys) {
    const sim::Scene scene = body("planet", keys);
    sim::Simulation simulation(scene.particles, scene.settings, sim::Device::cpu);
    simulation.advance({.time = 10 / scene.units.time()});
    return std::array{simulation.report().thermal * scene.units.of({0, 1, 2}),
                      simulation.report().kinetic * scene.units.of({0, 1, 2}),
                      simulation.snapshot().extra.at("temperature").front()};
  };
  const std::array in_si = run({});
  const std::array in_others = run({"units.length=1 AU", "units.mass=1 Msun", "units.velocity=1 km/s"});
  for (std::size_t k = 0; k < in_si.size(); ++k) EXPECT_NEAR(in_others.at(k) / in_si.at(k), 1, 1e-3) << k;
  EXPECT_TRUE(is_refused([&] { body("planet", {"units.G=1"}); }, {"units"}));
}

TEST_F(Bodies, WoMasFileRunsAsItIsAndHoldsTogether) {
  SKIP_WITHOUT_REFERENCE_DATA();
  const sim::Scene scene = sim::load_scene(reference_data() / "planets/proto-earth-woma.hdf5");
  EXPECT_EQ(scene.settings.gas.eos, sim::EquationOfState::materials);
  sim::Simulation simulation(scene.particles, scene.settings, sim::Device::cpu);
  const double potential = simulation.report().potential;
  simulation.advance({.time = 3000});
  EXPECT_NEAR(simulation.report().potential / potential, 1, 0.02);
  EXPECT_NEAR(potential * scene.units.of({0, 1, 2}) / -2.1217e39, 1, 0.02);
}

TEST_F(Bodies, AScenesOwnMaterialGoesThroughItsSnapshots) {
  const std::string olivine =
      "material.olivine.tillotson=[3500, 0.5, 1.4, 1.31e11, 4.9e10, 5.5e8, 4.5e6, 1.45e7, 5, 5, 1000]";
  const sim::Scene scene = body("planet", {olivine, "material.olivine.id=190",
                                           "generate.materials=100, Olivine", "picture.opaque=false"});
  EXPECT_EQ(scene.particles.extra.at("material").back(), 190);
  const sim::Scene again = sim::load_scene(saved(scene));
  EXPECT_EQ(again.settings.materials, scene.settings.materials);
  EXPECT_EQ(again.particles.extra.at("material"), scene.particles.extra.at("material"));
  EXPECT_EQ(sim::lasting_keys(again), sim::lasting_keys(scene));

  EXPECT_TRUE(is_refused([&] { body("planet", {olivine}); }, {"material.olivine", "id"}));
  EXPECT_TRUE(
      is_refused([&] { body("planet", {"material.iron.tillotson=[7800, 0.5]"}); }, {"material.iron", "11"}));
  EXPECT_TRUE(is_refused(
      [&] {
        body("planet", {"material.iron.tillotson=[7.8, 0.5, 1.5, 1e12, 1e12, 9e10, 2e10, 8e10, 5, 5, 4e6]"});
      },
      {"SI"}));
  EXPECT_TRUE(
      is_refused([&] { body("planet", {"generate.materials=iron, cheese"}); }, {"cheese", "granite"}));
  EXPECT_TRUE(
      is_refused([&] { body("planet", {"generate.materials=iron, granite, ice"}); }, {"generate.fractions"}));
  EXPECT_TRUE(is_refused([&] { body("planet", {"gas.eos=ideal"}); }, {"gas.eos"}));
}

TEST_F(Bodies, AMissingTableIsNamedAndItsFileCanStillBeShown) {
  sim::Scene scene = body("planet");
  scene.particles.extra["material"].back() = 400;
  const std::string file = saved(scene);
  EXPECT_TRUE(
      is_refused([&] { sim::load_scene(file); }, {"forsterite", "ANEOS_forsterite_S19.txt", "gas.tables"}));
  const sim::Scene shown = sim::load_scene(file, {}, {.only_to_show = true});
  EXPECT_TRUE(mentions(shown.why_it_cannot_run, {"ANEOS_forsterite_S19.txt"}));
  EXPECT_GT(sim::Simulation(shown.particles, shown.settings, sim::Device::cpu).snapshot().density.front(), 0);

  scratch.write("elsewhere/ANEOS_forsterite_S19.txt", table_of_ideal_gas());
  EXPECT_EQ(
      sim::load_scene(file, {"gas.tables=" + (scratch / "elsewhere").string()}).settings.materials.at(0).id,
      400);
  scratch.write("ANEOS_forsterite_S19.txt", table_of_ideal_gas().substr(0, 100));
  EXPECT_TRUE(is_refused([&] { sim::load_scene(file); }, {"ANEOS_forsterite_S19.txt", "numbers"}));
  scene.particles.extra["material"].back() = 200;
  EXPECT_TRUE(is_refused([&] { sim::load_scene(saved(scene)); }, {"material 200", "[material.NAME]"}));
}

TEST_F(Bodies, ARunWithoutThemStoresNoneOfTheirKeys) {
  sim::Scene scene = sim::load_scene("evrard", {"generate.count=100"});
  for (const auto& [key, numbers] : sim::lasting_keys(scene))
    EXPECT_FALSE(sim::detail::is_listed(key,
                                        " gas.correct_interfaces gas.max_smoothing_length gas.disc_alpha "
                                        "picture.opaque picture.cut_away ") ||
                 key.starts_with("material."));
  scene.particles.extra["material"].resize(scene.particles.size());
  EXPECT_TRUE(sim::load_scene(saved(scene)).particles.extra.empty()) << "SWIFT's ID for its ideal gas is 0";
}

}  // namespace
}  // namespace starling::tests
