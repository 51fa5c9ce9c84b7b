// Times pictures at 1920 by 1080, alone and with the step and the copy that the viewer adds.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <chrono>
#include <string>
#include <vector>

#include "render/director.hpp"
#include "render/particle_copy.hpp"
#include "sim/scene/scene.hpp"
#include "sim/simulation.hpp"

namespace {

using namespace starling;

template <class Work>
double median_milliseconds(const Work& work) {
  std::array<double, 11> times{};
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    work();
    time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void measure(const sim::Scene& scene, sim::Device device) {
  constexpr render::Size size{1920, 1080};
  sim::Simulation simulation(scene.particles, scene.settings, device);
  const auto renderer = render::make_renderer(simulation.view());
  const render::Camera camera =
      render::opening_camera(renderer->subject(simulation.view()), size, scene.picture);
  const auto draw = [&](const sim::detail::ParticleView& particles) {
    renderer->draw(particles, camera, size, scene.picture);
  };
  render::Tracker tracker;
  const double picture = median_milliseconds([&] {
    tracker.find(*renderer, simulation.view(), scene.picture.follow);
    draw(simulation.view());
  });
  const auto copy = render::make_particle_copy(device);
  const double frame = median_milliseconds([&] {
    simulation.advance({.steps = 1});
    draw(copy->hold(simulation.view()));
  });
  fmt::print("{}, {} particles: picture {:.2f} ms; step, copy and picture {:.2f} ms\n", scene.name,
             scene.particles.size(), picture, frame);
}

}  // namespace

int main(int argc, char** argv) try {
  std::string input;
  std::vector<std::string> overrides;
  CLI::App app("Times pictures at 1920 by 1080.");
  app.add_option("input", input, "A scene or particle file")->required();
  app.add_option("--set", overrides, "key=value");
  CLI11_PARSE(app, argc, argv);
  measure(sim::load_scene(input, overrides), sim::choose_device(std::nullopt).device);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "picture_bench: %s\n", error.what());
  return 1;
}
