#include "primitives/executor/cpu_executor.hpp"
#include "sim/step/solver.hpp"

namespace starling::sim::detail {

std::unique_ptr<Backend> make_cpu_backend(const Particles& particles, const InternalUnits& units,
                                          Capacities room) {
  return std::make_unique<Solver<primitives::CpuExecutor>>(particles, units, room);
}

}  // namespace starling::sim::detail
