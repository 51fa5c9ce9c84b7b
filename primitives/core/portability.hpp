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
#define STARLING_DO_NOT_UNROLL _Pragma("unroll 1")
#define STARLING_UNROLL_TWICE _Pragma("unroll 2")
#else
#define STARLING_UNROLL
#define STARLING_DO_NOT_UNROLL
#define STARLING_UNROLL_TWICE
#endif

namespace starling {

/// A position in an array of fewer than 2^32 items.
using Index = std::uint32_t;

namespace primitives::detail {}
/// The parts from which Starling's own kernels are built. They are not part of the library's interface.
namespace simt = primitives::detail;

}  // namespace starling
