// Mutates small files at random. Each must be refused in one line or give sound particles, with no large
// allocation. For a longer hunt: fuzz_tests --gtest_shuffle --gtest_repeat=100
#include <cmath>
#include <random>

#include "sim/io/material_table_file.hpp"
#include "sim/io/snapshot.hpp"
#include "sim/io/star_profile_file.hpp"
#include "tests/io/sample_files.hpp"
#include "tests/support/material_tables.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): the sanitizer's own name
extern "C" const char* __asan_default_options() { return "max_allocation_size_mb=16:detect_leaks=0"; }

namespace starling::tests {
namespace {

class Fuzz : public testing::Test {
 protected:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  std::string mutated(std::string bytes, const std::vector<std::string>& words) {
    for (std::size_t edits = 1 + below(3); edits > 0 && !bytes.empty(); --edits) {
      const std::size_t place = below(bytes.size());
      const std::string& word = words[below(words.size())];
      const std::size_t kind = below(8);
      if (kind < 2) bytes[place] = static_cast<char>(random_());
      if (kind == 2 || kind == 3) bytes.replace(place / 4 * 4, word.size(), word);
      if (kind == 4 || kind == 5) bytes.insert(place, word);
      if (kind == 6) bytes.erase(place, 1 + below(below(4) == 0 ? bytes.size() : 4));
      if (kind == 7) bytes.insert(place, bytes.substr(below(bytes.size()), below(64)));
    }
    return bytes;
  }

  void hunt(const std::string& whole, const std::vector<std::string>& words, int trials = 1500) {
    hunt(whole, words, trials, [](const std::filesystem::path& path) {
      const sim::Particles found = sim::read_particle_file(path).particles;
      for (std::size_t i = 0; i < found.size(); ++i) {
        const auto [x, y, z] = found.position.at(i);
        ASSERT_TRUE(std::isfinite(x) && std::isfinite(y) && std::isfinite(z) && found.mass.at(i) >= 0);
      }
    });
  }

  void hunt(const std::string& whole, const std::vector<std::string>& words, int trials,
            void (*read)(const std::filesystem::path&)) {
    int accepted = 0;
    for (int trial = 0; trial < trials && !HasFatalFailure(); ++trial) {
      try {
        read(scratch.write("file", mutated(whole, words)));
        ++accepted;
      } catch (const std::runtime_error& error) {
        ASSERT_EQ(std::string_view(error.what()).find('\n'), std::string_view::npos) << error.what();
      }
    }
    EXPECT_GT(accepted, 0);
    EXPECT_LT(accepted, trials);
  }

  Scratch scratch;
  const std::vector<std::string> extremes{std::string(4, '\0'),
                                          std::string(4, '\xff'),
                                          std::string(8, '\xff'),
                                          "\xff\xff\xff\x7f",
                                          "\x7f\xff\xff\xff",
                                          "\x01\x01\x01\x01",
                                          "MASS",
                                          "U   "};

 private:
  std::mt19937 random_{
      GTEST_FLAG_GET(shuffle) ? static_cast<unsigned>(testing::UnitTest::GetInstance()->random_seed()) : 1};
};

TEST_F(Fuzz, GadgetBinaryFilesDoNoHarm) {
  hunt(gadget_binary(sample_particles()), extremes);
  hunt(gadget_binary(sample_particles(),
                     {.labelled = true, .big_endian = true, .doubles = true, .mass_table = {0, 2}}),
       extremes);
}

TEST_F(Fuzz, TipsyFilesDoNoHarm) {
  for (const std::endian order : {std::endian::big, std::endian::little}) hunt(tipsy_file(order), extremes);
}

TEST_F(Fuzz, SnapshotsDoNoHarm) {
  sim::write_snapshot(scratch / "whole", sample_particles(), {});
  hunt(content_of(scratch / "whole"), extremes, 500);
}

TEST_F(Fuzz, TextTablesDoNoHarm) {
  const std::vector<std::string> words{
      ",",           ";",  "\t",  " ",   "\"",          "\n",  "\r",
      "#",           " #", "(",   ")",   "[",           "]",   "_",
      "^",           "/",  "-",   ".",   "1e999",       "nan", "99999999999999999999",
      "-2147483648", "x",  "gas", "kpc", "\xE2\x88\x92"};
  hunt("id,type,m,x,y,z,vx,vy,vz,u\n1,gas,1,0,0,0,1,2,3,4\n2,4,2.5,1e3,-1,0,0,0,0,\n", words);
  hunt("A title\n# x [kpc] y [kpc] z_kpc m (1e10 Msun) u ((km/s)^2)\n1 2 3 4 5\n6 7 8 9 1D1\n", words);
  hunt("\"X\";\"Y\";\"Z\"\r\npc;pc;pc\r\n0,5;1;2\r\n3;4;5\r\n", words);
}

TEST_F(Fuzz, TablesOfMaterialsAndStarsDoNoHarm) {
  const std::vector<std::string> words{",", ";",   " ",     "\n",     "#",   "(",          "-",
                                       "0", " 0 ", "1e999", "1e-320", "nan", "9999 9999\n"};
  hunt(table_of_ideal_gas(), words, 1500, [](const std::filesystem::path& path) {
    for (const float logarithm : sim::detail::read_material_table(path).logarithms)
      ASSERT_TRUE(std::isfinite(logarithm));
  });
  hunt("A star\n# zone logR rho [g/cm3]\n1 0 0\n2 -0.5 1\n3 -1 4\n4 -2 9\n", words, 1500,
       [](const std::filesystem::path& path) {
         for (const auto [radius, density] : sim::detail::read_star_profile(path))
           ASSERT_TRUE(std::isfinite(radius) && std::isfinite(density) && density >= 0);
       });
}

}  // namespace
}  // namespace starling::tests
