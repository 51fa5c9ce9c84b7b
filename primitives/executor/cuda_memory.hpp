// The current GPU's memory and one stream on it. Host code can include this without nvcc.
#pragma once

#include <cuda_runtime_api.h>

#include <string_view>

#include "primitives/executor/memory.hpp"

namespace starling::primitives {

/// Throws "the GPU failed to <action>: <cause>" unless the call succeeded.
void check_cuda(cudaError_t result, std::string_view action);

class CudaMemory : public Memory {
 public:
  CudaMemory();
  ~CudaMemory() override;

  [[nodiscard]] cudaStream_t stream() const { return stream_; }
  [[nodiscard]] unsigned multiprocessors() const { return multiprocessors_; }

  [[nodiscard]] void* allocate(std::size_t bytes) override;
  void release(void* block) noexcept override;
  void clear(void* block, std::size_t bytes) override;
  void upload(void* block, const void* host, std::size_t bytes) override;
  void download(void* host, const void* block, std::size_t bytes) override;
  void wait() override;
  [[nodiscard]] std::unique_ptr<Mailbox> make_mailbox(std::size_t bytes) override;

 private:
  cudaStream_t stream_ = nullptr;
  unsigned multiprocessors_ = 0;
};

}  // namespace starling::primitives
