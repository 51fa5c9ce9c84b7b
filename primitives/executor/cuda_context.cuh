// What a cooperative kernel may ask of the GPU. Kernels name no intrinsic themselves, so that the tests can
// run the same text on an emulated context. Warp operations need all 32 lanes.
#pragma once

#include <cstdint>

namespace starling::primitives::detail {

class CudaContext {
 public:
  [[nodiscard]] __device__ static unsigned thread() { return threadIdx.x; }
  [[nodiscard]] __device__ static unsigned lane() { return threadIdx.x % 32; }
  [[nodiscard]] __device__ unsigned warp() const { return warp_; }
  [[nodiscard]] __device__ static unsigned block() { return blockIdx.x; }
  [[nodiscard]] __device__ static unsigned blocks() { return gridDim.x; }

  __device__ static void sync_block() { __syncthreads(); }
  __device__ static void sync_warp() { __syncwarp(); }
  /// Belongs in every loop that waits for another warp.
  __device__ static void pause() { __nanosleep(32); }

  /// Asks for a line to be brought into the L2 cache.
  __device__ static void prefetch(const void* address) { asm volatile("prefetch.L2 [%0];" : : "l"(address)); }

  [[nodiscard]] __device__ static std::uint32_t ballot(bool vote) { return __ballot_sync(all, vote ? 1 : 0); }

  /// The lanes whose `word` has the same `bit` as this lane's. It is in PTX because nvcc makes twice as many
  /// instructions from C++.
  [[nodiscard]] __device__ static std::uint32_t lanes_alike(std::uint32_t word, std::uint32_t bit) {
    std::uint32_t lanes = 0;
    asm volatile(
        "{ .reg .pred clear;\n"
        "  and.b32 %0, %1, %2;\n"  // the only use of the inputs, so the result may share a register
        "  setp.eq.u32 clear, %0, 0;\n"
        "  vote.sync.ballot.b32 %0, !clear, -1;\n"
        "  @clear mad.lo.s32 %0, %0, -1, -1; }"
        : "=r"(lanes)
        : "r"(word), "r"(bit));
    return lanes;
  }

  [[nodiscard]] __device__ static std::uint32_t shuffle_word(std::uint32_t word, unsigned from_lane) {
    return __shfl_sync(all, word, static_cast<int>(from_lane));
  }

  [[nodiscard]] __device__ static std::uint32_t shuffle_word_up(std::uint32_t word, unsigned distance) {
    return __shfl_up_sync(all, word, distance);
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

  [[nodiscard]] __device__ static std::uint32_t sum(std::uint32_t value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(all, value);
#else
    for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(all, value, distance);
    return value;
#endif
  }

 private:
  static constexpr unsigned all = 0xffffffffU;
  /// From a shuffle, so that the compiler knows that all the lanes agree on it.
  unsigned warp_ = __shfl_sync(all, threadIdx.x / 32, 0);
};

}  // namespace starling::primitives::detail
