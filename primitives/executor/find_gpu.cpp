#include "primitives/executor/find_gpu.hpp"

#include "primitives/memory/cuda_memory.hpp"

namespace starling::primitives {
namespace {

cudaDeviceProp current_card() {
  int device = 0;
  detail::check_cuda(cudaGetDevice(&device), "start");
  cudaDeviceProp card{};
  detail::check_cuda(cudaGetDeviceProperties(&card, device), "describe itself");
  return card;
}

}  // namespace

GpuSearch find_gpu() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    return {false, "no NVIDIA driver is installed"};
  }
  int cards = 0;
  if (const cudaError_t result = cudaGetDeviceCount(&cards); result != cudaSuccess) {
    cudaGetLastError();
    return {false, cudaGetErrorString(result)};
  }
  const cudaDeviceProp card = current_card();
  constexpr int turing = 75;
  if (card.major * 10 + card.minor < turing) {
    return {false, std::string(card.name) + " is older than compute capability 7.5"};
  }
  return {true, card.name};
}

}  // namespace starling::primitives
