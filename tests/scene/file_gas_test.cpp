#include "sim/io/storage/hdf5.hpp"
#include "sim/scene/scene.hpp"
#include "tests/support/scratch.hpp"

namespace starling::tests {
namespace {

TEST(FileGas, EntropiesBecomeEnergies) {
  // A lattice of density 8, with P = 3 density^gamma.
  const Scratch scratch;
  constexpr std::size_t side = 8;
  constexpr std::size_t count = side * side * side;
  std::vector<double> places;
  for (std::size_t i = 0; i < count; ++i) {
    for (const std::size_t step : {i % side, i / side % side, i / side / side})
      places.push_back(static_cast<double>(step));
  }
  {
    const auto file = sim::hdf5::Object::create_file(scratch / "ics");
    file.create_group("Header").set_all({{"MassTable", {8}}, {"BoxSize", {side}}, {"Flag_Entropy_ICs", {1}}});
    const auto gas = file.create_group("PartType0");
    gas.write<double>("Coordinates", places, 3);
    gas.write<double>("Velocities", std::vector<double>(3 * count), 3);
    gas.write<double>("InternalEnergy", std::vector<double>(count, 3));
  }
  const sim::Scene scene = sim::load_scene(scratch / "ics", {"box.periodic=true"});
  // The cubic spline has a lattice's density within 1% (Dehnen & Aly 2012, figure 3).
  for (const double energy : scene.particles.internal_energy) ASSERT_NEAR(energy / (3 * 4 * 1.5), 1, 0.01);
}

TEST(FileGas, WithNoMassIsDroppedOnlyIfAsked) {
  const Scratch scratch;
  const auto path = scratch.write(
      "ics",
      "id,m,x,y,z,vx,vy,vz,u\n1,0,0,0,0,0,0,0,1\n2,1,1,0,0,0,0,0,2\n3,0,2,0,0,0,0,0,\n4,0,3,0,0,0,0,0,4\n");
  EXPECT_TRUE(is_refused([&] { sim::load_scene(path); }, {"ID 1", "input.drop_massless_gas"}));
  const sim::Particles kept = sim::load_scene(path, {"input.drop_massless_gas=true"}).particles;
  EXPECT_EQ(kept.id, (std::vector<std::uint64_t>{2, 3}));
  EXPECT_EQ(kept.internal_energy, (std::vector{2.0, 0.0}));
}

TEST(FileGas, ThatIsPiledAtOnePointGetsANote) {
  const Scratch scratch;
  const auto warns_of = [&](int piled) {
    std::string table = "m,x,y,z,vx,vy,vz,u\n";
    for (int i = 0; i < 20'000; ++i) table += "1," + std::to_string(i < piled ? -3 : i) + ",2,1,0,0,0,1\n";
    return std::ranges::any_of(
        sim::load_scene(scratch.write("ics", table)).notes, [&](const std::string& note) {
          return note.find(std::to_string(piled) + " gas particles lie at the one point (-3, 2, 1)") !=
                 std::string::npos;
        });
  };
  EXPECT_TRUE(warns_of(20'000));
  EXPECT_TRUE(warns_of(5000));
  EXPECT_FALSE(warns_of(2000));
}

TEST(FileGas, ThatIsIsothermalNeedsNoEnergies) {
  const Scratch scratch;
  const auto path = scratch.write("ics", "type,m,x,y,z,vx,vy,vz\ngas,1,0,0,0,0,0,0\n");
  EXPECT_TRUE(is_refused([&] { sim::load_scene(path); }, {"no internal energies"}));
  EXPECT_DOUBLE_EQ(
      sim::load_scene(path, {"gas.eos=isothermal", "gas.sound_speed=2"}).particles.internal_energy.at(0), 6);
}

}  // namespace
}  // namespace starling::tests
