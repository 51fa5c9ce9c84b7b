// Rock and ice: their equations of state beside WoMa's, and the solver with them.
#include <fstream>

#include "sim/generate/models.hpp"
#include "sim/host/words.hpp"
#include "sim/io/material_table_file.hpp"
#include "sim/materials/catalogue.hpp"
#include "tests/sim/engines.hpp"
#include "tests/sim/planets.hpp"
#include "tests/support/material_tables.hpp"
#include "tests/support/reference_data.hpp"
#include "tests/support/scratch.hpp"

namespace starling::tests {
namespace {

using sim::detail::MaterialTable;
using sim::detail::Substance;

/// Cells that are words read as zero.
std::vector<std::vector<double>> planetary_rows(const std::string& name) {
  std::vector<std::vector<double>> rows;
  std::ifstream file(reference_data() / "planets" / name);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#') || line.starts_with("material,")) continue;
    std::vector<double>& row = rows.emplace_back();
    for (const std::string& cell : sim::detail::split_at_commas(line))
      row.push_back(std::strtod(cell.c_str(), nullptr));
  }
  EXPECT_GT(rows.size(), 10);
  return rows;
}

class Shelf {
 public:
  explicit Shelf(const std::vector<sim::Material>& own = {}) : all_(own, 5.0 / 3) {}

  template <class Real>
  [[nodiscard]] Substance<Real> find(double id) const {
    const std::vector<Substance<Real>> substances = all_.reading<Real>(all_.numbers().data());
    return substances.at(std::ranges::find(substances, id, &Substance<Real>::id) - substances.begin());
  }

 private:
  sim::detail::Substances all_;
};

sim::Material table_in(const std::filesystem::path& path, std::uint64_t id) {
  return {"table", id, {}, std::make_shared<MaterialTable>(sim::detail::read_material_table(path))};
}

TEST(Tillotson, PressuresAndSoundSpeedsAreWoMasAndSwifts) {
  SKIP_WITHOUT_REFERENCE_DATA();
  const Shelf shelf;
  for (const std::vector<double>& row : planetary_rows("tillotson.csv")) {
    const auto [pressure, speed] = shelf.find<double>(row[1]).at(row[3], row[4]);
    EXPECT_NEAR(pressure, row[5], 1e-5 * row[5]) << row[1] << " " << row[3] << " " << row[4];
    EXPECT_NEAR(speed, row[7], 1e-5 * row[7]) << row[1] << " " << row[3] << " " << row[4];
    // In single precision a density's last bit is worth 1e-7 of rho c².
    const auto single = shelf.find<float>(row[1]).at(static_cast<float>(row[3]), static_cast<float>(row[4]));
    EXPECT_NEAR(single.pressure, row[5], 1e-5 * row[3] * row[7] * row[7]);
    EXPECT_NEAR(single.sound_speed, row[7], 1e-4 * row[7]);
  }
}

TEST(Tillotson, TheColdCurveIsWoMasToAKelvin) {
  SKIP_WITHOUT_REFERENCE_DATA();
  const Shelf shelf;
  for (const std::vector<double>& row : planetary_rows("tillotson-cold-curve.csv")) {
    const Substance<double> substance = shelf.find<double>(row[1]);
    EXPECT_NEAR(substance.temperature(row[2], row[3] + 500 * substance.tillotson.heat_capacity), 500, 1)
        << row[1] << " " << row[2];
  }
}

TEST(Tillotson, SoundIsTheAdiabatsSlopeAndAnyStateIsFinite) {
  const Shelf shelf;
  for (const double id : {100, 101, 102, 103, 104}) {
    const Substance<double> substance = shelf.find<double>(id);
    for (const auto [eta, u] : {std::array{1.3, 1e6}, {2.5, 3e7}, {0.7, 1e9}}) {
      const double rho = eta * substance.tillotson.rho0;
      const auto [pressure, speed] = substance.at(rho, u);
      const auto moved = [&, energy = u, p = pressure](double step) {
        return substance.at(rho + step, energy + p / rho / rho * step).pressure;
      };
      EXPECT_NEAR(speed * speed, (moved(0.01) - moved(-0.01)) / 0.02, 1e-5 * speed * speed)
          << id << " " << eta;
    }
    for (int power = -20; power <= 6; ++power) {
      for (const float u : {-1e5F, 0.0F, 1e3F, 4e6F, 1e12F}) {
        const auto [pressure, speed] =
            shelf.find<float>(id).at(std::pow(10.0F, static_cast<float>(power)), u);
        EXPECT_TRUE(pressure >= 0 && std::isfinite(pressure) && speed > 0 && std::isfinite(speed))
            << id << " " << power << " " << u;
      }
    }
  }
}

TEST(MaterialTables, LookUpsInSwiftsOwnAreThoseOfItsMethod) {
  SKIP_WITHOUT_REFERENCE_DATA();
  const char* const folder = std::getenv("STARLING_TEST_TABLES");
  if (folder == nullptr) GTEST_SKIP() << "no tables: set STARLING_TEST_TABLES to WoMa's data folder";
  std::vector<sim::Material> tables;
  for (const sim::detail::KnownMaterial& known : sim::detail::known_materials()) {
    if (!known.file.empty()) tables.push_back(table_in(std::filesystem::path(folder) / known.file, known.id));
  }
  const Shelf shelf(tables);
  double worst = 0;
  for (const std::vector<double>& row : planetary_rows("table-lookups.csv")) {
    const Substance<float> substance = shelf.find<float>(row[1]);
    const auto rho = static_cast<float>(row[2]);
    const auto u = static_cast<float>(row[3]);
    for (const double ratio :
         {substance.at(rho, u).pressure / row[4], substance.at(rho, u).sound_speed / row[5],
          substance.temperature(rho, u) / row[6]})
      worst = std::max(worst, std::abs(ratio - 1));
  }
  EXPECT_LT(worst, 1e-3);
  RecordProperty("worst", fmt::format("{:.2g}", worst));
}

TEST(MaterialTables, APowerLawIsExactWithinTheTableAndBeyondIt) {
  const Scratch scratch;
  const Shelf shelf({table_in(scratch.write("gas.txt", table_of_ideal_gas()), 900)});
  const Substance<double> gas = shelf.find<double>(900);
  for (const double rho : {1e-5, 1e-3, 7.0, 1e4, 1e5}) {
    for (const double kelvin : {11.0, 300.0, 5e4, 1e7}) {
      EXPECT_NEAR(gas.at(rho, 1000 * kelvin).pressure / (500 * rho * kelvin), 1, 1e-5);
      EXPECT_NEAR(gas.at(rho, 1000 * kelvin).sound_speed / std::sqrt(750 * kelvin), 1, 1e-5);
      EXPECT_NEAR(gas.temperature(rho, 1000 * kelvin) / kelvin, 1, 1e-5);
      EXPECT_NEAR(gas.density(500 * rho * kelvin, kelvin, 1, 1e-9, 1e9) / rho, 1, 1e-5);
    }
  }
  EXPECT_NEAR(gas.at(1, 5).pressure, 5000, 0.1) << "below the least energy it takes the lowest nodes";
  EXPECT_EQ(gas.at(1, -1).pressure, 0);
}

TEST(MaterialTables, ADamagedOneIsNamedWithItsFault) {
  const Scratch scratch;
  const std::string whole = table_of_ideal_gas();
  const auto replaced = [&](const std::string& part, const std::string& by) {
    return std::string(whole).replace(whole.find(part), part.size(), by);
  };
  for (const auto& [text, cause] :
       {std::pair<std::string, std::string>{whole.substr(0, whole.size() - 30), "has 57 numbers"},
        {whole + "1 2 3 4\n", "this has 61"},
        {replaced("1 50", "50 1"), "densities must rise"},
        {replaced("300 1e6", "nan 1e6"), "line 6"},
        {"x,y,z\n1,2,3\n", "no SESAME-style table"}}) {
    EXPECT_TRUE(is_refused(
        [&, &content = text] { sim::detail::read_material_table(scratch.write("rock.txt", content)); },
        {"rock.txt", cause}));
  }
}

using Materials = OnEngine;
ON_EVERY_ENGINE(Materials);
using RealMaterials = OnEngine;
ON_REAL_ENGINES(RealMaterials);

TEST_P(Materials, EachParticleHasTheStateOfItsOwn) {
  const sim::Scene scene = touching_planets(sized(3000, 400));
  Driver driver = start(scene.particles, scene.settings);
  driver.advance({.steps = 2});
  const Particles now = driver.snapshot(sim::WithForces::no);
  const Shelf shelf;
  const std::array substances{shelf.find<double>(100), shelf.find<double>(101)};
  for (std::size_t i = 0; i < now.size(); ++i) {
    const Substance<double>& substance =
        substances.at(static_cast<std::size_t>(now.extra.at("material")[i]) - 100);
    const auto [pressure, speed] = substance.at(now.density[i], now.internal_energy[i]);
    ASSERT_NEAR(now.extra.at("pressure")[i], pressure, 1e-5 * now.density[i] * speed * speed);
    ASSERT_NEAR(now.extra.at("sound_speed")[i], speed, 1e-4 * speed);
    ASSERT_NEAR(now.extra.at("temperature")[i], substance.temperature(now.density[i], now.internal_energy[i]),
                0.5);
  }
}

// The same gas goes through the plain loop, the materials' loop and a table. Only the viscosity, whose
// numbers have 8 bits in the second, may differ.
TEST_P(Materials, AnIdealGasIsTheSameAsAMaterialAndAsATable) {
  const Scratch scratch;
  Particles cloud = stirred_cloud(sized(2000, 200));
  for (std::size_t i = 0; i < cloud.size(); ++i) {
    cloud.velocity[i] = 1000 * cloud.velocity[i];
    cloud.internal_energy[i] = 1e6 * (0.1 + cloud.internal_energy[i]);
  }
  Settings settings = softened(0.02);
  settings.units = sim::detail::si_units;
  settings.gas = {.gamma = 1.5, .viscosity = 1, .viscosity_floor = 1, .conduction = 0};
  const auto run = [&] {
    Driver driver = start(cloud, settings);
    const double step = driver.report().limit.step / 2;
    driver.advance({.time = step});
    return std::pair{step, driver.snapshot(sim::WithForces::no)};
  };
  const auto [step, plain] = run();
  settings.gas.eos = sim::EquationOfState::materials;
  settings.materials = {table_in(scratch.write("gas.txt", table_of_ideal_gas()), 900)};
  for (const double id : {0, 900}) {
    cloud.extra["material"].assign(cloud.size(), id);
    Driver driver = start(cloud, settings);
    driver.advance({.time = step});
    const Particles found = driver.snapshot(sim::WithForces::no);
    double error = 0;
    double change = 0;
    for (std::size_t i = 0; i < cloud.size(); ++i) {
      error += length(found.velocity[i] - plain.velocity[i]);
      change += length(plain.velocity[i] - cloud.velocity[i]);
    }
    EXPECT_LT(error, change / 128) << id;
  }
}

TEST_P(RealMaterials, AnImpactKeepsItsEnergyAndAngularMomentum) {
  for (const std::vector<std::string>& keys :
       {std::vector<std::string>{}, {"time.levels=4", "gas.correct_interfaces=true"}}) {
    const sim::Scene scene = touching_planets(2000, keys);
    Driver driver = start(scene.particles, scene.settings);
    const sim::StepReport first = driver.report();
    driver.advance({.time = 4000});
    EXPECT_GT(driver.report().thermal, 1.5 * first.thermal);
    EXPECT_NEAR(driver.report().total_energy() / first.total_energy(), 1, 3e-3);
    EXPECT_NEAR(driver.report().angular_momentum.z / first.angular_momentum.z, 1, 1e-3);
  }
}

TEST_P(Materials, EjectaReachNoFartherThanTheLimitAndAreNoFault) {
  sim::Scene scene = touching_planets(sized(1000, 300), {"gas.max_smoothing_length=9000 km"});
  scene.particles.position.back() = {1e8, 0, 0};
  Driver driver = start(scene.particles, scene.settings);
  driver.advance({.steps = 1});
  const Particles now = driver.snapshot(sim::WithForces::no);
  EXPECT_NEAR(now.smoothing_length.back(), 9e6, 1);
  EXPECT_NEAR(now.density.back() / (8 / std::numbers::pi * now.mass.back() / std::pow(9e6, 3)), 1, 1e-5);
  EXPECT_EQ(driver.report().lacking_neighbours, 0);
}

// Without it the top of the core, the bottom of the mantle and the surface are off by 10% to 20%
// (Ruiz-Bonilla et al. 2022).
TEST_P(Materials, TheCorrectionMendsTheDensitiesAtInterfacesAndSurfaces) {
  const std::size_t count = sized(8000, 1500);
  sim::ModelRequest request{.count = count,
                            .gravitational_constant = 6.6743e-11,
                            .gas = {.eos = sim::EquationOfState::materials},
                            .mass = 5.3e24};
  request.body.units = sim::detail::si_units;
  const Particles planet = sample_in_shells(sim::detail::planet_structure(request), request);
  const auto errors = [&](bool corrects) {
    Settings settings{
        .gravity = {.constant = 0},
        .gas = {.conduction = 0, .eos = sim::EquationOfState::materials, .corrects_interfaces = corrects},
        .time = {},
        .box = {},
        .external = {},
        .sinks = {},
        .units = sim::detail::si_units};
    const Particles found = start(planet, settings).snapshot(sim::WithForces::no);
    const auto mean_error = [&](std::size_t first) {
      double sum = 0;
      for (std::size_t i = first; i < first + 50; ++i) sum += found.density[i] / planet.density[i] - 1;
      return std::abs(sum / 50);
    };
    return std::array{mean_error(3 * count / 10 - 50), mean_error(3 * count / 10), mean_error(count - 50)};
  };
  const std::array plain = errors(false);
  const std::array mended = errors(true);
  for (std::size_t shell = 0; shell < plain.size(); ++shell) {
    EXPECT_GT(plain.at(shell), 0.08) << shell;
    EXPECT_LT(mended.at(shell), plain.at(shell) / 2) << shell;
    RecordProperty(fmt::format("shell{}", shell),
                   fmt::format("{:.3f} to {:.3f}", plain.at(shell), mended.at(shell)));
  }
}

TEST(MaterialSettings, WhatWouldRunRockAsGasIsRefused) {
  const sim::Scene scene = touching_planets(400);
  const auto refused = [&](const auto& change, const std::vector<std::string>& words) {
    sim::Scene changed = scene;
    change(changed);
    return is_refused([&] { start_on(Engine::cpu, changed.particles, changed.settings); }, words);
  };
  EXPECT_TRUE(refused([](sim::Scene& s) { s.settings.gas.eos = sim::EquationOfState::ideal; },
                      {"material 100", "gas.eos"}));
  EXPECT_TRUE(
      refused([](sim::Scene& s) { s.particles.extra["material"][7] = 400; }, {"particle 8", "material 400"}));
  EXPECT_TRUE(refused([](sim::Scene& s) { s.settings.units = {0, 0, 0}; }, {"units.length"}));
  EXPECT_TRUE(refused([](sim::Scene& s) { s.settings.gas.conduction = 1; }, {"gas.conduction"}));
  EXPECT_TRUE(refused([](sim::Scene& s) { s.settings.sinks.radius = 1; }, {"sinks"}));
  Settings plain = scene.settings;
  plain.gas.eos = sim::EquationOfState::ideal;
  EXPECT_TRUE(is_refused([&] { start_on(Engine::cpu, scene.particles, scene.settings).configure(plain); },
                         {"during a run"}));
}

}  // namespace
}  // namespace starling::tests
