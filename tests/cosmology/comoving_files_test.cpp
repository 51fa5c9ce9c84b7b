// One box in each code's conventions must give the same run.
#include <numbers>

#include "sim/io/export.hpp"
#include "sim/io/storage/hdf5.hpp"
#include "sim/particles/periodic_box.hpp"
#include "sim/scene/labels.hpp"
#include "sim/simulation.hpp"
#include "tests/cosmology/tables.hpp"

namespace starling::tests {
namespace {

class ComovingFile : public testing::Test {
 protected:
  /// In sides of the box, as they stand a little later.
  static std::vector<Vector3d> evolved(const sim::Scene& scene) {
    sim::Settings settings = scene.settings;
    settings.gravity.softening.fill(settings.box.size.x / 100);
    sim::Simulation simulation(scene.particles, settings, sim::Device::cpu);
    simulation.advance({.time = 0.15});
    std::vector<Vector3d> positions = simulation.snapshot().position;
    for (Vector3d& x : positions) x = 1 / settings.box.size.x * x;
    return positions;
  }

  /// They move by a hundred times the limit.
  void expect_same_run(const sim::Scene& scene) const {
    const std::vector<Vector3d> expected = evolved(box);
    const std::vector<Vector3d> found = evolved(scene);
    for (std::size_t i = 0; i < found.size(); ++i)
      ASSERT_LT(length(sim::detail::PeriodicBox{{1, 1, 1}}.nearest(found[i] - expected[i])), 3e-5);
  }

  [[nodiscard]] std::filesystem::path write(const std::string& name, const sim::Particles& particles,
                                            const sim::SnapshotLabels& labels) const {
    sim::export_format_for(name, "").write({scratch / name, particles, labels, name.ends_with(".dat")});
    return scratch / name;
  }

  [[nodiscard]] sim::Particles scaled(double length, double mass, double velocity) const {
    sim::Particles particles = box.particles;
    for (Vector3d& x : particles.position) x = length * x;
    for (double& m : particles.mass) m *= mass;
    for (Vector3d& v : particles.velocity) v = velocity * v;
    return particles;
  }

  [[nodiscard]] std::filesystem::path write_for_swift(const sim::Particles& particles, double side,
                                                      bool is_snapshot) const {
    const sim::hdf5::Object file = sim::hdf5::Object::create_file(scratch / "swift.hdf5");
    const sim::hdf5::Object header = file.create_group("Header");
    for (const char* name : {"NumPart_ThisFile", "NumPart_Total"})
      header.set(name, std::array{0, 512, 0, 0, 0, 0});
    header.set("BoxSize", side);
    header.set("Redshift", 9.0);
    header.set("Time", is_snapshot ? 5.6e-4 : 0.1);
    if (is_snapshot) header.set("Scale-factor", 0.1);
    file.create_group("Units").set_all({{"Unit length in cgs (U_L)", {3.08567758e24}},
                                        {"Unit mass in cgs (U_M)", {1.98841e43}},
                                        {"Unit time in cgs (U_t)", {3.08567758e19}}});
    file.create_group("Cosmology").set_all({{"Omega_m", {0.3111}}, {"Omega_lambda", {0.6889}}, {"h", {h}}});
    const sim::hdf5::Object dark = file.create_group("PartType1");
    std::ignore = dark.write<double>("Coordinates", {&particles.position[0].x, 1536}, 3);
    std::ignore = dark.write<double>("Velocities", {&particles.velocity[0].x, 1536}, 3);
    std::ignore = dark.write<double>("Masses", particles.mass);
    std::ignore = dark.write<std::uint64_t>("ParticleIDs", particles.id);
    return scratch / "swift.hdf5";
  }

  static constexpr double h = 0.6766;
  Scratch scratch;
  sim::Scene box =
      sim::load_scene("cosmic-box", {"generate.count=512", "generate.redshift=9", "box.size=20"});
};

TEST_F(ComovingFile, GadgetsRunInKiloparsecsOrMegaparsecs) {
  sim::SnapshotLabels labels = sim::snapshot_labels(box);
  expect_same_run(sim::load_scene(write("own.hdf5", box.particles, labels)));
  expect_same_run(sim::load_scene(write("mpc.dat", box.particles, labels)));
  labels.box.size = {2e4, 2e4, 2e4};
  expect_same_run(sim::load_scene(write("kpc.dat", scaled(1e3, 1, 1), labels)));
  labels.cosmology.reset();
  labels.box = {};
  sim::Particles timeless = scaled(1e3, 1, 1);
  timeless.time = 0;
  expect_same_run(sim::load_scene(write("bare.dat", timeless, labels),
                                  {"cosmology.omega_m=0.3111", "box.size=2e4", "input.redshift=9"}));
}

TEST_F(ComovingFile, SwiftsRunWithOrWithoutGadgetsFactors) {
  for (const bool is_snapshot : {true, false})
    expect_same_run(
        sim::load_scene(write_for_swift(scaled(1 / h, 1 / h, std::sqrt(0.1)), 20 / h, is_snapshot)));
  expect_same_run(sim::load_scene(write_for_swift(box.particles, 20, false)));
}

TEST_F(ComovingFile, TipsysRunInTheirUnitBox) {
  sim::Particles particles = scaled(1.0 / 20, 0.3111 / 512 / box.particles.mass[0],
                                    std::sqrt(8 * std::numbers::pi / 3 / 0.1) / 2000);
  for (Vector3d& x : particles.position) x -= Vector3d{0.5, 0.5, 0.5};
  const auto path = write("box.tipsy", particles, {});
  expect_same_run(sim::load_scene(path, {"cosmology.comoving=true"}));
  expect_same_run(
      sim::load_scene(path, {"cosmology.omega_m=0.3111", "cosmology.h=0.7", "units.length=30 Mpc"}));
  EXPECT_TRUE(mentions(sim::load_scene(path).notes.at(0), {"cosmology.comoving=true"}));
}

TEST_F(ComovingFile, AMassThatDisagreesWithOmegaIsNamed) {
  const auto labels = sim::snapshot_labels(box);
  EXPECT_TRUE(is_refused([&] { sim::load_scene(write("a.hdf5", scaled(1, 0.5, 1), labels)); },
                         {"0.15555", "cosmology.omega_m is 0.3111"}));
  EXPECT_TRUE(mentions(sim::load_scene(write("b.hdf5", scaled(1, 0.99, 1), labels)).notes.back(),
                       {"0.30799", "smooth"}));
}

TEST_F(ComovingFile, AZoomsHeavyParticlesAreSofter) {
  sim::Particles zoom = box.particles;
  for (std::size_t i = 0; i < 512; ++i) {
    zoom.mass[i] *= i < 256 ? 2.0 / 9 : 16.0 / 9;
    if (i >= 256) zoom.type[i] = sim::ParticleType::disc;
  }
  const auto softening =
      sim::load_scene(write("zoom.dat", zoom, sim::snapshot_labels(box))).settings.gravity.softening;
  EXPECT_NEAR(softening[1], 2.5 * std::cbrt(2.0 / 9) / 40, 1e-9);
  EXPECT_NEAR(softening[2], 2 * softening[1], 1e-9);
}

// Outside the middle, each eight particles become one. What is lost dies away as exp(-pi distance / coarse
// spacing), and the particles compared lie two coarse spacings in.
TEST_F(ComovingFile, AZoomsFineParticlesFollowThoseOfTheWholeBox) {
  constexpr std::size_t side = 24;
  const sim::Scene whole = sim::load_scene("cosmic-box", {"generate.count=13824", "box.size=24"});
  const auto within = [](std::size_t i, std::size_t margin) {
    return std::ranges::all_of(std::array{i / (side * side), i / side % side, i % side},
                               [&](std::size_t n) { return n >= margin && n < side - margin; });
  };
  const sim::detail::PeriodicBox space{{24, 24, 24}};
  const sim::Particles& fine = whole.particles;
  sim::Particles zoom{.time = fine.time};
  for (const bool is_fine : {true, false}) {
    for (std::size_t i = 0; i < fine.size(); ++i) {
      if (within(i, 4) != is_fine || (!is_fine && (i / (side * side) % 2 + i / side % 2 + i % 2) > 0))
        continue;
      const std::size_t parts = is_fine ? 1 : 8;
      Vector3d shift{};
      Vector3d velocity{};
      for (std::size_t part = 0; part < parts; ++part) {
        const std::size_t j = i + (part / 4 * side + part / 2 % 2) * side + part % 2;
        shift += space.nearest(fine.position[j] - fine.position[i]);
        velocity += fine.velocity[j];
      }
      const auto weight = static_cast<double>(parts);
      zoom.type.push_back(is_fine ? sim::ParticleType::halo : sim::ParticleType::disc);
      zoom.id.push_back(fine.id[i]);
      zoom.mass.push_back(weight * fine.mass[i]);
      zoom.position.push_back(space.wrapped(fine.position[i] + 1 / weight * shift));
      zoom.velocity.push_back(1 / weight * velocity);
    }
  }
  const sim::Scene scene = sim::load_scene(write("zoom.dat", zoom, sim::snapshot_labels(whole)));
  sim::Simulation zoomed(scene.particles, scene.settings, sim::Device::cpu);
  sim::Simulation full(fine, whole.settings, sim::Device::cpu);
  EXPECT_LT(zoomed.measure_force_error(1000).p99, 3e-3);
  zoomed.advance({.time = 0.04});
  full.advance({.time = 0.04});
  const sim::Particles found = zoomed.snapshot();
  const sim::Particles expected = full.snapshot();
  double moved = 0;
  double missed = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const std::size_t j = found.id[i] - 1;
    if (!within(j, 8)) continue;
    moved += length(expected.position[j] - fine.position[j]);
    missed += length(expected.position[j] - found.position[i]);
  }
  EXPECT_LT(missed, 0.02 * moved);
}

using GadgetsBox = OnDevice;
ON_BOTH_DEVICES(GadgetsBox);

// The limits are four times what an independent P3M code gives.
TEST_P(GadgetsBox, RunsToWhereGadget4Took) {
  SKIP_WITHOUT_REFERENCE_DATA();
  sim::Scene ours = sim::load_scene(reference_data() / "gadget1/lcdm_gas_littleendian.dat",
                                    {"cosmology.omega_m=0.3", "cosmology.h=0.7", "box.size=50000",
                                     "gravity.softening=600", "input.temperature=1000", "gas.neighbours=64"});
  sim::Simulation simulation(ours.particles, ours.settings, GetParam());
  const double energy = simulation.report().total_energy();
  simulation.advance({.time = 1});
  EXPECT_NEAR(simulation.report().total_energy(), energy, 2e-3 * std::abs(simulation.report().potential));
  ours.particles = simulation.snapshot();
  sim::Scene theirs = sim::load_scene(reference_data() / "hdf5/gadget4_lcdm_gas_z0.hdf5");

  struct Summary {
    std::map<std::uint64_t, Vector3d> dark;
    double squared_speed = 0;
    double heat = 0;
    Table spectrum;
    Table haloes;
  };
  const auto summarise = [](sim::Scene& scene) {
    Summary all;
    sim::Particles& particles = scene.particles;
    all.haloes = measured(Measurement::haloes, scene);
    for (std::size_t i = 0; i < particles.size(); ++i) {
      if (particles.type[i] == sim::ParticleType::gas) {
        all.heat += particles.internal_energy[i];
        particles.mass[i] = 0;
      } else {
        all.dark[particles.id[i]] = particles.position[i];
        all.squared_speed += dot(particles.velocity[i], particles.velocity[i]);
      }
    }
    all.spectrum = measured(Measurement::spectrum, scene);
    return all;
  };
  const Summary a = summarise(ours);
  const Summary b = summarise(theirs);
  const auto box = sim::detail::PeriodicBox::from(ours.settings.box);
  EXPECT_GT(std::ranges::count_if(
                a.dark,
                [&](const auto& one) { return length(box.nearest(one.second - b.dark.at(one.first))) < 25; }),
            32768 / 2);
  EXPECT_NEAR(std::sqrt(a.squared_speed / b.squared_speed), 1, 0.01);
  EXPECT_NEAR(a.heat / b.heat, 1, 0.25);
  EXPECT_NEAR(static_cast<double>(a.haloes.rows.size()), 106, 6);
  for (std::size_t i = 0; i < 10; ++i) EXPECT_NEAR(a.haloes.rows[i][0] / b.haloes.rows[i][0], 1, 0.06);
  for (std::size_t i = 0; i < 8; ++i) EXPECT_NEAR(a.spectrum.rows[i][1] / b.spectrum.rows[i][1], 1, 0.015);
}

}  // namespace
}  // namespace starling::tests
