#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "sim/io/totals.hpp"
#include "tests/io/sample_files.hpp"
#include "tests/support/reference_data.hpp"

namespace starling::tests {
namespace {

using nlohmann::json;

json reference_totals() { return json::parse(content_of(reference_data() / "totals.json")); }

sim::ParticleFile read_reference(const std::string& name) {
  return sim::read_particle_file(reference_data() / name,
                                 {.columns = name.starts_with("text/") ? "id,mass,x,y,z,vx,vy,vz" : ""});
}

void expect_close(const std::optional<double>& found, const json& expected, double floor = 0) {
  ASSERT_EQ(found.has_value(), !expected.is_null());
  if (found) {
    EXPECT_NEAR(*found, expected.get<double>(), (1e-11 * std::abs(*found)) + floor);
  }
}

TEST(RealFiles, TotalsMatchThoseComputedIndependently) {
  SKIP_WITHOUT_REFERENCE_DATA();
  const json all = reference_totals();
  ASSERT_FALSE(all.empty());
  for (const auto& [name, expected] : all.items()) {
    SCOPED_TRACE(name);
    const sim::ParticleFile file = read_reference(name);
    const sim::FileTotals totals = sim::totals_of(file);
    EXPECT_EQ(json(totals.counts), expected["counts_by_type"]);
    EXPECT_EQ(file.particles.time, expected["time"].get<double>());
    for (const std::string& note : file.notes) EXPECT_FALSE(mentions(note, {"totals"}));
    expect_close(totals.mass, expected["mass"]);
    expect_close(totals.kinetic, expected["kinetic"]);
    expect_close(totals.thermal, expected["thermal"]);
    const json& centre = expected["centre_of_mass"];
    ASSERT_EQ(totals.centre_of_mass.has_value(), !centre.is_null());
    if (totals.centre_of_mass) {
      expect_close(totals.centre_of_mass->x, centre[0], 1e-13);
      expect_close(totals.centre_of_mass->y, centre[1], 1e-13);
      expect_close(totals.centre_of_mass->z, centre[2], 1e-13);
    }
  }
}

TEST(RealFiles, ComovingCoordinatesAndEntropyAreRecognised) {
  SKIP_WITHOUT_REFERENCE_DATA();
  const std::set<std::string> comoving{
      "gadget1/lcdm_gas_littleendian.dat", "gadget2fmt/test_g2_snap.0",
      "glass/gadget2_glass_4096.dat",      "hdf5/arepo_cutout.hdf5",
      "hdf5/gadget4_lcdm_gas_z0.hdf5",     "hdf5/gizmo_snapdir_600/snapshot_600.0.hdf5",
      "hdf5/monofonic_2lpt_z50.hdf5"};
  const json all = reference_totals();
  for (const auto& [name, expected] : all.items()) {
    const sim::ParticleFile file = read_reference(name);
    EXPECT_EQ(file.comoving, comoving.contains(name)) << name;
    EXPECT_EQ(file.holds_entropy, name == "gadget1/planet1.dat") << name;
  }
}

}  // namespace
}  // namespace starling::tests
