// The hot loops that the gas needs on the CPU. sim/lanes provides them.
#pragma once

#include "sim/sph/density_pass.hpp"
#include "sim/sph/force_pass.hpp"

namespace starling::sim::detail {

struct GasLoops {
  void (*density)(const DensityPass&, Index leaf);
  void (*forces)(const ForcePass<GasScheme::standard>&, Index leaf);
  void (*matrix_forces)(const ForcePass<GasScheme::matrix>&, Index leaf);
};

const GasLoops& gas_loops();

}  // namespace starling::sim::detail
