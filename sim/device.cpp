#include "sim/device.hpp"

#include <sys/resource.h>

#include <fmt/format.h>
#include <omp.h>

#include <stdexcept>

#include "primitives/executor/find_gpu.hpp"
#include "sim/lanes/lane_loops.hpp"

#if STARLING_HAS_CUDA
#include "primitives/memory/cuda_memory.hpp"
#endif

namespace starling::sim {
namespace {

struct GpuMemory {
  std::size_t free = 0;
  std::size_t total = 0;
};

GpuMemory gpu_memory() {
  GpuMemory memory;
#if STARLING_HAS_CUDA
  simt::check_cuda(cudaMemGetInfo(&memory.free, &memory.total), "measure its memory");
#endif
  return memory;
}

}  // namespace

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

double free_gpu_bytes() { return static_cast<double>(gpu_memory().free); }

#if STARLING_HAS_CUDA

unsigned detail::gpu_count() {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) cudaGetLastError();  // or the next call would be blamed
  return count;
}

int detail::current_gpu() {
  int number = 0;
  simt::check_cuda(cudaGetDevice(&number), "start");
  return number;
}

std::string detail::identity_of_gpu() {
  if (gpu_count() == 0) return {};
  cudaDeviceProp card{};
  simt::check_cuda(cudaGetDeviceProperties(&card, current_gpu()), "start");
  return {card.uuid.bytes, sizeof(card.uuid.bytes)};
}

std::shared_ptr<std::byte> detail::pinned_bytes(std::size_t size) {
  void* room = nullptr;
  simt::check_cuda(cudaMallocHost(&room, size), "pin memory");
  return {static_cast<std::byte*>(room), cudaFreeHost};
}

void detail::use_gpu(unsigned number, Peers peers) {
  simt::check_cuda(cudaSetDevice(static_cast<int>(number)), "start");
  // Where this fails, copies go through the host.
  for (unsigned other = 0; peers == Peers::reach && other < gpu_count(); ++other) {
    if (other != number && cudaDeviceEnablePeerAccess(static_cast<int>(other), 0) != cudaSuccess)
      cudaGetLastError();
  }
}

#else

unsigned detail::gpu_count() { return 0; }
int detail::current_gpu() { return 0; }
std::string detail::identity_of_gpu() { return {}; }
std::shared_ptr<std::byte> detail::pinned_bytes(std::size_t /*size*/) { return nullptr; }
void detail::use_gpu(unsigned /*number*/, Peers /*peers*/) {}

#endif

double bytes_in_use(Device device) {
  if (device == Device::gpu) {
    const GpuMemory memory = gpu_memory();
    return static_cast<double>(memory.total - memory.free);
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024.0 * static_cast<double>(usage.ru_maxrss);
}

}  // namespace starling::sim
