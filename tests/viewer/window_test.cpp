#include <dlfcn.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "app/viewer/display/layout.hpp"
#include "sim/io/particle_file.hpp"
#include "sim/scene/scene.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/scratch.hpp"
#include "tests/viewer/user.hpp"

namespace starling::tests {
namespace {

bool is_lit(std::uint32_t pixel) {
  return std::max({pixel >> 16U, (pixel >> 8U) & 0xffU, pixel & 0xffU}) > 100;
}

/// The lit pixels of a picture: their share of it, and their centre in pixels from its centre.
struct Glow {
  double share = 0, right = 0, down = 0;
};

Glow look_at_glow(User& user) {
  const Photograph picture = user.look();
  const Rectangle area = user.picture_area();
  Glow sum;
  for (int y = 0; y < area.height * 88 / 100; ++y) {  // above the caption
    for (int x = 0; x < area.width; ++x) {
      if (!is_lit(picture[y * area.width + x])) continue;
      sum = {sum.share + 1, sum.right + x - 0.5 * area.width, sum.down + y - 0.5 * area.height};
    }
  }
  return {sum.share / static_cast<double>(picture.size()), sum.right / sum.share, sum.down / sum.share};
}

bool has_opengl_by(const std::string& vendor) {
  return dlopen(("libGLX_" + vendor + ".so.0").c_str(), RTLD_LAZY) != nullptr;
}

void go_to_start(User& user) {
  user.press("space");
  user.press("r");
}

/// The parameter is the device.
class Viewer : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() != "gpu") return;
    SKIP_WITHOUT_GPU();
    if (!has_opengl_by("nvidia")) GTEST_SKIP() << "NVIDIA's OpenGL is not installed";
  }

  static User open(const std::string& scene, const std::string& key = "generate.seed=1") {
    // NVIDIA's OpenGL draws on the GPU even where the X server is virtual.
    return {{scene, "--device", GetParam(), "--set", "generate.count=4000", "--set", key},
            {GetParam() == "gpu" ? "__GLX_VENDOR_LIBRARY_NAME=nvidia" : "OMP_NUM_THREADS=1"}};
  }
};

INSTANTIATE_TEST_SUITE_P(On, Viewer, testing::Values("cpu", "gpu"),
                         [](const auto& test) { return test.param == "gpu" ? "Gpu" : "Cpu"; });

TEST_P(Viewer, ShowsParticlesOnADarkSkyAndQuitsCleanly) {
  User user = open("plummer");
  go_to_start(user);
  const Glow glow = look_at_glow(user);
  EXPECT_GT(glow.share, 0.005);
  EXPECT_LT(glow.share, 0.3);
  EXPECT_LT(std::hypot(glow.right, glow.down), 40);
  user.press("q");
  EXPECT_EQ(user.viewer().exit_code(), 0);
  EXPECT_TRUE(mentions(user.viewer().errors(), {GetParam() == "gpu" ? "by CUDA interop" : "by upload"}));
}

TEST_P(Viewer, KeysPauseStepResetAndPlay) {
  User user = open("galaxy-collision");
  user.press("2");  // in which no orbits are drawn
  const Photograph playing = user.look();
  EXPECT_TRUE(eventually([&] { return user.look() != playing; }));

  user.press("space");
  const Photograph paused = user.look();
  EXPECT_TRUE(user.look() == paused);

  user.press("r");
  const Photograph start = user.look();
  EXPECT_TRUE(start != paused);

  user.press("s");
  const Photograph stepped = user.look();
  EXPECT_TRUE(stepped != start);
  EXPECT_TRUE(user.look() == stepped);

  user.press("space");
  EXPECT_TRUE(eventually([&] { return user.look() != stepped; }));

  go_to_start(user);
  EXPECT_TRUE(user.look() == start);
}

TEST_P(Viewer, ButtonsPauseStepAndReset) {
  User user = open("evrard");
  user.click(Button::play);
  user.click(Button::reset);
  const Photograph start = user.look();
  EXPECT_TRUE(user.look() == start);
  user.click(Button::step);
  EXPECT_TRUE(user.look() != start);
  user.click(Button::reset);
  EXPECT_TRUE(user.look() == start);
}

TEST_P(Viewer, PointerPansZoomsAndOrbits) {
  User user = open("plummer");
  go_to_start(user);
  const Photograph start = user.look();
  const Glow before = look_at_glow(user);

  user.drag(3, 120, -80);
  const Glow panned = look_at_glow(user);
  EXPECT_NEAR(panned.right - before.right, 120, 15);
  EXPECT_NEAR(panned.down - before.down, -80, 15);

  user.click(Button::fit);
  EXPECT_TRUE(user.look() == start);

  user.scroll_in(4);
  EXPECT_GT(look_at_glow(user).share, 1.5 * before.share);

  user.press("f");
  user.drag(1, 200, 50);
  EXPECT_TRUE(user.look() != start);
  const Glow orbited = look_at_glow(user);
  EXPECT_LT(std::hypot(orbited.right, orbited.down), 40);
}

TEST_P(Viewer, PictureFollowsTheWindowsSize) {
  User user = open("plummer");
  go_to_start(user);
  const Photograph start = user.look();
  const Rectangle before = user.picture_area();

  user.resize(before.x + before.width - 301, before.height - 199);
  const Glow glow = look_at_glow(user);
  EXPECT_GT(glow.share, 0.005);
  EXPECT_LT(std::hypot(glow.right, glow.down), 40);

  user.resize(before.x + before.width, before.height);
  EXPECT_TRUE(user.look() == start);
}

/// The viewer saves into the folder that it starts in.
class InScratch {
 public:
  InScratch() { std::filesystem::current_path(scratch.folder()); }
  InScratch(const InScratch&) = delete;
  InScratch& operator=(const InScratch&) = delete;
  ~InScratch() { std::filesystem::current_path(before_); }

  Scratch scratch;

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
};

TEST_P(Viewer, ASliderChangesThePhysicsAndTheSavedRunRepeatsIt) {
  const InScratch here;
  User user = open("plummer", "about.knobs=gravity.softening");
  go_to_start(user);
  user.press("s");
  const Photograph usual = user.look();
  user.press("r");
  user.click_at(app::layout::panel_width - 25, app::layout::tab_top + 78);  // the softening's right end
  user.press("s");
  EXPECT_TRUE(user.look() != usual);

  user.press("space");
  user.look();
  user.press("space");
  user.press("w");
  user.wait_to_read("Saved starling-output/plummer-1/scene.toml");
  EXPECT_TRUE(
      mentions(content_of("starling-output/plummer-1/scene.toml"), {"[change.1]", "gravity.softening"}));
  Process batch({starling_program(), "run", "starling-output/plummer-1/scene.toml", "--out", "again",
                 "--device", GetParam()},
                {});
  ASSERT_EQ(batch.exit_code(), 0) << batch.errors();
  const sim::Particles live = sim::read_particle_file("starling-output/plummer-1/final.hdf5").particles;
  const sim::Particles again = sim::read_particle_file("again/snapshot_0001.hdf5").particles;
  EXPECT_GT(live.time, 0);
  EXPECT_TRUE(live.time == again.time && live.position == again.position && live.velocity == again.velocity);
}

TEST_P(Viewer, TheEfficiencyOfStarFormationIsALiveKnob) {
  const InScratch here;
  here.scratch.write("disc.toml",
                     "about.knobs = 'stars.efficiency'\ngenerate = {model = 'disc-galaxy', gas = 0.5}\n"
                     "gas.cooling = 'metals'\nstars = {efficiency = 0.1, threshold = 0}");
  User user = open("disc.toml");
  go_to_start(user);
  user.press("s");
  user.click_at(app::layout::panel_width - 25, app::layout::tab_top + 11);  // the slider's right end
  user.press("s");
  user.press("3");
  user.look();
  user.press("w");
  user.wait_to_read("Saved starling-output/disc-1/scene.toml");
  EXPECT_TRUE(
      mentions(content_of("starling-output/disc-1/scene.toml"), {"[change.1]\nstep = 1\nstars.efficiency"}));
  EXPECT_GT(std::ranges::count(sim::read_particle_file("starling-output/disc-1/final.hdf5").particles.type,
                               sim::ParticleType::star),
            0);
}

TEST_P(Viewer, AFieldsKnobMakesTheSceneAnew) {
  const InScratch here;
  here.scratch.write("held.toml",
                     "about.knobs = 'field.well.mass'\ngenerate.model = 'plummer'\nfield.well = {kind = "
                     "'point', mass = 1, radius = 1}");
  User user = open("held.toml");
  go_to_start(user);
  user.click_at(app::layout::panel_width - 25, app::layout::tab_top + 11);  // the slider's right end
  user.press("s");
  user.look();
  user.press("w");
  user.wait_to_read("Saved starling-output/held-1/scene.toml");
  EXPECT_GT(sim::load_scene("starling-output/held-1/scene.toml").settings.external.fields.at(0).mass, 2);
}

TEST_P(Viewer, ABadFileIsRefusedAndAGoodOneOpens) {
  const InScratch here;
  here.scratch.write("bad.dat", "no particles");
  User user = open("plummer");
  go_to_start(user);
  const Photograph start = user.look();
  user.press("4");
  user.click_at(150, app::layout::tab_top + 10);
  user.type("bad.dat");
  user.wait_to_read("bad.dat: ");
  EXPECT_TRUE(user.look() == start);

  user.press("w");
  user.wait_to_read("Saved");
  user.click_at(150, app::layout::tab_top + 10);

  user.type("starling-output/plummer-1/final.hdf5");
  EXPECT_TRUE(eventually([&] { return user.look() != start; }));
}

TEST_P(Viewer, AFileDroppedOnTheWindowOpens) {
  const InScratch here;
  here.scratch.write("bad.dat", "no particles");
  here.scratch.write("my gas.toml", "[generate]\nmodel = \"evrard\"\ncount = 1000\n");
  const std::string folder = "file://" + here.scratch.folder().string();
  User user = open("plummer");
  go_to_start(user);
  const Photograph start = user.look();

  user.drop_on_window(folder + "/bad.dat");
  user.wait_to_read("bad.dat: ");
  EXPECT_TRUE(user.look() == start);

  user.drop_on_window(folder + "/my%20gas.toml");
  EXPECT_TRUE(eventually([&] { return user.look() != start; }));
  user.press("p");
  user.wait_to_read("Saved starling-output/my gas-1.png");
}

TEST_P(Viewer, KeysKeepRewindInspectAndSavePictures) {
  const InScratch here;
  User user = open("evrard");
  go_to_start(user);
  user.press("s");
  user.press("k");
  const Photograph kept = user.look();
  user.press("v");
  user.look();
  user.press("s");
  EXPECT_TRUE(user.look() != kept);
  user.press("v");
  user.wait_to_read("Saved 2 frames");
  user.press("b");
  user.press("p");
  user.wait_to_read("Saved starling-output/evrard-1.png");

  const Photograph plain = user.look();
  user.click_at(800, 400);
  EXPECT_TRUE(user.look() != plain);
  user.click_at(app::layout::panel_width + 10, 10);
  EXPECT_TRUE(user.look() == plain);
  user.press("h");
  EXPECT_TRUE(user.look() != plain);
}

TEST(Display, ADenseOneGetsTheSameViewInMorePixels) {
  User user({"plummer", "--device", "cpu", "--set", "generate.count=4000"}, {"OMP_NUM_THREADS=1"}, 2);
  EXPECT_EQ(user.picture_area().x, 2 * app::layout::panel_width);
  EXPECT_EQ(user.picture_area().height, 2 * app::layout::window_height);
  user.click(Button::play);
  user.click(Button::reset);
  const Glow before = look_at_glow(user);
  EXPECT_GT(before.share, 0.005);
  EXPECT_LT(std::hypot(before.right, before.down), 80);

  user.drag(3, 240, -160);
  const Glow panned = look_at_glow(user);
  EXPECT_NEAR(panned.right - before.right, 240, 30);
  EXPECT_NEAR(panned.down - before.down, -160, 30);
}

TEST(Display, GpuPicturesArriveByUploadWhereOpenGlIsAnotherMakers) {
  SKIP_WITHOUT_GPU();
  if (!has_opengl_by("mesa")) GTEST_SKIP() << "Mesa's OpenGL is not installed";
  User user({"plummer", "--device", "gpu", "--set", "generate.count=4000"},
            {"__GLX_VENDOR_LIBRARY_NAME=mesa", "LIBGL_ALWAYS_SOFTWARE=1"});
  EXPECT_GT(look_at_glow(user).share, 0.005);
  EXPECT_TRUE(mentions(user.viewer().errors(), {"by upload (the display is not on"}));
}

void expect_advice(const std::vector<std::string>& environment, const std::string& lack) {
  Process viewer({starling_program(), "view", "plummer", "--device", "cpu", "--set", "generate.count=10"},
                 environment);
  EXPECT_GT(viewer.exit_code().value_or(0), 0);
  const std::string errors = viewer.errors();
  const std::string last_line = errors.substr(errors.rfind('\n', errors.size() - 2) + 1);
  EXPECT_TRUE(mentions(last_line, {lack, "starling run", "starling render"}));
}

TEST(Display, LackOfOneGetsALineThatPointsToRun) {
  expect_advice({"DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR"}, "a display");
}

TEST(Display, OldOpenGlGetsALineThatPointsToRun) {
  if (!has_opengl_by("mesa")) GTEST_SKIP() << "only Mesa can pose as an old OpenGL";
  const Desktop desktop;
  expect_advice({desktop.variable(), "WAYLAND_DISPLAY", "XDG_SESSION_TYPE=x11",
                 "__GLX_VENDOR_LIBRARY_NAME=mesa", "MESA_GL_VERSION_OVERRIDE=2.1"},
                "OpenGL 3.3");
}

}  // namespace
}  // namespace starling::tests
