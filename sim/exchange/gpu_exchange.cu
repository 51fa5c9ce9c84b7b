#include "primitives/executor/cuda_executor.cuh"
#include "sim/exchange/exchange_on.hpp"

namespace starling::sim::detail {

std::unique_ptr<Exchange> make_gpu_exchange() {
  return std::make_unique<ExchangeOn<primitives::CudaExecutor>>();
}

}  // namespace starling::sim::detail
