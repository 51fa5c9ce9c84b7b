#include <vector>

#include "sim/lanes/lane_loops.hpp"

namespace starling::sim::detail {

extern const LaneLoops baseline_loops;
#ifdef __x86_64__
extern const LaneLoops avx2_loops;
extern const LaneLoops avx512_loops;
#endif

namespace {

std::vector<const LaneLoops*> find_supported() {
  std::vector<const LaneLoops*> loops{&baseline_loops};
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    loops.push_back(&avx2_loops);
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq"))
      loops.push_back(&avx512_loops);
  }
#endif
  return loops;
}

const LaneLoops*& chosen() {
  static const LaneLoops* loops = supported_lane_loops().back();
  return loops;
}

}  // namespace

std::span<const LaneLoops* const> supported_lane_loops() {
  static const std::vector<const LaneLoops*> loops = find_supported();
  return loops;
}

const LaneLoops& lane_loops() { return *chosen(); }
const GravityLoops& gravity_loops() { return lane_loops().gravity; }
const GasLoops& gas_loops() { return lane_loops().gas; }

void use_lane_loops(const LaneLoops& loops) { chosen() = &loops; }

}  // namespace starling::sim::detail
