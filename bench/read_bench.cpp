// Times the reading of a particle file, with its checks. bench/read_peers.py sets it beside h5py and NumPy.
#include <fmt/format.h>

#include <chrono>
#include <fstream>

#include "sim/io/particle_file.hpp"

int main(int argc, char** argv) try {
  using namespace starling;
  if (argc != 2) throw std::runtime_error("name one particle file");
  const auto start = std::chrono::steady_clock::now();
  const sim::ParticleFile file = sim::read_particle_file(argv[1]);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  // Unlike getrusage's figure, this peak leaves out the parent's memory.
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  status >> word;
  fmt::print("{} {}\n", taken.count(), 1024 * std::stod(word));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "read_bench: %s\n", error.what());
  return 1;
}
