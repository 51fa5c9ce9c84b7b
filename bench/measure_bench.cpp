// Times the making or reading of a periodic box, its spectrum and its haloes.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include "sim/cosmology/mesh.hpp"
#include "sim/measure/kernels.hpp"
#include "sim/measure/measure.hpp"
#include "sim/scene/scene.hpp"

namespace {

using namespace starling::sim;
using namespace starling::sim::detail;

template <class Work>
void time(const char* name, int repeats, const Work& work) {
  std::vector<double> times;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    work();
    times.push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(times);
  fmt::print("{:<52}{:>10.1f}\n", name, times[times.size() / 2]);
  std::fflush(stdout);
}

void time_parts(const Scene& scene, Device device, int repeats) {
  const Particles& particles = scene.particles;
  const PeriodicBox box = PeriodicBox::from(scene.settings.box);
  std::unique_ptr<MeasureKernels> kernels;
  time("  positions to the device", repeats,
       [&] { kernels = make_measure_kernels(device, particles.position); });

  const double per_side = std::cbrt(count_by_type(particles)[index_of(ParticleType::halo)]);
  const MeasureOptions usual;
  const LinkGrid grid = LinkGrid::over({{}, box.period}, box, usual.linking_length * box.period.x / per_side);
  time("  groups, with their members on the host", repeats,
       [&] { kernels->find_groups(particles.type, grid, usual.least_members); });

  Mesh mesh(Mesh::fast_side(std::min(2 * static_cast<int>(std::lround(per_side)), 512)));
  const double mass = std::reduce(particles.mass.begin(), particles.mass.end());
  time("  two meshes, on the host", repeats,
       [&] { kernels->deposit(particles.mass, mass, box, mesh.side(), mesh.slabs().own(), &mesh[0]); });
  time("  their Fourier transform", 1, [&] { mesh.to_waves(); });
}

}  // namespace

int main(int argc, char** argv) try {
  std::string input;
  std::vector<std::string> overrides;
  int repeats = 3;
  CLI::App app("Times the making or reading of a periodic cube, its spectrum and its haloes.");
  app.add_option("input", input, "A scene or a particle file")->required();
  app.add_option("--set", overrides, "key=value");
  app.add_option("--repeats", repeats, "Of each measurement")->check(CLI::NonNegativeNumber);
  CLI11_PARSE(app, argc, argv);

  const DeviceChoice choice = choose_device(std::nullopt);
  fmt::print("{}; milliseconds, medians of {}\n", choice.explanation, repeats);
  Scene scene;
  time("particles made or read", 1, [&] { scene = load_scene(input, overrides); });
  if (repeats == 0) return 0;
  const Subject subject{scene.particles, scene.settings, scene.settings.cosmology.expands(), choice.device};
  time("spectrum, from the host's particles", repeats, [&] { measure(Measurement::spectrum, subject); });
  time("haloes and their spheres, from the host's particles", repeats,
       [&] { measure(Measurement::haloes, subject); });
  time_parts(scene, choice.device, repeats);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "measure_bench: %s\n", error.what());
  return 1;
}
