// Makes the solvers for a device. Both kinds share their kernels, so each device's are in one source.
#pragma once

#include "sim/device.hpp"
#include "sim/exchange/point_gravity.hpp"
#include "sim/step/backend.hpp"

namespace starling::sim::detail {

struct BackendMakers {
  std::unique_ptr<Backend> (*solver)(const BackendSetup&);
  std::unique_ptr<PointGravity> (*point_gravity)(Index points, Capacities room, Checks checks);
};

BackendMakers cpu_backends();
BackendMakers gpu_backends();

inline BackendMakers backends_on([[maybe_unused]] Device device) {
#if STARLING_HAS_CUDA
  if (device == Device::gpu) return gpu_backends();
#endif
  return cpu_backends();
}

}  // namespace starling::sim::detail
