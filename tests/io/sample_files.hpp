// A few known particles, and a GADGET binary writer that shares no code with the reader.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string>

#include "sim/io/particle_file.hpp"
#include "sim/particles/types.hpp"
#include "tests/support/scratch.hpp"

namespace starling::tests {

/// Two gas, three halo (of equal mass) and one star particle. Every number is exact in single precision.
inline sim::Particles sample_particles() {
  using enum sim::ParticleType;
  sim::Particles particles;
  particles.time = 2.5;
  particles.type = {gas, gas, halo, halo, halo, star};
  particles.id = {11, 12, 21, 22, 23, 4'000'000'000};
  particles.mass = {0.5, 0.25, 2, 2, 2, 1.25};
  particles.position = {{1, 2, 3}, {-1, 0.5, 0}, {4, 0, 0}, {0, -4, 0}, {0, 0, 4}, {8, 8, -8}};
  particles.velocity = {{1, 0, 0}, {0, 2, 0}, {0, 0, -1}, {0.5, 0, 0}, {0, 0.5, 0}, {0, 0, 2}};
  particles.internal_energy = {3, 0, 0, 0, 0, 0};
  return particles;
}

inline void expect_same_particles(const sim::Particles& found, const sim::Particles& expected) {
  EXPECT_EQ(found.time, expected.time);
  EXPECT_EQ(found.type, expected.type);
  EXPECT_EQ(found.id, expected.id);
  EXPECT_EQ(found.mass, expected.mass);
  EXPECT_EQ(found.position, expected.position);
  EXPECT_EQ(found.velocity, expected.velocity);
  EXPECT_EQ(found.internal_energy, expected.internal_energy);
}

inline testing::AssertionResult file_is_refused(const std::filesystem::path& path, const std::string& cause) {
  return is_refused([&] { sim::read_particle_file(path); }, {path.string(), cause});
}

struct BinaryOptions {
  bool labelled = false;
  bool big_endian = false;
  bool doubles = false;
  bool long_ids = false;
  sim::PerType<double> mass_table{};
  sim::PerType<std::uint32_t> totals{};
  std::int32_t files = 0;
  double redshift = 0;
  double box_size = 0;
  std::int32_t entropy_flag = 0;
  int blocks = 5;  ///< How many of POS, VEL, ID, MASS and U to write.
};

class BinaryWriter {
 public:
  /// The particles must be in order of type.
  BinaryWriter(const sim::Particles& particles, const BinaryOptions& options) : options_(options) {
    add_block("HEAD", header(particles));
    std::array<std::string, 5> blocks;
    for (std::size_t i = 0; i < particles.size(); ++i) {
      blocks[0] += vector(particles.position[i]);
      blocks[1] += vector(particles.velocity[i]);
      blocks[2] += options.long_ids ? raw(particles.id[i]) : raw(static_cast<std::uint32_t>(particles.id[i]));
      blocks[3] += options.mass_table[sim::index_of(particles.type[i])] == 0 ? real(particles.mass[i]) : "";
      blocks[4] += particles.type[i] == sim::ParticleType::gas ? real(particles.internal_energy[i]) : "";
    }
    const std::array labels{"POS ", "VEL ", "ID  ", "MASS", "U   "};
    for (int i = 0; i < options.blocks; ++i) {
      if (!blocks[i].empty()) {
        add_block(labels[i], blocks[i]);
      }
    }
  }

  void add_block(const std::string& label, const std::string& content) {
    if (options_.labelled) {
      bytes_ += record(label + raw(static_cast<std::uint32_t>(content.size() + 8)));
    }
    bytes_ += record(content);
  }

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  template <class T>
  [[nodiscard]] std::string raw(T value) const {
    auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
    if (options_.big_endian != (std::endian::native == std::endian::big)) {
      std::ranges::reverse(bytes);
    }
    return {bytes.begin(), bytes.end()};
  }

  [[nodiscard]] std::string real(double x) const {
    return options_.doubles ? raw(x) : raw(static_cast<float>(x));
  }
  [[nodiscard]] std::string vector(const sim::Vector3d& a) const { return real(a.x) + real(a.y) + real(a.z); }

  [[nodiscard]] std::string record(const std::string& content) const {
    const std::string length = raw(static_cast<std::uint32_t>(content.size()));
    return length + content + length;
  }

  [[nodiscard]] std::string header(const sim::Particles& particles) const {
    std::string text;
    for (const std::uint64_t count : sim::count_by_type(particles)) {
      text += raw(static_cast<std::uint32_t>(count));
    }
    for (const double mass : options_.mass_table) {
      text += raw(mass);
    }
    text += raw(particles.time) + raw(options_.redshift) + raw(0) + raw(0);
    for (const std::uint32_t total : options_.totals) {
      text += raw(total);
    }
    text += raw(0) + raw(options_.files) + raw(options_.box_size) + raw(0.0) + raw(0.0) + raw(1.0);
    text.resize(192, '\x5a');  // Real files have junk in their padding.
    text += raw(options_.entropy_flag);
    text.resize(256, '\x5a');
    return text;
  }

  BinaryOptions options_;
  std::string bytes_;
};

inline std::string gadget_binary(const sim::Particles& particles, const BinaryOptions& options = {}) {
  return BinaryWriter(particles, options).bytes();
}

/// One gas, one dark and one star particle, whose n-th stored number is n.
inline std::string tipsy_file(std::endian order, bool is_padded = true) {
  std::string bytes;
  const auto put = [&]<class T>(T value) {
    auto raw = std::bit_cast<std::array<char, sizeof(T)>>(value);
    if (order != std::endian::native) std::ranges::reverse(raw);
    bytes.append(raw.data(), raw.size());
  };
  put(1.5);
  for (const int count : {3, 3, 1, 1, 1}) put(count);
  if (is_padded) put(0x5a5a5a5a);
  for (int n = 1; n <= 12 + 9 + 11; ++n) put(static_cast<float>(n));
  return bytes;
}

}  // namespace starling::tests
