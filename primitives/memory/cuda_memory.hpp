// The current GPU's memory and one stream on it. Host code can include this without nvcc.
#pragma once

#include <cuda_runtime_api.h>

#include <string_view>

#include "primitives/core/portability.hpp"
#include "primitives/memory/memory.hpp"

namespace starling::primitives::detail {

/// Throws "the GPU failed to <action>: <cause>" unless the call succeeded.
void check_cuda(cudaError_t result, std::string_view action);

class CudaMemory : public Memory {
 public:
  /// With a stream of its own.
  CudaMemory();
  /// The stream stays the caller's, and must outlive this.
  explicit CudaMemory(cudaStream_t stream) : stream_(stream) {}
  ~CudaMemory() override;

  [[nodiscard]] cudaStream_t stream() const { return stream_; }

  [[nodiscard]] void* allocate(std::size_t bytes) override;
  void release(void* block) noexcept override;
  void clear(void* block, std::size_t bytes) override;
  void upload(void* block, const void* host, std::size_t bytes) override;
  void download(void* host, const void* block, std::size_t bytes) override;
  void wait() override;
  [[nodiscard]] bool is_recording() const override;

 private:
  [[nodiscard]] std::unique_ptr<Mailbox> make_mailbox(std::size_t bytes) override;

  cudaStream_t stream_ = nullptr;
  bool owns_stream_ = false;
};

}  // namespace starling::primitives::detail
