// Ranks that each read or make a slice must come to the scene of one.
#include <fmt/format.h>

#include "sim/io/export.hpp"
#include "sim/io/storage/hdf5.hpp"
#include "sim/particles/allocate.hpp"
#include "sim/scene/labels.hpp"
#include "sim/scene/replay/playback.hpp"
#include "sim/scene/scene.hpp"
#include "tests/support/crews.hpp"
#include "tests/support/quick_scenes.hpp"
#include "tests/support/reference_data.hpp"
#include "tests/support/scratch.hpp"

namespace starling::tests {
namespace {

/// Or the same refusal.
void expect_same_scene(const std::string& input, const std::vector<std::string>& keys = {},
                       const std::vector<unsigned>& sizes = {2, 7}) {
  SCOPED_TRACE(input);
  sim::Scene one;
  std::string refusal;
  try {
    one = sim::load_scene(input, keys, {.only_to_show = true});
  } catch (const std::runtime_error& fault) {
    refusal = fault.what();
  }
  for (const unsigned size : sizes) {
    on_ranks(size, [&](const Communicator& ranks) {
      const auto load = [&] { return sim::load_scene(input, keys, {.only_to_show = true, .ranks = ranks}); };
      if (!refusal.empty()) {
        EXPECT_TRUE(is_refused(load, {refusal}));
        return;
      }
      const sim::Scene scene = load();
      expect_slice_of(one.particles, scene.particles);
      EXPECT_LE(scene.particles.size(), one.particles.size() / size + 1);
      EXPECT_EQ(scene.notes, one.notes);
      EXPECT_EQ(scene.why_it_cannot_run, one.why_it_cannot_run);
      EXPECT_EQ(sim::resolved_scene_text(scene), sim::resolved_scene_text(one));
    });
  }
}

TEST(LoadingSlices, EveryBuiltInScene) {
  for (const std::string& name : sim::built_in_scene_names()) expect_same_scene(name, quick_keys(name, 1500));
}

TEST(LoadingSlices, CosmicBoxesOfOddSidesAndOfFewerPlanesThanRanks) {
  for (const char* const count : {"64", "2197", "8000"})
    expect_same_scene("cosmic-box", {fmt::format("generate.count={}", count), "generate.baryons=true"},
                      {2, 3, 7});
}

TEST(LoadingSlices, ComponentsOnOrbitsWithFewerParticlesThanRanks) {
  const Scratch scratch;
  scratch.write("hole.csv",
                "id,type,x,y,z,vx,vy,vz,mass\n9,sink,0,0,0,0,0,0,0.1\n4,sink,0.1,0,0,0,1,0,0.1\n");
  const auto scene = scratch.write("scene.toml", R"(
    units.G = 1
    sinks.radius = 0.01
    [component.holes]
    file = "hole.csv"
    sink_radius = 0.02
    [component.cloud]
    model = "evrard"
    count = 300
    rotation = [10, 20, 30]
    orbit = {pericentre = 2, eccentricity = 0.5}
    [component.stars]
    model = "king"
    count = 5
    position = [9, 0, 0])");
  EXPECT_EQ(sim::load_scene(scene).particles.size(), 307);
  expect_same_scene(scene);
}

TEST(LoadingSlices, EveryFormat) {
  const Scratch scratch;
  const sim::Scene scene = sim::load_scene("gas-galaxy-collision", {"generate.count=900"});
  const sim::Particles particles =
      sim::Simulation(scene.particles, scene.settings, sim::Device::cpu).snapshot();
  sim::SnapshotLabels labels = sim::snapshot_labels(scene);
  labels.keys.clear();
  for (const sim::ExportFormat& format : sim::export_formats()) {
    const auto path = scratch / fmt::format("as.{}", format.name);
    format.write({path, particles, labels});
    EXPECT_EQ(sim::load_scene(path).particles.size(), particles.size());
    expect_same_scene(path);
  }
}

TEST(LoadingSlices, ASetOfOurOwnReadsAsItsSingleFile) {
  const Scratch scratch;
  const sim::Scene scene = sim::load_scene("gas-galaxy-collision", {"generate.count=900"});
  const sim::SnapshotLabels labels = sim::snapshot_labels(scene);
  sim::write_snapshot(scratch / "one.hdf5", scene.particles, labels);
  const std::array<std::uint64_t, 5> bounds{0, 100, 100, 700, 900};
  for (unsigned file = 0; file < 4; ++file)
    sim::detail::write_member_of_set(scratch / fmt::format("set.{}.hdf5", file),
                                     stretch_of(scene.particles, {bounds[file], bounds[file + 1]}), labels,
                                     {4, sim::count_by_type(scene.particles)});
  expect_slice_of(sim::load_scene(scratch / "one.hdf5").particles,
                  sim::load_scene(scratch / "set.0.hdf5").particles);
  expect_same_scene(scratch / "set.2.hdf5");
}

TEST(LoadingSlices, TablesWithGapsAndFaults) {
  const Scratch scratch;
  const auto table = [&](const std::string& last_row) {
    std::string text = "id,type,x,y,z,vx,vy,vz,mass,u\n";
    for (int i = 0; i < 200; ++i)
      text += fmt::format("{},halo,{},{},0,0,0,0,1,\n", i % 3 == 0 ? "" : std::to_string(900 - i), i / 2,
                          1e-4 * (i % 2));
    return scratch.write("table.csv", text + last_row);
  };
  for (const char* const last_row :
       {"", "1,gas,0,1,0,0,0,0,1,2", "1,gas,0,1,0,0,0,0,0,2\n", "1,halo,0,1,0,0,0,0,-1,", "1,halo,0,x"})
    expect_same_scene(table(last_row));
  expect_same_scene(table("1,gas,0,1,0,0,0,0,0,2"), {"input.drop_massless_gas=true"});
  expect_same_scene(scratch / "absent.hdf5");
}

TEST(LoadingSlices, OtherCodesFiles) {
  SKIP_WITHOUT_REFERENCE_DATA();
  for (const char* const name :
       {"gadget2fmt/test_g2_snap.0", "text/input1k", "gadget1/gassphere_bigendian.dat",
        "gadget1/lcdm_gas_littleendian.dat", "gadget1/galaxy_littleendian.dat", "tipsy/king_soft.bin",
        "tipsy/adiabtophat_glass_28721.bin", "tipsy/model3_child_compact.tipsy",
        "glass/gadget2_glass_4096.dat", "planets/proto-earth-woma.hdf5", "hdf5/arepo_cutout.hdf5",
        "hdf5/swift_0.4_box.hdf5", "hdf5/gizmo_snapdir_600/snapshot_600.1.hdf5",
        "hdf5/monofonic_2lpt_z50.hdf5", "hdf5/arepo_ic_grid.hdf5", "hdf5/gadget4_lcdm_gas_z0.hdf5"})
    expect_same_scene(reference_data() / name, {}, {3});
}

TEST(LoadingSlices, AChangeAddsParticlesAsOnOneRank) {
  const auto run = [](const Communicator& ranks) {
    const sim::Scene scene = sim::load_scene("plummer", {"generate.count=500"}, {.ranks = ranks});
    sim::Playback playback(scene.particles, scene.settings, {}, sim::Device::cpu);
    playback.advance({.steps = 1});
    sim::Change change;
    change.add = "evrard";
    change.keys = {{"generate.count", "200", "a test"}, {"place.position", "3,0,0", "a test"}};
    playback.apply(change);
    playback.advance({.steps = 1});
    return playback.simulation().snapshot();
  };
  const sim::Particles one = run({});
  EXPECT_EQ(one.size(), 700);
  on_ranks(3, [&](const Communicator& ranks) { expect_slice_of(one, run(ranks)); });
}

TEST(ManyParticles, TheHeaderHasHighWordsAndTheLimitGrowsWithTheRanks) {
  const Scratch scratch;
  const sim::Scene scene = sim::load_scene("plummer", {"generate.count=10"});
  sim::detail::write_member_of_set(scratch / "set.0.hdf5", scene.particles, sim::snapshot_labels(scene),
                                   {64, {0, (std::uint64_t{3} << 32U) + 5}});
  {
    const sim::hdf5::Object file = sim::hdf5::Object::open_file(scratch / "set.0.hdf5");
    const auto of_haloes = [&](const char* name) {
      const std::optional<sim::hdf5::Object> header = file.child("Header");
      return header ? header->numbers(name).at(1) : -1;
    };
    EXPECT_EQ(of_haloes("NumPart_ThisFile"), 10);
    EXPECT_EQ(of_haloes("NumPart_Total"), 5);
    EXPECT_EQ(of_haloes("NumPart_Total_HighWord"), 3);
  }
  on_ranks(7, [](const Communicator& ranks) {
    EXPECT_TRUE(is_refused([&] { sim::require_room_for(std::uint64_t{1} << 33U, ranks); },
                           {"1879048192 on 7 ranks"}));
    const sim::detail::Slices slices =
        ranks.slices_with(ranks.even_slices(std::uint64_t{7} << 33U).own().size());
    EXPECT_EQ(slices.own().first, std::uint64_t{ranks.rank()} << 33U);
    EXPECT_EQ(slices.holder_of(slices.own().end - 1), ranks.rank());
  });
}

}  // namespace
}  // namespace starling::tests
