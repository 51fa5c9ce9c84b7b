// The few annotations that let one text compile for the GPU under nvcc and for the CPU under any compiler.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define STARLING_HOST_DEVICE __host__ __device__
#define STARLING_DEVICE __device__
#define STARLING_INLINE __host__ __device__ __forceinline__
#define STARLING_INLINE_LAMBDA
#else
#define STARLING_HOST_DEVICE
#define STARLING_DEVICE
#define STARLING_INLINE [[gnu::always_inline]] inline
#define STARLING_INLINE_LAMBDA __attribute__((always_inline))
#endif

#ifdef __CUDA_ARCH__
#define STARLING_UNROLL _Pragma("unroll")
#else
#define STARLING_UNROLL
#endif

namespace starling {

/// A position in an array of particles or tree nodes.
using Index = std::uint32_t;

}  // namespace starling
