#include "primitives/executor/find_gpu.hpp"

#include <cuda_runtime.h>

namespace starling::primitives {
namespace {

/// All kernels are compiled for the same architectures, so if this one loads, the others will too.
__global__ void probe_kernel() {}

std::string release(int version) {
  return "CUDA " + std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

std::string why_not(cudaError_t fault, int driver) {
  cudaGetLastError();  // or the next call would be blamed for it too
  if (fault == cudaErrorInsufficientDriver || fault == cudaErrorUnsupportedPtxVersion) {
    return "the NVIDIA driver, for " + release(driver) + ", is too old for this build, made with " +
           release(CUDART_VERSION) + "; update the driver, or build again with an older toolkit";
  }
  if (fault == cudaErrorNoKernelImageForDevice || fault == cudaErrorJitCompilationDisabled ||
      fault == cudaErrorJitCompilerNotFound || fault == cudaErrorInvalidDeviceFunction) {
    return "this build has no machine code for the card; build again on this machine, or with the card in "
           "CMAKE_CUDA_ARCHITECTURES";
  }
  return cudaGetErrorString(fault);
}

}  // namespace

GpuSearch find_gpu() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    return {false, "no NVIDIA driver is installed"};
  }
  int device = 0;
  cudaDeviceProp card{};
  cudaError_t fault = cudaGetDevice(&device);
  if (fault == cudaSuccess) fault = cudaGetDeviceProperties(&card, device);
  if (fault != cudaSuccess) return {false, why_not(fault, driver)};

  const std::string name = card.name;
  constexpr int turing = 75;
  if (card.major * 10 + card.minor < turing) return {false, name + " is older than compute capability 7.5"};
  cudaFuncAttributes attributes{};
  fault = cudaFuncGetAttributes(&attributes, probe_kernel);
  if (fault != cudaSuccess) return {false, name + ": " + why_not(fault, driver)};
  return {true, name};
}

}  // namespace starling::primitives
