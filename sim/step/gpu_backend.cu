#include "primitives/executor/cuda_executor.cuh"
#include "sim/step/solver.hpp"

namespace starling::sim::detail {

std::unique_ptr<Backend> make_gpu_backend(const Particles& particles, const InternalUnits& units,
                                          Capacities room) {
  return std::make_unique<Solver<primitives::CudaExecutor>>(particles, units, room);
}

}  // namespace starling::sim::detail
