#include "app/viewer/display/halo_rings.hpp"

#include <gtest/gtest.h>

#include <thread>

#include "app/viewer/session/session.hpp"
#include "sim/measure/measure.hpp"
#include "tests/support/gpu.hpp"

namespace starling::app {
namespace {

void expect_rings_on_the_catalogue(sim::Device device) {
  Session session(
      sim::load_scene("cosmic-box", {"generate.count=1728", "box.size=12", "generate.redshift=9",
                                     "gravity.softening=0.1", "time.levels=1", "time.max_step=0.05"}),
      device, 1e8);
  while (session.status().time < 0.8) session.step();
  const auto copy = render::make_particle_copy(device);
  HaloRings haloes;
  haloes.hear(session.status(), device);
  ASSERT_TRUE(haloes.is_due());
  haloes.seek(copy->matter_on_host(copy->hold(session.particles())));
  for (int tries = 0; tries < 6000 && haloes.rings().empty(); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    ASSERT_EQ(haloes.collect(), "");
  }
  EXPECT_FALSE(haloes.is_due());

  const sim::detail::Table table =
      sim::detail::find_haloes({session.simulation().snapshot(), session.status().settings, true, device}, {})
          .table;
  ASSERT_GE(table.rows.size(), 2U);
  ASSERT_EQ(haloes.rings().size(), table.rows.size());
  EXPECT_NEAR(haloes.rings()[0].centre.y, table.column("centre_y")[0], 1e-6);
  EXPECT_NEAR(haloes.rings()[0].radius, table.column("r200m")[0], 1e-6);

  session.reset();
  haloes.hear(session.status(), device);
  EXPECT_TRUE(haloes.rings().empty());
}

TEST(HaloRings, LieOnTheCataloguesHaloesAndGoAtAReset) { expect_rings_on_the_catalogue(sim::Device::cpu); }

TEST(HaloRings, LieOnTheCataloguesHaloesOnTheGpu) {
  SKIP_WITHOUT_GPU();
  expect_rings_on_the_catalogue(sim::Device::gpu);
}

TEST(HaloRings, AreNotSoughtInStaticSpace) {
  HaloRings haloes;
  haloes.hear(Session(sim::load_scene("plummer", {"generate.count=100"}), sim::Device::cpu, 1e8).status(),
              sim::Device::cpu);
  EXPECT_FALSE(haloes.is_offered() || haloes.is_due());
}

}  // namespace
}  // namespace starling::app
