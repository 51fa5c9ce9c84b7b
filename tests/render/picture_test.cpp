#include "render/output/picture.hpp"

#include <gtest/gtest.h>
#include <png.h>
#include <unistd.h>

#include <cstring>

#include "render/passes/colour_map.hpp"
#include "tests/render/cloud.hpp"

namespace starling::tests {
namespace {

TEST(Picture, FileHoldsWhatTheRendererDraws) {
  const std::filesystem::path path = testing::TempDir() + "starling-" + std::to_string(getpid()) + ".png";
  const Cloud cloud = mixed_cloud();
  render::Photographer photographer({.caption = false}, {}, {640, 360});
  render::write_png(photographer.take(cloud.view(), 0), photographer.size(), path);

  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  ASSERT_NE(png_image_begin_read_from_file(&image, path.c_str()), 0);
  std::filesystem::remove(path);
  const render::Size size{static_cast<int>(image.width), static_cast<int>(image.height)};
  image.format = PNG_FORMAT_RGBA;
  std::vector<png_byte> read(PNG_IMAGE_SIZE(image));
  ASSERT_NE(png_image_finish_read(&image, nullptr, read.data(), 0, nullptr), 0);
  const std::vector<render::Pixel> drawn = cloud.picture(cloud.opening_camera(size), size);
  EXPECT_EQ(std::memcmp(read.data(), drawn.data(), drawn.size() * sizeof(render::Pixel)), 0);
}

TEST(Caption, SaysTimesInUnitsThatPeopleUse) {
  EXPECT_EQ(render::time_in_words(0.25, {}), "244.4 Myr");
  EXPECT_EQ(render::time_in_words(5.5e11, {1, 1, 1}), "17.43 kyr");
  EXPECT_EQ(render::time_in_words(0.25, sim::Units::with_gravitational_constant(1)), "0.25");
}

TEST(Caption, SaysShortTimesInHoursOrDays) {
  EXPECT_EQ(render::time_in_words(57600, sim::cgs_units), "16 h");
  EXPECT_EQ(render::time_in_words(86400 * 80, sim::cgs_units), "80 days");
}

TEST(Caption, ShowsAtAnySizeAndHasEveryLetterThatItNeeds) {
  for (const render::Size size : {render::Size{40, 20}, {160, 90}, {300, 300}, {480, 270}, {200, 900}}) {
    for (int look = 0; look < 36; ++look) {
      const auto quantity = static_cast<sim::GasQuantity>(look % sim::detail::gas_quantities.size());
      const sim::Units units =
          std::array{sim::Units{}, sim::cgs_units, sim::Units::with_gravitational_constant(1)}[look / 6 % 3];
      const double value = std::pow(10, look / 2 - 1) * 7;
      const render::Strip strip =
          render::make_caption({-value, units, value, {{1e-9F, 1e9F}}, {.quantity = quantity}}, size);
      EXPECT_LE(strip.size.height, size.height);
      EXPECT_GT(std::ranges::count_if(strip.pixels, [](render::Pixel pixel) { return pixel.red > 100; }), 5);
    }
  }
}

TEST(Caption, TheScaleBarIsAsLongAsARoundLength) {
  // 0.013 kpc to a pixel and room for 192 pixels give 2 kpc.
  const render::Strip strip = render::make_caption({0, {}, 0.013, std::nullopt, {}}, {1920, 1080});
  const std::span row = std::span(strip.pixels).subspan(std::size_t{91} * 1920 + 960, 960);
  EXPECT_EQ(std::ranges::count(row, 255, &render::Pixel::alpha), 154);
}

TEST(Palette, GrowsLighterAtEveryStep) {
  for (const auto map :
       {sim::ColourMap::embers, sim::ColourMap::ocean, sim::ColourMap::dusk, sim::ColourMap::grey}) {
    double last = -1;
    for (const render::Colour colour : render::Palette::of(map).colours) {
      const double luminance = 0.2126 * std::pow(colour.x, 2.2) + 0.7152 * std::pow(colour.y, 2.2) +
                               0.0722 * std::pow(colour.z, 2.2);
      ASSERT_GT(luminance, last);
      last = luminance;
    }
    EXPECT_GT(last, 0.85);
  }
}

TEST(Picture, FailureToWriteNamesTheFile) {
  const std::vector<render::Pixel> pixels(4);
  for (const std::string path : {"/no/such/folder/picture.png", "/dev/full"}) {
    try {
      render::write_png(pixels, {2, 2}, path);
      ADD_FAILURE() << "wrote " << path;
    } catch (const std::runtime_error& error) {
      EXPECT_TRUE(std::string(error.what()).starts_with(path)) << error.what();
    }
  }
}

}  // namespace
}  // namespace starling::tests
