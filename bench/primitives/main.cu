// Times the primitives beside the toolkit's CUB.
#include <CLI/CLI.hpp>
#include <cub/version.cuh>

#include "bench/primitives/race.cuh"

int main(int argc, char** argv) try {
  using namespace starling::bench;
  std::vector<std::string> cases{"streaming", "sort", "octree", "capacity"};
  std::vector<unsigned> sizes{16, 18, 20, 22, 24, 26, 28};
  CLI::App app("Times the primitives beside CUB, and checks that their results agree.");
  app.add_option("cases", cases, "What to time")->check(CLI::IsMember(std::vector(cases)));
  app.add_option("--bits", sizes, "Sizes, as powers of two")->check(CLI::Range(10, 30));
  CLI11_PARSE(app, argc, argv);

  const GpuSearch gpu = find_gpu();
  if (!gpu.usable) throw std::runtime_error(gpu.description);
  std::printf("%s, CUB %d.%d.%d; wall milliseconds\n", gpu.description.c_str(), CUB_MAJOR_VERSION,
              CUB_MINOR_VERSION, CUB_SUBMINOR_VERSION);
  std::printf("%-48s %4s %9s %9s %7s\n", "case", "size", "Starling", "other", "speedup");
  for (const std::string& name : cases) {
    for (const unsigned bits : sizes) {
      Race race(bits);
      if (name == "streaming") race_streaming(race);
      if (name == "sort") race_sorts(race);
      if (name == "octree" && bits <= 26) race_octree_levels(race);
      if (name == "capacity" && bits == 26) race_spare_capacity(race);
    }
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "primitives_bench: %s\n", error.what());
  return 1;
}
