#include "sim/io/export.hpp"

#include "tests/io/sample_files.hpp"

namespace starling::tests {
namespace {

class Export : public testing::Test {
 protected:
  Export() { particles.density = particles.smoothing_length = {1, 2, 0, 0, 0, 0}; }

  std::vector<std::string> write(std::string_view format, bool in_double = false) {
    return std::ranges::find(sim::export_formats(), format, &sim::ExportFormat::name)
        ->write({path, particles, {}, in_double});
  }

  [[nodiscard]] sim::Particles read_back() const { return sim::read_particle_file(path).particles; }

  Scratch scratch;
  std::filesystem::path path = scratch / "out";
  sim::Particles particles = sample_particles();
};

TEST_F(Export, GadgetAndHdf5KeepEveryBit) {
  for (const bool in_double : {false, true}) {
    for (const char* format : {"hdf5", "gadget1", "gadget2"}) {
      write(format, in_double);
      expect_same_particles(read_back(), particles);
    }
    particles.position[0].x = 0.1;
    particles.id[0] = 1ULL << 60U;
  }
}

TEST_F(Export, TextKeepsAllButTheTimeAndSaysSo) {
  particles.mass[1] = 1.0 / 3;
  EXPECT_TRUE(mentions(write("text").at(0), {"no time", "units.G"}));
  particles.time = 0;
  expect_same_particles(read_back(), particles);
}

TEST_F(Export, TipsyKeepsAllButIdsAndFinerTypesAndSaysSo) {
  particles.type.back() = sim::ParticleType::bulge;
  const std::vector<std::string> notes = write("tipsy");
  EXPECT_TRUE(mentions(notes.at(0), {"no IDs"}));
  EXPECT_TRUE(mentions(notes.back(), {"become stars"}));
  particles.type.back() = sim::ParticleType::star;
  particles.id = {0, 1, 2, 3, 4, 5};
  expect_same_particles(read_back(), particles);
}

TEST_F(Export, ANumberTooLargeForSinglePrecisionIsRefusedAndLeavesNothing) {
  particles.mass[5] = 2e43;
  EXPECT_TRUE(is_refused([&] { write("gadget1"); }, {"2e+43", "--double"}));
  EXPECT_TRUE(std::filesystem::is_empty(scratch.folder()));
}

}  // namespace
}  // namespace starling::tests
