// The table of fields: what a run allocates, and that each row reaches snapshots and checkpoints.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <set>

#include "sim/io/checkpoint/checkpoint.hpp"
#include "sim/io/snapshot.hpp"
#include "sim/io/storage/checksum.hpp"
#include "sim/io/storage/hdf5.hpp"
#include "sim/particles/columns.hpp"
#include "sim/particles/unpack.hpp"
#include "sim/scene/gas_quantities.hpp"
#include "tests/sim/engines.hpp"
#include "tests/sim/planets.hpp"
#include "tests/support/scratch.hpp"

namespace starling::tests {
namespace {

using sim::WithForces;
using sim::detail::Field;
using sim::detail::fields;
using Names = std::set<std::string_view>;

Names fields_of(const Driver& driver) {
  Names names;
  for (const Field& field : fields) {
    if (field.array_in(driver.backend().particles()) != nullptr) names.insert(field.name);
  }
  return names;
}

TEST(FieldTable, NamesAndArraysAreDistinctAndSuitTheirUses) {
  Names names;
  sim::detail::ParticleArrays arrays{};
  std::byte somewhere{};
  for (const Field& field : fields) {
    EXPECT_TRUE(names.insert(field.name).second) << field.name;
    EXPECT_EQ(field.array_in(arrays), nullptr) << field.name;
    field.point_at(arrays, &somewhere);
    EXPECT_TRUE(!is_extra(field) || field.columns == 1) << field.name << " does not fit `Particles::extra`";
    EXPECT_TRUE(field.is_shown() || (field.dataset.empty() && !field.is_input)) << field.name;
  }
}

TEST(FieldTable, StoredChoicesOfColourKeepTheirMeaning) {
  const std::vector<std::string_view> released{"column",          "density",     "temperature",
                                               "pressure",        "speed",       "smoothing-length",
                                               "internal-energy", "sound-speed", "viscosity-alpha"};
  EXPECT_TRUE(
      std::ranges::equal(released, std::span(sim::detail::gas_quantity_names).first(released.size())));
}

TEST(FieldTable, ARunHasOnlyTheFieldsThatItUses) {
  Settings settings = softened(0.1);
  Driver driver = start_on(Engine::cpu, generated("plummer", 50), settings);
  const Names least{"position", "velocity",          "mass",    "type",      "level",
                    "origin",   "last_acceleration", "gravity", "step_bound"};
  EXPECT_EQ(fields_of(driver), least);
  settings.external.point.mass = 1;
  driver.configure(settings);
  EXPECT_TRUE(fields_of(driver).contains("external"));
  driver.configure(softened(0.1));
  EXPECT_EQ(fields_of(driver), least);
}

TEST(FieldTable, AProgramMayResizeTheMembersWithoutKnowingOfExtraFields) {
  Particles particles = stirred_cloud(40);
  particles.extra = {{"component", std::vector<double>(40, 2)}, {"pressure", std::vector<double>(40, 1)}};
  add(particles, {});
  const Scratch scratch;
  sim::write_snapshot(scratch / "grown.hdf5", particles, {});
  EXPECT_FALSE(
      start_on(Engine::cpu, particles, softened(0.1)).snapshot(WithForces::no).extra.contains("component"));

  particles.extra = {{"component", std::vector<double>(41, 0.5)}};
  EXPECT_THROW(start_on(Engine::cpu, particles, softened(0.1)), std::runtime_error);
  particles.extra = {{"colour", std::vector<double>(41)}};
  EXPECT_THROW(start_on(Engine::cpu, particles, softened(0.1)), std::runtime_error);
}

class Fields : public OnEngine {
 protected:
  /// With every feature, and in units that are not the solver's.
  static Driver evolved(sim::EquationOfState eos) {
    Particles cloud = stirred_cloud(sized(1000, 100));
    for (std::size_t i = 0; i < cloud.size(); ++i) {
      cloud.id[i] = ~cloud.id[i];
      cloud.mass[i] *= 40;
      cloud.extra["sink_radius"].push_back(0);
      cloud.extra["component"].push_back(static_cast<double>(i % 300));
    }
    Settings settings = softened(0.05);
    settings.gas = {.gamma = gamma, .eos = eos, .sound_speed = 0.7, .critical_density = 30};
    settings.time.levels = 2;
    settings.sinks.radius = 0.01;
    settings.external.hernquist = {1, 1};
    Driver driver = start(cloud, settings);
    driver.advance({.steps = 1});
    const Particles now = driver.snapshot(WithForces::no);
    EXPECT_TRUE(now.id == cloud.id && now.extra.at("component") == cloud.extra["component"]);
    return driver;
  }

  static constexpr double gamma = 1.4;
};
ON_EVERY_ENGINE(Fields);

TEST_P(Fields, PressureAndSoundSpeedFollowEachEquationOfState) {
  using enum sim::EquationOfState;
  for (const sim::EquationOfState eos : {ideal, isothermal, barotropic}) {
    const Particles gas = evolved(eos).snapshot(WithForces::no);
    for (std::size_t i = 0; i < gas.size(); ++i) {
      const double rho = gas.density[i];
      const double pressure = eos == ideal
                                  ? (gamma - 1) * rho * gas.internal_energy[i]
                                  : 0.49 * rho * (eos == barotropic ? 1 + std::pow(rho / 30, gamma - 1) : 1);
      const double c = gas.extra.at("sound_speed")[i];
      ASSERT_NEAR(gas.extra.at("pressure")[i], pressure, 1e-5 * pressure);
      ASSERT_NEAR(rho * c * c, (eos == isothermal ? 1 : gamma) * pressure, 1e-5 * pressure);
    }
  }
}

TEST_P(Fields, EveryRowReachesCheckpointsAndEveryShownOneSnapshots) {
  // Only a run of billions starts with long origins.
  const Driver small = evolved(sim::EquationOfState::ideal);
  sim::detail::SavedState state = small.save();
  state.arrays["long_origin"] = sim::detail::SavedArray::of(origins_in(state));
  Driver driver = resume_on(GetParam(), state, small.settings());
  Settings settings = small.settings();
  // No one run can have all fields.
  const Scratch scratch;
  std::set<std::string_view> stored_fields;
  const auto store = [&](const Driver& run) {
    sim::write_checkpoint(scratch / "new", scratch / "old", {run.save(), {}, {}, "test", {}});
    const sim::detail::SavedState saved = sim::read_checkpoint(scratch / "new").state;
    for (const Field& field : fields) {
      if (saved.arrays.contains(field.name)) stored_fields.insert(field.name);
    }
    expect_same_bits(unpack_particles(saved), run.snapshot(WithForces::no));
  };
  const sim::Scene planets = touching_planets(200, {"gas.correct_interfaces=true"});
  store(start(planets.particles, planets.settings));
  const sim::Scene disc = sim::load_scene("planet-disc", {"generate.count=100", "gas.disc_alpha=0.1"});
  store(start(disc.particles, disc.settings));
  settings.gas.scheme = sim::GasScheme::matrix;
  settings.cooling.kind = sim::Cooling::metals;
  settings.stars.efficiency = 0.01;
  driver.configure(settings);
  store(driver);
  ASSERT_EQ(stored_fields.size(), fields.size());
  const Particles particles = driver.snapshot(WithForces::no);
  const std::vector<double>& alpha = particles.extra.at("viscosity_alpha");
  EXPECT_GT(std::ranges::max(alpha), 0);
  EXPECT_LE(std::ranges::max(alpha), driver.settings().gas.viscosity);

  sim::write_snapshot(scratch / "snapshot", particles, {});
  const auto file = sim::hdf5::Object::open_file(scratch / "snapshot");
  for (auto [name, values] : particles.extra) {
    const Field& field = sim::detail::field_named(name);
    if (field.dataset.empty() || name == "sink_radius") continue;
    const bool is_of_gas = sim::detail::includes(field.carriers, ParticleType::gas);
    std::size_t i = 0;
    std::erase_if(values, [&](double) {
      return particles.type[i++] != (is_of_gas ? ParticleType::gas : ParticleType::star);
    });
    std::vector<double> stored(values.size());
    file.child(is_of_gas ? "PartType0" : "PartType4")
        ->child(std::string(field.dataset))
        .value()
        .read(std::span(stored));
    EXPECT_EQ(stored, values) << name;
  }
  EXPECT_FALSE(file.child("PartType4")->child("Pressure"));
}

TEST_P(Fields, ACheckpointWithAFieldFromALaterReleaseIsRefusedByName) {
  const Scratch scratch;
  sim::write_checkpoint(scratch / "new", scratch / "old",
                        {evolved(sim::EquationOfState::ideal).save(), {}, {}, "test", {}});
  const hid_t file = H5Fopen((scratch / "new").c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
  ASSERT_GE(
      H5Lmove(file, "Checkpoint/State/balsara", file, "Checkpoint/State/flavour", H5P_DEFAULT, H5P_DEFAULT),
      0);
  H5Fclose(file);
  std::fstream(scratch / "new") << fmt::format("Starling checkpoint, CRC-32 {:08x}\n",
                                               sim::detail::checksum_of(scratch / "new", 512));
  EXPECT_THAT([&] { sim::read_checkpoint(scratch / "new"); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("flavour: use a newer one")));
}

TEST_P(Fields, GravityAloneIsThatOfASimulationHoweverLittleRoomItStartsWith) {
  using namespace sim::detail;
  Particles stars = generated("plummer", sized(3000, 300));
  stars.position[0] = {1e9, 0, 0};  // which needs the fine keys
  const Driver driver = start(stars, softened(0.01));
  const Particles expected = driver.snapshot(WithForces::yes);

  primitives::Memory& memory = driver.backend().memory();
  const auto count = static_cast<Index>(stars.size());
  const primitives::Buffer<Vector3d> positions(memory, std::span<const Vector3d>(stars.position));
  const primitives::Buffer<double> masses(memory, std::span<const double>(stars.mass));
  const primitives::Buffer<Vector3d> accelerations(memory, count);
  const primitives::Buffer<double> potentials(memory, count);
  auto bounds = sim::Box<double>::empty();
  for (const Vector3d& position : stars.position)
    bounds = sim::Enclose{}(bounds, sim::Box<double>::around(position));
  const GravityJob job{{{.data = positions.data(), .rows = count, .row_stride = 3, .column_stride = 1},
                        {.data = masses.data(), .rows = count}},
                       bounds,
                       driver.units(),
                       1,
                       0,
                       {accelerations.data()},
                       {potentials.data()}};

  const auto alone = tests::backends_on(GetParam()).point_gravity(count, {1, 1}, Checks::on);
  alone->configure(driver.units().convert(driver.settings()));
  for (const MacGuess guess : {MacGuess::same, MacGuess::found})
    EXPECT_EQ(alone->evaluate(job, guess, [] {}).first_broken, no_point);
  EXPECT_TRUE(accelerations.download() == expected.acceleration);
  EXPECT_TRUE(potentials.download() == expected.potential);
}

}  // namespace
}  // namespace starling::tests
