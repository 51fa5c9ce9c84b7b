// The accuracy asked for, on other codes' particles and on the first evaluation.
#include "sim/io/particle_file.hpp"
#include "tests/sim/engines.hpp"
#include "tests/support/reference_data.hpp"

namespace starling::tests {
namespace {

class RealFiles : public OnEngine {
 protected:
  static void expect_accurate(const char* file, double softening, double accuracy, double period = 0) {
    const char* columns = std::string_view(file).starts_with("text/") ? "id,m,x,y,z,vx,vy,vz" : "";
    Particles particles = sim::read_particle_file(reference_data() / file, {.columns = columns}).particles;
    std::ranges::fill(particles.type, ParticleType::halo);
    Settings settings = softened(softening);
    settings.gravity.accuracy = accuracy;
    if (period > 0) settings.box = {{period, period, period}, {true, true, true}};
    Driver driver = start(particles, settings);
    EXPECT_LE(force_error(driver, 1000).p99, accuracy) << file;
  }
};
ON_REAL_ENGINES(RealFiles);

TEST_P(RealFiles, MeetTheAccuracyAskedFor) {
  SKIP_WITHOUT_REFERENCE_DATA();
  for (const double accuracy : {1e-2, 1e-3, 1e-4, 1e-5}) {
    expect_accurate("gadget1/galaxy_littleendian.dat", 0.4, accuracy);
    expect_accurate("gadget1/gassphere_littleendian.dat", 0.004, accuracy);
    // Its particles sit in pairs a hundredth of their spacing apart, which single precision limits to 2e-5.
    if (accuracy > 2e-5) expect_accurate("gadget1/planet1.dat", 1e6, accuracy);
    expect_accurate("gadget2fmt/pot_acc.format2.gadget2", 1e-4, accuracy);
    expect_accurate("gadget2fmt/test_g2_snap.0", 5, accuracy);
    expect_accurate("hdf5/arepo_cutout.hdf5", 0.1, accuracy);
    expect_accurate("hdf5/gadget4_gassphere.hdf5", 0.004, accuracy);
    expect_accurate("hdf5/gadget4_lcdm_gas_z0.hdf5", 50, accuracy);
    expect_accurate("hdf5/monofonic_2lpt_z50.hdf5", 0.1, accuracy);
    expect_accurate("tipsy/king_soft.bin", 0.146, accuracy);
    expect_accurate("tipsy/adiabtophat_glass_28721.bin", 0.007, accuracy);
    expect_accurate("tipsy/model3_child_compact.tipsy", 0.146, accuracy);
    expect_accurate("text/input1k", 0, accuracy);
  }
}

TEST_P(RealFiles, MeetItInTheirPeriodicBoxes) {
  SKIP_WITHOUT_REFERENCE_DATA();
  expect_accurate("gadget2fmt/test_g2_snap.0", 5, 1e-4, 3000);
  expect_accurate("hdf5/monofonic_2lpt_z50.hdf5", 0.1, 1e-3, 100);
  if (GetParam() == Engine::cpu) return;  // the Ewald sums take long
  expect_accurate("gadget1/lcdm_gas_littleendian.dat", 50, 1e-3, 5e4);
  expect_accurate("hdf5/gadget4_lcdm_gas_z0.hdf5", 50, 1e-4, 5e4);
}

}  // namespace
}  // namespace starling::tests
