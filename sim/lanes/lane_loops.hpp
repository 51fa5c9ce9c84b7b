// The CPU's hot loops. They are compiled once for each instruction set, and the best one is chosen at run
// time.
#pragma once

#include <span>

#include "sim/gas/density_pass.hpp"
#include "sim/gas/force_pass.hpp"
#include "sim/gravity/gravity_arrays.hpp"

namespace starling::sim::detail {

/// A node in one image of the box.
struct SourceNode {
  Index node;
  Index image;
};

struct NodeList {
  const SourceNode* sources;
  Index size;
};

struct LaneLoops {
  const char* instruction_set;
  void (*translate)(const GravityArrays&, Index target, NodeList sources, Local<float>& local);
  void (*finish_leaf)(const GravityArrays&, Index leaf, NodeList near, NodeList evaluated,
                      const Local<float>&);
  void (*density)(const DensityPass&, Index leaf);
  void (*gas_forces)(const ForcePass&, Index leaf);
};

/// Those that this processor can run, the best last.
std::span<const LaneLoops* const> supported_lane_loops();

const LaneLoops& lane_loops();

/// For tests; not while a simulation is stepping.
void use_lane_loops(const LaneLoops& loops);

}  // namespace starling::sim::detail
