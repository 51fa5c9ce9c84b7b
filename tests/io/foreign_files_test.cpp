// What other codes state in their files is honoured or named. The layouts follow their writers'
// documentation.
#include <bit>

#include "sim/io/storage/hdf5.hpp"
#include "sim/io/totals.hpp"
#include "tests/io/sample_files.hpp"

namespace starling::tests {
namespace {

using sim::hdf5::Object;
using Doubles = std::vector<double>;

class ForeignFile : public testing::Test {
 protected:
  /// One particle of type 1, plus whatever a test adds.
  template <class Addition>
  sim::ParticleFile read(const Addition& add) {
    {
      const Object file = Object::create_file(scratch / "ics");
      const Object header = file.create_group("Header");
      file.create_group("PartType1").write<double>("Coordinates", Doubles{1, 2, 3}, 3);
      add(file, header);
    }
    return sim::read_particle_file(scratch / "ics");
  }

  static void set_swift_units(const Object& group, const std::array<double, 3>& length_mass_time) {
    group.set("Unit length in cgs (U_L)", length_mass_time[0]);
    group.set("Unit mass in cgs (U_M)", length_mass_time[1]);
    group.set("Unit time in cgs (U_t)", length_mass_time[2]);
  }

  template <class... T>
  static std::string bytes_of(T... values) {
    std::string bytes;
    (bytes.append(std::bit_cast<std::array<char, sizeof(T)>>(values).data(), sizeof(T)), ...);
    return bytes;
  }

  Scratch scratch;
};

TEST_F(ForeignFile, WithNoCountsHasThoseOfItsDatasets) {
  EXPECT_EQ(read([](const Object&, const Object&) {}).particles.position,
            (std::vector<sim::Vector3d>{{1, 2, 3}}));
}

TEST_F(ForeignFile, SwiftsGAndSofteningComeFromItsInternalUnits) {
  const auto file = read([](const Object& root, const Object&) {
    set_swift_units(root.create_group("Units"), {1, 1, 1});
    set_swift_units(root.create_group("InternalCodeUnits"), {10, 4, 5});
    root.create_group("PhysicalConstants").create_group("InternalUnits").set("newton_G", 3.0);
    root.create_group("GravityScheme")
        .set("Maximal physical DM softening length (Plummer equivalent) [internal units]", 0.5);
  });
  EXPECT_DOUBLE_EQ(file.keys.at("units.G").at(0), 3.0 * 1000 / (4 * 25));
  EXPECT_DOUBLE_EQ(file.keys.at("gravity.softening.halo").at(0), 5);
}

TEST_F(ForeignFile, GizmoStatesTheWholeSupportAndUnitsThatHoldH) {
  const auto file = read([](const Object&, const Object& header) {
    header.set("Gravitational_Constant_In_Code_Inits", 2.0);
    header.set("Fixed_ForceSoftening_Keplerian_Kernel_Extent", Doubles{0, 5.6});
    header.set("HubbleParam", 0.5);
    for (const char* unit : {"UnitLength_In_CGS", "UnitMass_In_CGS", "UnitVelocity_In_CGS"})
      header.set(unit, 7.0);
  });
  EXPECT_EQ(file.keys, (sim::SceneKeys{{"units.G", {2}}, {"gravity.softening.halo", {2}}}));
  EXPECT_EQ(file.units, (sim::Units{7, 7, 7}));
}

TEST_F(ForeignFile, GadgetsUnitsAreOverHEvenInStaticSpace) {
  const auto file = read([](const Object&, const Object& header) {
    header.set("ComovingIntegrationOn", 0);
    header.set("HubbleParam", 0.5);
    header.set("UnitLength_in_cm", 3.085678e21);
    header.set("UnitMass_in_g", 1.989e43);
    header.set("UnitVelocity_in_cm_per_s", 1e5);
  });
  EXPECT_EQ(file.units, (sim::Units{2 * 3.085678e21, 2 * 1.989e43, 1e5}));
  EXPECT_EQ(file.keys.at("units.G"), Doubles{43007.1});
  EXPECT_TRUE(mentions(file.notes.at(0), {"h = 0.5"}));
}

TEST_F(ForeignFile, SwiftsTypesAndDimensionAreNamed) {
  const auto file = read([](const Object& root, const Object& header) {
    set_swift_units(root.create_group("Units"), {1, 1, 1});
    header.set("Dimension", 2);
    root.create_group("PartType3").write<double>("Coordinates", Doubles{0, 0, 0}, 3);
  });
  EXPECT_TRUE(mentions(file.notes.at(0), {"type 3", "sinks"}));
  EXPECT_TRUE(mentions(file.foreign_physics, {"Dimension is 2"}));
}

TEST_F(ForeignFile, MaterialIDsAreRead) {
  for (const std::int32_t material : {0, 101}) {
    const auto file = read([&](const Object& root, const Object&) {
      const Object gas = root.create_group("PartType0");
      gas.write<double>("Coordinates", Doubles{0, 0, 0}, 3);
      gas.write<std::int32_t>("MaterialIDs", std::vector{material});
    });
    EXPECT_EQ(file.particles.extra.at("material").at(0), material);
  }
}

TEST_F(ForeignFile, AGroupThatTheHeaderDoesNotCountIsNamed) {
  const auto file = read([](const Object& root, const Object& header) {
    header.set("NumPart_ThisFile", Doubles{0, 1});
    root.create_group("PartType0").write<double>("InternalEnergy", Doubles{1});
  });
  EXPECT_TRUE(mentions(file.notes.at(0), {"PartType0", "skipped"}));
}

TEST_F(ForeignFile, ACosmologyLeftInAHeaderDoesNotMakeItComoving) {
  struct Case {
    double time, redshift, box;
    bool is_comoving;
  };
  for (const Case& given : {Case{1, 0, 0, false}, {0, 3, 1, false}, {1, 0, 50, true}, {0.25, 3, 0, true}}) {
    const auto file = read([&](const Object&, const Object& header) {
      header.set_all({{"Time", {given.time}},
                      {"Redshift", {given.redshift}},
                      {"BoxSize", {given.box}},
                      {"Omega0", {0.3}}});
    });
    EXPECT_EQ(file.comoving, given.is_comoving);
    EXPECT_EQ(file.notes.size(), given.is_comoving ? 0 : 1);
  }
}

TEST_F(ForeignFile, TipsyMayHavePositionsOrVelocitiesInDoublePrecision) {
  const std::string header = bytes_of(0.0, 1, 3, 0, 1, 0, 0);
  const std::string start = header + bytes_of(2.0F, 0.1, 0.2, 0.3);
  for (const std::string& velocity : {bytes_of(4.0F, 5.0F, 6.0F), bytes_of(4.0, 5.0, 6.0)}) {
    const auto file = sim::read_particle_file(scratch.write("ics", start + velocity + bytes_of(2.8F, 0.0F)));
    EXPECT_EQ(file.particles.position.at(0), (sim::Vector3d{0.1, 0.2, 0.3}));
    EXPECT_EQ(file.particles.velocity.at(0), (sim::Vector3d{4, 5, 6}));
    EXPECT_NEAR(file.keys.at("gravity.softening.halo").at(0), 2, 1e-6);
  }
}

TEST_F(ForeignFile, OfAKnownFormatIsNamedWithAWayIn) {
  using namespace std::string_literals;
  const std::string rest(64, '\0');
  for (const auto& [start, words] : std::vector<std::pair<std::string, std::vector<std::string>>>{
           {"\x93NUMPY\1\0"s, {"NumPy", "savetxt"}},
           {"\x92\x09"
            "c\0History\0"s,
            {"NEMO", "snapprint"}},
           {bytes_of(24, 60769, 60878.0, 60878, 1, 690706, 24), {"Phantom", "splash"}},
           {bytes_of(16, 1000, 1, 3, 20, 16), {"NBODY6", "input.columns"}},
           {bytes_of(184) + std::string(184, '\0') + bytes_of(184), {"GADGET-4", "GADGET2_HEADER"}},
           {"\x1f\x8b\x08"s, {"gunzip"}}}) {
    const auto path = scratch.write("ics", start + rest);
    EXPECT_TRUE(is_refused([&] { sim::read_particle_file(path); }, words));
  }
  std::ignore = Object::create_file(scratch / "set").create_group("AMUSE_INF");
  EXPECT_TRUE(file_is_refused(scratch / "set", "write_set_to_file"));
}

}  // namespace
}  // namespace starling::tests
