#include <fmt/format.h>

#include <cmath>
#include <random>

#include "tests/io/sample_files.hpp"

namespace starling::tests {
namespace {

class TextTable : public testing::Test {
 protected:
  [[nodiscard]] sim::ParticleFile read(const std::string& text, const std::string& columns = "") const {
    return sim::read_particle_file(scratch.write("table", text), {.columns = columns});
  }

  [[nodiscard]] testing::AssertionResult refuses(const std::string& text, const std::string& cause) const {
    return file_is_refused(scratch.write("table", text), cause);
  }

  Scratch scratch;
};

TEST_F(TextTable, AsPeopleSaveAndTypeItGivesTheSameParticles) {
  const sim::Particles expected{.type = {sim::ParticleType::halo, sim::ParticleType::halo},
                                .id = {0, 0},
                                .mass = {0.5, 2},
                                .position = {{1, 2, 3}, {-1.25, 0, 1e-3}},
                                .velocity = {{4, 5, 6}, {0, 0, 7}}};
  for (const char* text : {
           "mass,x,y,z,vx,vy,vz\n0.5,1,2,3,4,5,6\n2,-1.25,0,0.001,0,0,7\n",
           "\xEF\xBB\xBFMass,X,Y,Z,VX,VY,VZ\r\n0.5,1,2,3,4,5,6\r\n2,-1.25,0,1E-3,0,0,7",
           "m;x;y;z;vx;vy;vz\r0,5;1;2;3;4;5;6\r2;-1,25;0;0,001;0;0;7\r;;;;;;\r",
           "v_z\tv_y\tv_x\tpos_z\tpos_y\tpos_x\tm\n6\t5\t4\t3\t2\t1\t.5\n7\t0\t0\t1D-3\t0\t-1.25\t+2\n",
           "Two stars, 12 May\n\n#  m  x y z  vx vy vz\n  0.5 1 2 3 4 5 6 # first\n\n# next\n 2 -1.25 0 1e-3 "
           "0 0 7\n",
           "\"mass\", \"x\", \"y\", \"z\", \"vx\", \"vy\", \"vz\",\n\"0.5\", 1, 2, 3, 4, 5, 6,\n2, -1.25, 0, "
           "1e-3, 0, 0, 7,\n",
           ",mass,x,y,z,vx,vy,vz,name\n0,0.5,1,2,3,4,5,6,\"Sun, the\"\n1,2,-1.25,0,1e-3,0,0,7,\n",
       }) {
    SCOPED_TRACE(text);
    expect_same_particles(read(text).particles, expected);
  }
  expect_same_particles(
      read("9 1 2 3 4 5 6 0.5\n9 -1.25 0 1e-3 0 0 7 2\n", "skip,x,y,z,vx,vy,vz,m").particles, expected);
}

TEST_F(TextTable, TypesComeByNameOrNumberAndAnEnergyMakesGas) {
  using enum sim::ParticleType;
  const sim::Particles typed =
      read("id,type,x,y,z,u\n18446744073709551615,Gas,0,0,0,3\n7,DM,0,0,0,\n8,4,0,0,0,0\n").particles;
  EXPECT_EQ(typed.type, (std::vector{gas, halo, star}));
  EXPECT_EQ(typed.id, (std::vector<std::uint64_t>{UINT64_MAX, 7, 8}));
  EXPECT_EQ(typed.internal_energy, (std::vector<double>{3, 0, 0}));
  EXPECT_EQ(read("x y z u\n0 0 0 1\n").particles.type, std::vector{gas});
}

TEST_F(TextTable, UnitsComeFromTheNamesOrTheRowBelowThem) {
  for (const char* text : {"x [pc],y [pc],z [pc],vx (m/s),vy (m/s),vz (m/s),mass_Msun\n1,2,3,4,5,6,7\n",
                           "x y z vx vy vz m\npc pc pc m/s m/s m/s Msun\n1 2 3 4 5 6 7\n"}) {
    const sim::ParticleFile file = read(text);
    const sim::Units units = file.units.value_or(sim::Units{});
    EXPECT_DOUBLE_EQ(units.length, 3.0856775814913673e18);
    EXPECT_DOUBLE_EQ(units.mass, 1.3271244e26 / 6.6743e-8);
    EXPECT_DOUBLE_EQ(units.velocity, 100);
    EXPECT_TRUE(file.notes.empty());
  }
  EXPECT_TRUE(refuses("x [pc],y [kpc],z [pc]\n1,2,3\n", "does not fit"));
  EXPECT_TRUE(refuses("x [kpc/h],y [kpc/h],z [kpc/h]\n1,2,3\n", "kpc/h"));
}

TEST_F(TextTable, WhatIsSkippedIsNamed) {
  EXPECT_TRUE(mentions(read("x,y,z,age\n1,2,3,4\n").notes.at(0), {"skipped", "age"}));
}

TEST_F(TextTable, WhatIsAmbiguousOrBrokenNamesItsLineAndCause) {
  EXPECT_TRUE(refuses("1 2 3 4\n", "name its 4 columns"));
  EXPECT_TRUE(refuses("x,y,z\n", "no rows"));
  EXPECT_TRUE(refuses("x,y,z\n1,2,3\n\n1,2\n", "line 4: column z is empty"));
  EXPECT_TRUE(refuses("x y z\n1 2 3\n1 2 3 4\n", "line 3: it has 4 values"));
  EXPECT_TRUE(refuses("x,y,z\n1,two,3\n", "line 2: column y has \"two\""));
  EXPECT_TRUE(refuses("x,y,z\n1,2,3\nnan,2,3\n", "line 3: column x"));
  EXPECT_TRUE(refuses("x;y;z\n1,234;2;3\n", "decimal mark or separate thousands"));
  EXPECT_TRUE(refuses("x,y,z,pos_x\n1,2,3,4\n", "the same quantity"));
  EXPECT_TRUE(refuses("x,y,z,vx\n1,2,3,4\n", "vx, vy and vz"));
  EXPECT_TRUE(refuses("x,y,z,type\n1,2,3,6\n", "0 to 5"));
  EXPECT_TRUE(refuses("x,y,z\n" + std::string(1'000'000, '1'), "line 2 is longer than the limit"));
}

TEST_F(TextTable, RandomNumbersKeepEveryBitAcrossTheEdgesOfItsBuffer) {
  std::mt19937_64 random(3);
  const auto any = [&] {
    return std::ldexp(static_cast<double>(static_cast<std::int64_t>(random())),
                      static_cast<int>(random() % 600) - 300);
  };
  std::vector<sim::Vector3d> positions(30'000);
  std::string text = "x y z\r\n";
  for (sim::Vector3d& position : positions) {
    position = {any(), any(), any()};
    text += fmt::format("{} {} {}\r\n", position.x, position.y, position.z);
  }
  EXPECT_EQ(read(text).particles.position, positions);
  EXPECT_TRUE(refuses(text + "1 2\r\n", "line 30002"));
}

TEST_F(TextTable, AFirstRowThatIsGarbledIsNoTitle) {
  for (const std::string first : {"1.0 -1.0-2.0-3.0\n", "1.0 ******** ******** ********\n"}) {
    EXPECT_TRUE(
        is_refused([&] { std::ignore = read(first + "1 2 3 4\n", "m,x,y,z"); }, {"line 1", "skip_rows"}));
  }
  EXPECT_TRUE(mentions(read("Sun 1.0-2.0-3.0\nEarth 1 2 3\n", "skip,x,y,z").notes.at(0), {"line 1", "Sun"}));
}

TEST_F(TextTable, AHashInANameLosesNothingInSilence) {
  EXPECT_EQ(read("x,y,z,skip,u\n0,0,0,cloud #1,0.5 # warm\n").particles.internal_energy, std::vector{0.5});
  EXPECT_EQ(read("x,y,z,skip,u\n0,0,0,star # no u\n").particles.size(), 1);
  EXPECT_TRUE(
      mentions(read("skip,x,y,z\n#1,0,0,0\nSun,1,0,0\n#2,2,0,0\n").notes.at(0), {"2 line", "from line 2"}));
}

TEST_F(TextTable, ItsUnitsAreUsedOrRefused) {
  EXPECT_TRUE(refuses("m,x,y,z\nMsun,furlong,furlong,furlong\n1,0,0,0\n", "furlong"));
  EXPECT_TRUE(refuses("x [mpc],y [mpc],z [mpc]\n0,0,0\n", "1e-3 pc"));
  EXPECT_TRUE(refuses("x_mpc,y_mpc,z_mpc\n0,0,0\n", "1e-3 pc"));
  for (const std::string top :
       {"x,y,z\nkm,km,km\n", "a,b,c\nkm,km,km\n", "km,km,km\n", "x [km],y [km],z [km]\n"}) {
    EXPECT_EQ(read(top + "1,2,3\n", "x,y,z").units.value_or(sim::Units{}).length, 1e5) << top;
  }
}

TEST_F(TextTable, ARowOfSumsIsNoParticle) {
  EXPECT_TRUE(refuses("name,m,x,y,z\nSun,1,0,0,0\nTotal,1,0,0,0\n", "line 3"));
}

TEST_F(TextTable, OneMissingIdLeavesTheOthers) {
  const sim::ParticleFile file = read("id,x,y,z\n7,0,0,0\n-1,1,0,0\n3,2,0,0\n");
  EXPECT_EQ(file.particles.id, (std::vector<std::uint64_t>{7, 8, 3}));
  EXPECT_TRUE(file.lacking.id.none());
}

TEST_F(TextTable, LinesAtTheTopCanBeSkipped) {
  const std::string table = "x y z\n1 2 3\n";
  for (const auto& [top, lines] :
       {std::pair{std::string("1 0.5 0.1 3\n"), 1U}, {std::string(1001, '\n'), 1001U}}) {
    EXPECT_TRUE(refuses(top + table, "input.skip_rows"));
    EXPECT_EQ(sim::read_particle_file(scratch / "table", {.skip_rows = lines}).particles.size(), 1);
  }
}

}  // namespace
}  // namespace starling::tests
