// The hot loops that gravity needs on the CPU. sim/lanes provides them.
#pragma once

#include "sim/gravity/fmm/fmm_arrays.hpp"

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

struct GravityLoops {
  void (*m2l)(const FmmArrays&, Index target, NodeList sources, Local<float>& local);
  void (*finish_leaf)(const FmmArrays&, Index leaf, NodeList near, NodeList m2p, const Local<float>&,
                      float allowed_error);
};

const GravityLoops& gravity_loops();

}  // namespace starling::sim::detail
