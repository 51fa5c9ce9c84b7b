// Mutates small files at random. Each must be refused in one line or give sound particles, with no large
// allocation. For a longer hunt: fuzz_tests --gtest_shuffle --gtest_repeat=100
#include <cmath>
#include <random>

#include "sim/io/cooling_files.hpp"
#include "sim/io/field_table_file.hpp"
#include "sim/io/material_table_file.hpp"
#include "sim/io/snapshot.hpp"
#include "sim/io/spectrum_file.hpp"
#include "sim/io/star_profile_file.hpp"
#include "sim/io/storage/hdf5.hpp"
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
  const std::vector<std::string> in_tables{",", ";",   " ",     "\n",     "#",   "(",          "-",
                                           "0", " 0 ", "1e999", "1e-320", "nan", "9999 9999\n"};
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
  hunt(table_of_ideal_gas(), in_tables, 1500, [](const std::filesystem::path& path) {
    for (const float logarithm : sim::detail::read_material_table(path).logarithms)
      ASSERT_TRUE(std::isfinite(logarithm));
  });
  hunt("A star\n# zone logR rho [g/cm3]\n1 0 0\n2 -0.5 1\n3 -1 4\n4 -2 9\n", in_tables, 1500,
       [](const std::filesystem::path& path) {
         for (const auto [radius, density] : sim::detail::read_star_profile(path))
           ASSERT_TRUE(std::isfinite(radius) && std::isfinite(density) && density >= 0);
       });
}

TEST_F(Fuzz, SnapshotsOfPlanetsAndCosmicBoxesDoNoHarm) {
  sim::Particles particles = sample_particles();
  for (const char* name : {"material", "metallicity", "formation_time", "supernova_delay", "component"})
    particles.extra[name].assign(particles.size(), 1);
  sim::SnapshotLabels labels{};
  labels.box = {{9, 9, 9}, {true, true, true}};
  labels.cosmology = sim::Cosmology{};
  sim::write_snapshot(scratch / "whole", particles, labels);
  hunt(content_of(scratch / "whole"), extremes, 500);
}

TEST_F(Fuzz, SpectraAndBackgroundsDoNoHarm) {
  hunt("# k/h  P  other\n1e-3 4e3 1\n0.01 2e4 1\n0.1 5e3 1\n1 60 1\n", in_tables, 1500,
       [](const std::filesystem::path& path) {
         for (const auto& [k, power] : sim::detail::read_spectrum_table(path))
           ASSERT_TRUE(std::isfinite(std::log(k) + std::log(power)));
       });
  hunt(
      "# TREECOOL\n0 2e-14 1e-14 6e-16 1e-25 1e-25 2e-26\n0.5 9e-13 5e-13 1e-14 6e-24 7e-24 3e-25\n0 0 0 0 0 "
      "0 0\n",
      in_tables, 1500, [](const std::filesystem::path& path) {
        const sim::detail::BackgroundTable table = sim::detail::read_background_table(path);
        ASSERT_TRUE(std::ranges::is_sorted(table.rows, {}, &sim::detail::BackgroundTable::Row::log_stretch));
        for (const double heat : table.rows.at(0).rates.heating)
          ASSERT_TRUE(std::isfinite(heat) && heat >= 0);
      });
}

TEST_F(Fuzz, TablesOfMetalsDoNoHarm) {
  {
    const sim::hdf5::Object file = sim::hdf5::Object::create_file(scratch / "whole");
    const sim::hdf5::Object cooling = file.create_group("CoolingRates")
                                          .create_group("Metals")
                                          .write_shaped<double>("Cooling", std::vector(12, 1e-22), {2, 2, 3});
    cooling.set("Parameter1", std::vector{0.0, 2.0});
    cooling.set("Parameter2", std::vector{0.0, 4.0});
    cooling.set("Temperature", std::vector{1e2, 1e4, 1e6});
  }
  hunt(content_of(scratch / "whole"), extremes, 1000, [](const std::filesystem::path& path) {
    const sim::detail::MetalTable table = sim::detail::read_metal_table(path);
    ASSERT_EQ(table.cooling.size(),
              table.log_hydrogen.size() * table.redshifts.size() * table.log_kelvin.size());
  });
}

TEST_F(Fuzz, TablesOfPotentialsDoNoHarm) {
  sim::detail::write_field_table(scratch / "whole", {{8, 1, 8}, 10, 1, std::vector(64, -1.0)});
  hunt(content_of(scratch / "whole"), extremes, 1000, [](const std::filesystem::path& path) {
    const sim::detail::FieldTableFile table = sim::detail::read_field_table(path);
    ASSERT_EQ(std::ssize(table.potential), table.points.x * table.points.y * table.points.z);
    ASSERT_TRUE(std::isfinite(table.extent / table.scale));
  });
}

}  // namespace
}  // namespace starling::tests
