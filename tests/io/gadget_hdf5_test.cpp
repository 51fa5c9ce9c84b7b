#include <functional>
#include <numeric>
#include <vector>

#include "sim/io/storage/hdf5.hpp"
#include "tests/io/sample_files.hpp"

namespace starling::tests {
namespace {

using sim::hdf5::Object;
using Floats = std::vector<float>;

class GadgetHdf5 : public testing::Test {
 protected:
  using Addition = std::function<void(const Object& file, const Object& header, const Object& gas)>;

  /// Two gas particles with positions alone, plus whatever a test adds.
  std::filesystem::path write(const Addition& add, const Floats& counts = {2},
                              const std::string& name = "ics") {
    const Object file = Object::create_file(scratch / name);
    const Object header = file.create_group("Header");
    const Object gas = file.create_group("PartType0");
    header.set("NumPart_ThisFile", counts);
    gas.write<float>("Coordinates", Floats{1, 2, 3, 4, 5, 6}, 3);
    add(file, header, gas);
    return scratch / name;
  }

  sim::ParticleFile read(const Addition& add) { return sim::read_particle_file(write(add)); }

  static void nothing(const Object& /*file*/, const Object& /*header*/, const Object& /*gas*/) {}

  Scratch scratch;
};

TEST_F(GadgetHdf5, WhatIsLackingIsReported) {
  const auto file = read(nothing);
  EXPECT_EQ(file.particles.position, (std::vector<sim::Vector3d>{{1, 2, 3}, {4, 5, 6}}));
  EXPECT_TRUE(file.lacking.id[0] && file.lacking.mass[0] && file.lacking.velocity[0] &&
              file.lacking.internal_energy);
  EXPECT_FALSE(file.lacking.mass[1]);
}

TEST_F(GadgetHdf5, Gadget4KeepsItsSettingsInParameters) {
  const auto file = read([](const Object& root, const Object& header, const Object&) {
    header.set("MassTable", Floats{0.5});
    const Object parameters = root.create_group("Parameters");
    parameters.set("UnitLength_in_cm", 2.0);
    parameters.set("UnitMass_in_g", 3.0);
    parameters.set("UnitVelocity_in_cm_per_s", 4.0);
    parameters.set("GravityConstantInternal", 7.0);
    parameters.set("ComovingIntegrationOn", 1);
    parameters.set("SofteningClassOfPartType0", 3);
    parameters.set("SofteningComovingClass3", 0.125);
  });
  EXPECT_EQ(file.particles.mass, (std::vector{0.5, 0.5}));
  EXPECT_EQ(file.units, (sim::Units{.length = 2, .mass = 3, .velocity = 4}));
  EXPECT_EQ(file.keys, (sim::SceneKeys{{"units.G", {7}}, {"gravity.softening.gas", {0.125}}}));
  EXPECT_TRUE(file.comoving);
}

TEST_F(GadgetHdf5, SwiftHasPluralNamesArraysForScalarsAndAUnitOfTime) {
  const auto file = read([](const Object& root, const Object& header, const Object& gas) {
    header.set("Time", Floats{1.5});
    header.set("BoxSize", Floats{8, 4, 2});
    gas.write<float>("InternalEnergies", Floats{5, 6});
    const Object units = root.create_group("Units");
    units.set("Unit length in cgs (U_L)", Floats{100});
    units.set("Unit mass in cgs (U_M)", Floats{1000});
    units.set("Unit time in cgs (U_t)", Floats{4});
  });
  EXPECT_EQ(file.particles.time, 1.5);
  EXPECT_EQ(file.box_size, (sim::Vector3d{8, 4, 2}));
  EXPECT_EQ(file.particles.internal_energy, (std::vector{5.0, 6.0}));
  EXPECT_EQ(file.units, (sim::Units{.length = 100, .mass = 1000, .velocity = 25}));
}

TEST_F(GadgetHdf5, ATimeOfOneIsAScaleFactorOnlyWithACosmology) {
  for (const double matter_density : {0.0, 0.3}) {
    const auto file = read([&](const Object&, const Object& header, const Object&) {
      header.set("Time", 1.0);
      header.set("BoxSize", 50.0);
      header.set("Omega0", matter_density);
    });
    EXPECT_EQ(file.comoving, matter_density > 0);
  }
}

TEST_F(GadgetHdf5, ASetIsNumberedBeforeItsExtension) {
  const auto one_of_two = [](const Object&, const Object& header, const Object&) {
    header.set("NumFilesPerSnapshot", 2);
  };
  write(one_of_two, {2}, "snap.0.hdf5");
  EXPECT_EQ(sim::read_particle_file(write(one_of_two, {2}, "snap.1.hdf5")).particles.size(), 4U);
}

TEST_F(GadgetHdf5, CountsThatDisagreeWithTheDataAreRefused) {
  EXPECT_TRUE(file_is_refused(write(nothing, {4e8}), "PartType0/Coordinates has shape (2, 3)"));
  EXPECT_TRUE(file_is_refused(write(nothing, {1}), "PartType0/Coordinates has shape (2, 3)"));
  EXPECT_TRUE(file_is_refused(write(nothing, {0}), "PartType0/Coordinates has shape (2, 3)"));
  EXPECT_TRUE(file_is_refused(write(nothing, {2, 4e8}), "PartType1"));
  EXPECT_TRUE(file_is_refused(write(nothing, {-2}), "not a count"));
  EXPECT_TRUE(file_is_refused(write(nothing, {2, 0, 0, 0, 0, 0, 5}), "type 6"));
  const auto three_masses = [](const Object&, const Object&, const Object& gas) {
    gas.write<float>("Masses", Floats{1, 1, 1});
  };
  EXPECT_TRUE(file_is_refused(write(three_masses), "Masses has shape (3)"));
}

TEST_F(GadgetHdf5, PositionsThatWereDeclaredButNeverWrittenAreRefused) {
  const auto path = write(nothing, {2, 4e8});
  {
    const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
    const std::array<hsize_t, 2> shape{400'000'000, 3};
    const hid_t space = H5Screate_simple(2, shape.data(), nullptr);
    const Object owners[] = {{file, "open"}, {space, "shape"}};
    std::ignore = owners[0].create_group("PartType1");
    const Object dataset(H5Dcreate2(file, "PartType1/Coordinates", H5T_NATIVE_FLOAT, space, H5P_DEFAULT,
                                    H5P_DEFAULT, H5P_DEFAULT),
                         "declare");
  }
  EXPECT_TRUE(file_is_refused(path, "Coordinates are missing"));
}

TEST_F(GadgetHdf5, OtherHdf5FilesAreRefused) {
  Object::create_file(scratch / "table.h5").write<float>("x", Floats{1});
  EXPECT_TRUE(file_is_refused(scratch / "table.h5", "not a GADGET file"));
}

TEST_F(GadgetHdf5, ASnapshotInALaterFormatIsRefused) {
  const auto later = [](const Object& root, const Object&, const Object&) {
    root.create_group("Starling").set("SnapshotFormat", 3);
  };
  EXPECT_TRUE(file_is_refused(write(later), "snapshot format is 3"));
}

TEST(Hdf5, LongArraysOfThirtyTwoBitsAreWidenedInOrder) {
  const Scratch scratch;
  std::vector<float> stored(3 * 150'001);
  std::iota(stored.begin(), stored.end(), 0.5F);
  sim::hdf5::Object::create_file(scratch / "file").write<float>("numbers", stored, 3);
  std::vector<double> found(stored.size());
  sim::hdf5::Object::open_file(scratch / "file").child("numbers")->read(std::span(found));
  EXPECT_TRUE(std::ranges::equal(found, stored));
}

}  // namespace
}  // namespace starling::tests
