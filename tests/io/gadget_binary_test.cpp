#include "sim/io/totals.hpp"
#include "tests/io/sample_files.hpp"

namespace starling::tests {
namespace {

using sim::read_particle_file;

/// Some of the sample's particles.
sim::Particles share(std::size_t first, std::size_t end) {
  sim::Particles part = sample_particles();
  const auto cut = [&](auto& field) { field = {field.begin() + first, field.begin() + end}; };
  cut(part.type);
  cut(part.id);
  cut(part.mass);
  cut(part.position);
  cut(part.velocity);
  cut(part.internal_energy);
  return part;
}

TEST(GadgetBinary, EveryLayoutGivesTheSameParticles) {
  const Scratch scratch;
  for (unsigned bits = 0; bits < 32; ++bits) {
    SCOPED_TRACE(bits);
    const BinaryOptions options{.labelled = (bits & 1U) != 0,
                                .big_endian = (bits & 2U) != 0,
                                .doubles = (bits & 4U) != 0,
                                .long_ids = (bits & 8U) != 0,
                                .mass_table = {0, (bits & 16U) != 0 ? 2.0 : 0.0}};
    const auto file =
        read_particle_file(scratch.write("misleading.hdf5", gadget_binary(sample_particles(), options)));
    expect_same_particles(file.particles, sample_particles());
    EXPECT_FALSE(file.comoving || file.holds_entropy || file.units);
    EXPECT_TRUE(file.notes.empty());
  }
}

TEST(GadgetBinary, DoublesAndLongIdsKeepEveryBit) {
  sim::Particles particles = sample_particles();
  particles.position[3].y = 1e6 + 1e-9;
  particles.id[3] = (std::uint64_t{1} << 63U) + 1;
  const Scratch scratch;
  const auto path = scratch.write("ics", gadget_binary(particles, {.doubles = true, .long_ids = true}));
  expect_same_particles(read_particle_file(path).particles, particles);
}

TEST(GadgetBinary, LabelledBlocksAreFoundAmongUnknownAndEmptyOnes) {
  BinaryWriter writer(sample_particles(), {.labelled = true, .blocks = 4});
  writer.add_block("NHP ", "8 bytes.");
  writer.add_block("AGE ", "");
  const auto energies = std::bit_cast<std::array<char, 8>>(std::array{3.0F, 0.0F});
  writer.add_block("U   ", {energies.begin(), energies.end()});
  const Scratch scratch;
  expect_same_particles(read_particle_file(scratch.write("ics", writer.bytes())).particles,
                        sample_particles());
}

TEST(GadgetBinary, AnyFileOfASetGivesTheWholeSet) {
  const Scratch scratch;
  const BinaryOptions options{.totals = {2, 3, 0, 0, 1, 0}, .files = 3};
  scratch.write("snap.0", gadget_binary(share(0, 0), options));
  scratch.write("snap.1", gadget_binary(share(0, 3), options));
  scratch.write("snap.2", gadget_binary(share(3, 6), options));
  for (const char* name : {"snap.0", "snap.2"}) {
    const auto file = read_particle_file(scratch / name);
    expect_same_particles(file.particles, sample_particles());
    EXPECT_EQ(file.paths.size(), 3U);
    EXPECT_TRUE(file.notes.empty());
  }
}

TEST(GadgetBinary, AnIncompleteOrMixedSetIsRefused) {
  const Scratch scratch;
  const std::string first = gadget_binary(share(0, 3), {.files = 2});
  EXPECT_TRUE(file_is_refused(scratch.write("renamed.dat", first), "one of 2 files"));
  EXPECT_TRUE(file_is_refused(scratch.write("snap.0", first), "snap.1 is missing"));

  sim::Particles later = share(3, 6);
  later.time = 3;
  EXPECT_TRUE(file_is_refused(scratch.write("snap.1", gadget_binary(later, {.files = 2})), "its time is 3"));
}

TEST(GadgetBinary, TotalsThatDisagreeWithTheParticlesAreNoted) {
  const Scratch scratch;
  const auto file =
      read_particle_file(scratch.write("ics", gadget_binary(sample_particles(), {.totals = {99}})));
  ASSERT_EQ(file.notes.size(), 1U);
  EXPECT_TRUE(mentions(file.notes[0], {"99", "2, 3, 0, 0, 1, 0"}));
}

TEST(Totals, MatchSumsWorkedOutOnPaper) {
  const Scratch scratch;
  const auto totals =
      sim::totals_of(read_particle_file(scratch.write("ics", gadget_binary(sample_particles()))));
  EXPECT_EQ(totals.counts, (sim::PerType<std::uint64_t>{2, 3, 0, 0, 1, 0}));
  EXPECT_EQ(totals.mass, 8);
  EXPECT_EQ(totals.centre_of_mass, (sim::Vector3d{18.25 / 8, 3.125 / 8, -0.5 / 8}));
  EXPECT_EQ(totals.kinetic, 4.75);
  EXPECT_EQ(totals.thermal, 1.5);
}

TEST(Totals, AreAbsentForAFileOfPositionsOnly) {
  const Scratch scratch;
  const auto path = scratch.write("glass", gadget_binary(sample_particles(), {.blocks = 1}));
  const auto totals = sim::totals_of(read_particle_file(path));
  EXPECT_EQ(totals.mass, 0);
  EXPECT_FALSE(totals.centre_of_mass || totals.kinetic || totals.thermal);
}

}  // namespace
}  // namespace starling::tests
