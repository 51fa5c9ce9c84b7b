#include "sim/device.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <stdexcept>

#include "primitives/executor/find_gpu.hpp"
#include "sim/lanes/lane_loops.hpp"

namespace starling::sim {

DeviceChoice choose_device(std::optional<Device> wish) {
  const int threads = omp_get_max_threads();
  const std::string cpu = fmt::format("CPU, {} thread{} with {}", threads, threads == 1 ? "" : "s",
                                      detail::lane_loops().instruction_set);
  if (wish == Device::cpu) return {Device::cpu, cpu};

  const primitives::GpuSearch gpu = primitives::find_gpu();
  if (gpu.usable) {
    return {Device::gpu, fmt::format("GPU, {}{}", gpu.description, wish ? "" : " (the first CUDA device)")};
  }
  if (wish) throw std::runtime_error(fmt::format("cannot use a GPU: {}", gpu.description));
  return {Device::cpu, fmt::format("{} ({})", cpu, gpu.description)};
}

}  // namespace starling::sim
