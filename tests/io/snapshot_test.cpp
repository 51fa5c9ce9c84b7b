#include "sim/io/snapshot.hpp"

#include <cmath>

#include "sim/io/storage/hdf5.hpp"
#include "tests/io/sample_files.hpp"

namespace starling::tests {
namespace {

using sim::hdf5::Object;
using Numbers = std::vector<double>;

Object open(const Object& file, const std::string& name) { return file.child(name).value(); }

Numbers values_of(const Object& dataset, std::size_t count) {
  Numbers values(count);
  dataset.read(std::span(values));
  return values;
}

TEST(Snapshot, ReadsBackBitForBitWithItsLabels) {
  sim::Particles particles = sample_particles();
  particles.position[0].x = 1.0 / 3;
  particles.id[5] = UINT64_MAX;
  const sim::SnapshotLabels labels{.units = {.length = 100, .mass = 1000, .velocity = 100},
                                   .gravity = {},
                                   .keys = {{"units.G", {2}}, {"gravity.softening", {1, 2, 3, 4, 5, 6}}}};
  const Scratch scratch;
  sim::write_snapshot(scratch / "snapshot.hdf5", particles, labels);

  const sim::ParticleFile file = sim::read_particle_file(scratch / "snapshot.hdf5");
  expect_same_particles(file.particles, particles);
  EXPECT_EQ(file.units, labels.units);
  EXPECT_EQ(file.keys, labels.keys);
  EXPECT_FALSE(file.comoving || file.holds_entropy || file.box_size != sim::Vector3d{});
}

TEST(Snapshot, GroupsMixedParticlesByTypeWithTheirResults) {
  using enum sim::ParticleType;
  sim::Particles particles = sample_particles();
  particles.type = {disc, gas, disc, gas, disc, disc};
  particles.density = {0, 7, 0, 8, 0, 0};
  particles.potential = {-1, -2, -3, -4, -5, -6};
  particles.acceleration = particles.position;
  const Scratch scratch;
  sim::write_snapshot(scratch / "snapshot.hdf5", particles, {});

  const Object file = Object::open_file(scratch / "snapshot.hdf5");
  EXPECT_EQ(open(file, "Header").numbers("NumPart_Total"), (Numbers{2, 0, 4, 0, 0, 0}));
  EXPECT_EQ(values_of(open(file, "PartType0/Density"), 2), (Numbers{7, 8}));
  EXPECT_EQ(values_of(open(file, "PartType0/Acceleration"), 6), (Numbers{-1, 0.5, 0, 0, -4, 0}));
  EXPECT_EQ(values_of(open(file, "PartType2/Potential"), 4), (Numbers{-1, -3, -5, -6}));
  EXPECT_FALSE(file.child("PartType1"));
  EXPECT_FALSE(file.child("PartType2/Density"));
}

TEST(Snapshot, StatesGalacticUnitsAndSofteningAsGadget4Does) {
  sim::Particles particles = sample_particles();
  particles.density.assign(6, 1);
  const Scratch scratch;
  sim::write_snapshot(scratch / "snapshot.hdf5", particles,
                      {.units = {}, .gravity = {.softening = {0, 1, 0.4}}, .keys = {}});

  const Object file = Object::open_file(scratch / "snapshot.hdf5");
  EXPECT_NEAR(open(file, "PartType0/Density").numbers("to_cgs").at(0), 6.768e-22, 1e-25);
  EXPECT_NEAR(open(file, "Parameters").numbers("Time_GYR").at(0), 2.5 * 0.9778, 1e-4);
  EXPECT_EQ(open(file, "Parameters").numbers("SofteningComovingClass2"), Numbers{0.4});
  EXPECT_EQ(open(file, "Starling").numbers("SnapshotFormat"), Numbers{2});
}

TEST(Snapshot, LeavesOnlyItselfInTheFolder) {
  const Scratch scratch;
  sim::write_snapshot(scratch / "snapshot.hdf5", sample_particles(), {});
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.folder()), {}), 1);
}

TEST(Snapshot, APlaceThatCannotBeWrittenIsNamed) {
  const Scratch scratch;
  const auto write_to = [](const std::filesystem::path& path) {
    return [path] { sim::write_snapshot(path, sample_particles(), {}); };
  };
  EXPECT_TRUE(
      is_refused(write_to(scratch / "absent/snapshot.hdf5"), {"absent/snapshot.hdf5", "No such file"}));
  EXPECT_TRUE(is_refused(write_to(scratch.folder()), {"not an ordinary file"}));
}

TEST(Units, FitTheGravitationalConstantTheyAreMadeFor) {
  for (const double constant :
       {sim::Units{}.gravitational_constant(), 1.0, 4.30091e-6, 6.6743e-8, 6.6743e-11}) {
    EXPECT_NEAR(sim::Units::with_gravitational_constant(constant).gravitational_constant() / constant, 1,
                1e-12);
  }
  EXPECT_TRUE(sim::Units::with_gravitational_constant(43018.7).is_galactic());
  EXPECT_EQ(sim::Units::with_gravitational_constant(6.674e-11).length, 100);
  // G is 4.30091e-6 in kpc, solar masses and km/s.
  EXPECT_NEAR(sim::Units::with_gravitational_constant(4.30091e-6).mass / 1.98841e33, 1, 1e-5);
}

}  // namespace
}  // namespace starling::tests
