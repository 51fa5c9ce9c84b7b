#include "render/renderer.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "primitives/memory/buffer.hpp"
#include "tests/render/cloud.hpp"
#include "tests/support/gpu.hpp"

#if STARLING_HAS_CUDA
#include "primitives/memory/cuda_memory.hpp"
#endif

namespace starling::tests {
namespace {

using render::Camera;
using render::Layer;
using render::Pixel;
using sim::ParticleType;

// Odd, so that the pyramids overhang. Seen from `above`, a unit of length at z = 0 is 50 pixels.
constexpr render::Size size{401, 301};
constexpr Camera above{.distance = size.height / 50.0 / Camera::field_height};

/// The mass in an image, its centre and its variance along x.
struct Spot {
  double mass = 0, x = 0, y = 0, variance = 0;

  explicit Spot(const std::vector<double>& image) {
    for (int row = 0; row < size.height; ++row) {
      for (int column = 0; column < size.width; ++column) {
        const double here = image[row * size.width + column];
        mass += here;
        x += here * (column + 0.5);
        y += here * (row + 0.5);
        variance += here * (column + 0.5) * (column + 0.5);
      }
    }
    x /= mass;
    y /= mass;
    variance = variance / mass - x * x;
  }
};

int brightness(Pixel pixel) { return std::max({pixel.red, pixel.green, pixel.blue}); }

double mean_brightness(const std::vector<Pixel>& picture) {
  return std::transform_reduce(picture.begin(), picture.end(), 0.0, std::plus{}, brightness) / size.cells();
}

int largest_difference(const std::vector<Pixel>& a, const std::vector<Pixel>& b) {
  int largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    largest = std::max({largest, std::abs(a[i].red - b[i].red), std::abs(a[i].green - b[i].green),
                        std::abs(a[i].blue - b[i].blue)});
  }
  return largest;
}

TEST(Renderer, StarLandsWherePerspectivePutsIt) {
  const Cloud cloud = Cloud{}.add(ParticleType::star, {1.003, 0.508, above.distance / 2});
  const Spot spot(cloud.mass_image(Layer::stars, above, size));
  EXPECT_NEAR(spot.x, 200.5 + 100.3, 1e-3);
  EXPECT_NEAR(spot.y, 150.5 - 50.8, 1e-3);

  const std::vector<Pixel> picture = cloud.picture(above, size);
  const auto brightest = std::ranges::max_element(picture, {}, &Pixel::red) - picture.begin();
  EXPECT_EQ(brightest, 99 * size.width + 300);
}

TEST(Renderer, GasParticleKeepsItsMassAndCentreAtAnySize) {
  for (const float h : {0.0F, 0.01F, 0.07F, 0.11F, 0.5F, 1.3F}) {
    const Spot spot(
        Cloud{}.add(ParticleType::gas, {0.31, -0.2, 0}, 3, h).mass_image(Layer::gas, above, size));
    EXPECT_NEAR(spot.mass, 3, 1e-4) << h;
    EXPECT_NEAR(spot.x, 200.5 + 15.5, 0.2) << h;
    EXPECT_NEAR(spot.y, 150.5 + 10, 0.2) << h;
  }
}

TEST(Renderer, GasParticleIsAboutAsWideAsItsKernel) {
  for (const float h : {0.09F, 0.11F, 0.3F, 0.9F, 1.5F}) {
    const Spot spot(Cloud{}.add(ParticleType::gas, {0, 0, 0}, 1, h).mass_image(Layer::gas, above, size));
    // A cubic spline's variance along one axis is 3/40 h^2. The pyramid's interpolation adds to it.
    const double width = std::sqrt(spot.variance / 0.075) / (50 * h);
    EXPECT_GT(width, 0.95) << h;
    EXPECT_LT(width, 1.25) << h;
  }
}

TEST(Renderer, EachLayerHoldsItsMassInTheUsersUnits) {
  Cloud cloud = mixed_cloud();
  cloud.mass_unit = 1e10;
  for (const Layer layer : render::layers) {
    EXPECT_NEAR(Spot(cloud.mass_image(layer, {.distance = 60}, size)).mass / 1e10, 1, 1e-5);
  }
}

TEST(Renderer, GasOnTheEdgeShowsHalfItsMass) {
  const Cloud cloud = Cloud{}.add(ParticleType::gas, {-200.5 / 50, 0, 0}, 1, 0.7F);
  EXPECT_NEAR(Spot(cloud.mass_image(Layer::gas, above, size)).mass, 0.5, 1e-3);
}

TEST(Renderer, ParticlesBehindFarOrNotFiniteLeaveNoTrace) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  for (const ParticleType type : {ParticleType::star, ParticleType::gas}) {
    Cloud cloud;
    for (const sim::Vector3d place : {sim::Vector3d{0, 0, 2 * above.distance},
                                      {1e15, 0, 0},
                                      {0, -1e300, 0},
                                      {nan, 0, 0},
                                      {0, 0, above.distance}}) {
      cloud.add(type, place, 1, 0.1F);
    }
    EXPECT_EQ(cloud.picture(above, size), Cloud{}.picture(above, size));
  }
}

TEST(Renderer, MasslessTracerLooksLikeAnyOtherParticle) {
  EXPECT_EQ(Cloud{}.add(ParticleType::star, {0, 0, 0}, 0).picture(above, size),
            Cloud{}.add(ParticleType::star, {0, 0, 0}, 1).picture(above, size));
}

TEST(Renderer, PictureDoesNotDependOnParticleOrder) {
  Cloud cloud = mixed_cloud();
  const std::vector<Pixel> forwards = cloud.picture(above, size);
  std::ranges::reverse(cloud.position);
  std::ranges::reverse(cloud.mass);
  std::ranges::reverse(cloud.type);
  std::ranges::reverse(cloud.smoothing_length);
  EXPECT_EQ(cloud.picture(above, size), forwards);
}

TEST(Renderer, PictureDoesNotDependOnEarlierOnes) {
  const Cloud cloud = mixed_cloud();
  const auto renderer = render::make_renderer(cloud.view());
  for (const render::Size earlier : {render::Size{1, 1}, {700, 3}, size}) {
    renderer->draw(cloud.view(), {.distance = 3}, earlier, {});
  }
  renderer->draw(cloud.view(), above, size, {});
  EXPECT_EQ(renderer->download(), cloud.picture(above, size));
}

TEST(Renderer, PictureDoesNotDependOnUnitsOrOrigin) {
  const Cloud cloud = mixed_cloud();
  Cloud other = cloud;
  for (sim::Vector3d& position : other.position) position = 1e10 * (position + sim::Vector3d{1e6, -1e6, 0});
  for (float& h : other.smoothing_length) h *= 1e10F;
  for (float& mass : other.mass) mass *= 1e-12F;
  other.length_unit = 3e21;
  EXPECT_LE(largest_difference(cloud.picture(cloud.opening_camera(size), size),
                               other.picture(other.opening_camera(size), size)),
            1);
}

TEST(Renderer, ExposureHardlyDependsOnParticleCount) {
  const auto exposed = [](int count) {
    return mean_brightness(Cloud{}.add_ball(ParticleType::halo, count, 1).picture(above, size));
  };
  EXPECT_GT(exposed(30000), 30);
  EXPECT_NEAR(exposed(30000) / exposed(600000), 1, 0.15);
}

TEST(Renderer, ExposureDoesNotFlickerAsTheCameraMoves) {
  const Cloud cloud = mixed_cloud();
  Camera camera = cloud.opening_camera(size);
  double last = mean_brightness(cloud.picture(camera, size));
  for (int frame = 0; frame < 20; ++frame) {
    camera.orbit(0.002, 0.001);
    const double next = mean_brightness(cloud.picture(camera, size));
    EXPECT_NEAR(next / last, 1, 0.005);
    last = next;
  }
}

TEST(Renderer, GpuDrawsWhatTheCpuDraws) {
  SKIP_WITHOUT_GPU();
#if STARLING_HAS_CUDA
  const Cloud cloud = mixed_cloud();
  simt::CudaMemory memory;
  const primitives::Buffer<sim::Vector3d> position(memory, cloud.position);
  const primitives::Buffer<float> mass(memory, cloud.mass);
  const primitives::Buffer<ParticleType> type(memory, cloud.type);
  const primitives::Buffer<float> h(memory, cloud.smoothing_length);
  sim::detail::ParticleView view = cloud.view();
  view.device = sim::Device::gpu;
  view.position = position.data();
  view.mass = mass.data();
  view.type = type.data();
  view.smoothing_length = h.data();

  const auto renderer = render::make_renderer(view);
  const Camera camera = render::opening_camera(renderer->subject(view), size);
  EXPECT_EQ(camera, cloud.opening_camera(size));
  renderer->draw(view, camera, size, {});
  const std::vector<Pixel> first = renderer->download();
  EXPECT_LE(largest_difference(first, cloud.picture(camera, size)), 1);
  renderer->draw(view, camera, size, {});
  EXPECT_EQ(renderer->download(), first);
#endif
}

}  // namespace
}  // namespace starling::tests
