// Whether this program can use a GPU here. Safe to call with no driver and in a build without CUDA.
#pragma once

#include <string>

namespace starling::primitives {

struct GpuSearch {
  bool usable = false;
  std::string description;  ///< The card's name, or why there is none to use.
};

#if STARLING_HAS_CUDA
GpuSearch find_gpu();
#else
inline GpuSearch find_gpu() { return {false, "this build has no CUDA support"}; }
#endif

}  // namespace starling::primitives
