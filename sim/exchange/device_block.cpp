#include "sim/exchange/device_block.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <mutex>

#if STARLING_HAS_CUDA
#include "primitives/memory/cuda_memory.hpp"
#endif

namespace starling::sim::detail {
namespace {

#if STARLING_HAS_CUDA
/// `cudaMalloc` and `cudaFree` would take a good part of a small force evaluation's time.
cudaMemPool_t make_pool(int gpu) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = gpu;
  cudaMemPool_t pool = nullptr;
  std::uint64_t kept_when_idle = std::uint64_t{1} << 30U;
  simt::check_cuda(cudaMemPoolCreate(&pool, &properties), "create a pool of memory");
  simt::check_cuda(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_when_idle),
                   "create a pool of memory");
  return pool;
}

std::shared_ptr<void> allocate_on_gpu(std::size_t bytes) {
  static std::mutex mutex;
  static std::map<int, cudaMemPool_t> pools;
  const std::scoped_lock lock(mutex);
  const int gpu = current_gpu();
  void* block = nullptr;
  int has_pools = 0;  // some virtual GPUs have none
  simt::check_cuda(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, gpu),
                   "describe itself");
  if (has_pools == 0) {
    simt::check_cuda(cudaMalloc(&block, bytes), "allocate a result");
    wait_for_all_streams(Device::gpu);
    return {block, cudaFree};
  }
  if (!pools.contains(gpu)) pools.emplace(gpu, make_pool(gpu));
  simt::check_cuda(cudaMallocFromPoolAsync(&block, bytes, pools[gpu], cudaStreamLegacy), "allocate a result");
  std::shared_ptr<void> owner(block, [](void* unused) { cudaFreeAsync(unused, cudaStreamLegacy); });
  wait_for_all_streams(Device::gpu);
  return owner;
}
#endif

}  // namespace

void wait_for_all_streams([[maybe_unused]] Device device) {
#if STARLING_HAS_CUDA
  if (device == Device::gpu) simt::check_cuda(cudaDeviceSynchronize(), "finish its work");
#endif
}

std::shared_ptr<void> allocate_block([[maybe_unused]] Device device, std::size_t bytes) {
  bytes = std::max<std::size_t>(bytes, 1);
#if STARLING_HAS_CUDA
  if (device == Device::gpu) return allocate_on_gpu(bytes);
#endif
  return {::operator new(bytes), [](void* unused) { ::operator delete(unused); }};
}

}  // namespace starling::sim::detail
