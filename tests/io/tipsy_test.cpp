#include <cstring>

#include "tests/io/sample_files.hpp"

namespace starling::tests {
namespace {

TEST(Tipsy, EitherByteOrderWithOrWithoutPaddingGivesTheSameParticles) {
  using enum sim::ParticleType;
  const sim::Particles expected{.time = 1.5,
                                .type = {gas, halo, star},
                                .id = {0, 1, 2},
                                .mass = {1, 13, 22},
                                .position = {{2, 3, 4}, {14, 15, 16}, {23, 24, 25}},
                                .velocity = {{5, 6, 7}, {17, 18, 19}, {26, 27, 28}},
                                .internal_energy = {9, 0, 0}};
  const Scratch scratch;
  for (const std::endian order : {std::endian::big, std::endian::little}) {
    for (const bool is_padded : {false, true}) {
      const sim::ParticleFile file =
          sim::read_particle_file(scratch.write("ics", tipsy_file(order, is_padded)));
      expect_same_particles(file.particles, expected);
      EXPECT_TRUE(file.holds_temperature);
      // Forces turn Newtonian at the same distance.
      EXPECT_DOUBLE_EQ(2.8 * file.keys.at("gravity.softening.halo").at(0), 2 * 20);
      EXPECT_DOUBLE_EQ(2.8 * file.keys.at("gravity.softening.star").at(0), 2 * 31);
    }
  }
}

TEST(Tipsy, CountsThatDisagreeWithEachOtherOrTheSizeAreRefused) {
  const Scratch scratch;
  const std::string whole = tipsy_file(std::endian::native);
  const auto with_counts = [&](std::uint32_t total, std::uint32_t gas) {
    std::string bytes = whole;
    std::memcpy(&bytes[8], &total, sizeof total);
    std::memcpy(&bytes[16], &gas, sizeof gas);
    return scratch.write("ics", bytes);
  };
  EXPECT_TRUE(file_is_refused(with_counts(4, 1), "counts 4 particles, but 3"));
  EXPECT_TRUE(file_is_refused(with_counts(400'000'002, 400'000'000), "truncated"));
  EXPECT_TRUE(file_is_refused(scratch.write("ics", whole + whole), "too long"));
  EXPECT_TRUE(file_is_refused(scratch.write("ics", whole.substr(0, whole.size() - 1)), "truncated"));
}

}  // namespace
}  // namespace starling::tests
