// What a cooperative kernel may ask of the GPU. Kernels name no intrinsic themselves, so that the tests can
// run the same text on an emulated context. Warp operations need all 32 lanes.
#pragma once

#include <cstdint>

namespace starling::primitives {

class CudaContext {
 public:
  [[nodiscard]] __device__ static unsigned thread() { return threadIdx.x; }
  [[nodiscard]] __device__ static unsigned lane() { return threadIdx.x % 32; }
  [[nodiscard]] __device__ static unsigned warp() { return threadIdx.x / 32; }
  [[nodiscard]] __device__ static unsigned block() { return blockIdx.x; }
  [[nodiscard]] __device__ static unsigned blocks() { return gridDim.x; }

  __device__ static void sync_block() { __syncthreads(); }
  __device__ static void sync_warp() { __syncwarp(); }
  /// Belongs in every loop that waits for another warp.
  __device__ static void pause() { __nanosleep(32); }

  [[nodiscard]] __device__ static std::uint32_t ballot(bool vote) { return __ballot_sync(all, vote ? 1 : 0); }

  [[nodiscard]] __device__ static std::uint32_t shuffle_word(std::uint32_t word, unsigned from_lane) {
    return __shfl_sync(all, word, static_cast<int>(from_lane));
  }

  /// The bits that any lane has set.
  [[nodiscard]] __device__ static std::uint32_t merge_bits(std::uint32_t bits) {
#if __CUDA_ARCH__ >= 800
    return __reduce_or_sync(all, bits);
#else
    for (int distance = 16; distance > 0; distance /= 2) bits |= __shfl_xor_sync(all, bits, distance);
    return bits;
#endif
  }

 private:
  static constexpr unsigned all = 0xffffffffU;
};

}  // namespace starling::primitives
