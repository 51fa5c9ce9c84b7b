#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <random>

#include "sim/io/snapshot.hpp"
#include "tests/io/sample_files.hpp"

namespace starling::tests {
namespace {

TEST(BadFiles, WhatIsNoParticleFileIsNamedWithItsCause) {
  const Scratch scratch;
  EXPECT_TRUE(file_is_refused(scratch / "absent.dat", "No such file"));
  EXPECT_TRUE(file_is_refused(scratch.folder(), "directory"));
  EXPECT_TRUE(file_is_refused(scratch.write("empty.dat", ""), "empty"));
  EXPECT_TRUE(file_is_refused(scratch.write("table.txt", "1 0.5 0 0 0 1 0 0\n"), "input.columns"));
  EXPECT_TRUE(file_is_refused(scratch.write("letter.txt", "Dear colleague,\n"), "not a"));
  EXPECT_TRUE(file_is_refused(scratch.write("none.dat", gadget_binary({})), "no particles"));
}

TEST(BadFiles, ImpossibleValuesAreRefusedInBothFormats) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const std::vector<std::pair<std::string, std::function<void(sim::Particles&)>>> faults{
      {"ID 22) has a non-finite position", [](auto& p) { p.position[3].z = nan; }},
      {"non-finite velocity", [](auto& p) { p.velocity[5].x = -infinity; }},
      {"non-finite mass", [](auto& p) { p.mass[5] = infinity; }},
      {"non-finite internal energy", [](auto& p) { p.internal_energy[1] = nan; }},
      {"non-finite time", [](auto& p) { p.time = nan; }},
      {"negative mass", [](auto& p) { p.mass[2] = -1; }},
      {"negative internal energy", [](auto& p) { p.internal_energy[0] = -1; }}};
  const Scratch scratch;
  for (const auto& [cause, spoil] : faults) {
    sim::Particles particles = sample_particles();
    spoil(particles);
    sim::write_snapshot(scratch / "bad.hdf5", particles, {});
    EXPECT_TRUE(file_is_refused(scratch / "bad.hdf5", cause));
    EXPECT_TRUE(file_is_refused(scratch.write("bad.dat", gadget_binary(particles)), cause));
  }
}

TEST(BadFiles, MasslessTracersAreNotAFault) {
  sim::Particles particles = sample_particles();
  particles.mass[5] = 0;
  const Scratch scratch;
  expect_same_particles(sim::read_particle_file(scratch.write("ics", gadget_binary(particles))).particles,
                        particles);
}

TEST(BadFiles, AHeaderThatClaimsTooMuchIsRefusedByTheSizeOfItsBlock) {
  std::string bytes = gadget_binary(sample_particles());
  const std::uint32_t claimed = 4'000'000'000;
  std::memcpy(&bytes[8], &claimed, sizeof claimed);
  const Scratch scratch;
  EXPECT_TRUE(file_is_refused(scratch.write("ics", bytes), "POS block, but it has 72 bytes"));
}

TEST(BadFiles, ABinaryFileCutAtAnyByteIsRefused) {
  const Scratch scratch;
  for (const bool labelled : {false, true}) {
    const std::string whole = gadget_binary(sample_particles(), {.labelled = labelled, .mass_table = {0, 2}});
    for (std::size_t size = 0; size < whole.size(); ++size) {
      EXPECT_TRUE(file_is_refused(scratch.write("cut", whole.substr(0, size)), size < 8 ? "" : "truncated"))
          << size;
    }
  }
}

TEST(BadFiles, ACutHdf5FileIsRefusedWithoutAnErrorStack) {
  const Scratch scratch;
  sim::write_snapshot(scratch / "whole.hdf5", sample_particles(), {});
  const std::string whole = content_of(scratch / "whole.hdf5");
  std::mt19937 random(1);
  testing::internal::CaptureStderr();
  for (int trial = 0; trial < 100; ++trial) {
    const std::size_t size = random() % whole.size();
    EXPECT_TRUE(file_is_refused(scratch.write("cut", whole.substr(0, size)), size < 100 ? "" : "truncated"))
        << size;
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

bool is_finite(const sim::Vector3d& a) {
  return std::isfinite(a.x) && std::isfinite(a.y) && std::isfinite(a.z);
}

/// Changes three bytes at random, many times over. What is not refused must be six sound particles.
void expect_corruption_is_harmless(const std::string& whole) {
  const Scratch scratch;
  std::mt19937 random(2);
  int refused = 0;
  constexpr int trials = 500;
  for (int trial = 0; trial < trials; ++trial) {
    std::string bytes = whole;
    for (int hit = 0; hit < 3; ++hit) {
      bytes[random() % bytes.size()] = static_cast<char>(random());
    }
    const auto path = scratch.write("corrupt", bytes);
    if (file_is_refused(path, "")) {
      ++refused;
      continue;
    }
    const sim::Particles particles = sim::read_particle_file(path).particles;
    ASSERT_EQ(particles.size(), 6U) << trial;
    for (std::size_t i = 0; i < particles.size(); ++i) {
      ASSERT_TRUE(is_finite(particles.position[i]) && is_finite(particles.velocity[i])) << trial;
      ASSERT_GE(particles.mass[i], 0) << trial;
    }
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, trials);
}

TEST(BadFiles, ACorruptedBinaryFileIsRefusedOrGivesSoundParticles) {
  for (const bool labelled : {false, true}) {
    for (const bool big_endian : {false, true}) {
      expect_corruption_is_harmless(
          gadget_binary(sample_particles(), {.labelled = labelled, .big_endian = big_endian}));
    }
  }
}

TEST(BadFiles, ACorruptedSnapshotIsRefusedOrGivesSoundParticles) {
  const Scratch scratch;
  sim::write_snapshot(scratch / "whole.hdf5", sample_particles(), {});
  expect_corruption_is_harmless(content_of(scratch / "whole.hdf5"));
}

}  // namespace
}  // namespace starling::tests
