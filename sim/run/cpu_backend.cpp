#include "primitives/executor/cpu_executor.hpp"
#include "sim/run/backends_for.hpp"

namespace starling::sim::detail {

BackendMakers cpu_backends() { return backends_for<primitives::CpuExecutor>(); }

}  // namespace starling::sim::detail
