#include "render/picture.hpp"

#include <gtest/gtest.h>
#include <stb_image.h>
#include <unistd.h>

#include <cstring>

#include "tests/render/cloud.hpp"

namespace starling::tests {
namespace {

TEST(Picture, FileHoldsWhatTheRendererDraws) {
  const std::filesystem::path path = testing::TempDir() + "starling-" + std::to_string(getpid()) + ".png";
  const Cloud cloud = mixed_cloud();
  render::write_picture(cloud.view(), path);

  render::Size size;
  int channels = 0;
  const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> read(
      stbi_load(path.c_str(), &size.width, &size.height, &channels, 4), stbi_image_free);
  std::filesystem::remove(path);
  ASSERT_NE(read, nullptr);
  const std::vector<render::Pixel> drawn = cloud.picture(cloud.opening_camera(size), size);
  EXPECT_EQ(std::memcmp(read.get(), drawn.data(), drawn.size() * sizeof(render::Pixel)), 0);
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
