#include "primitives/memory/cuda_memory.hpp"

#include <stdexcept>
#include <string>

namespace starling::primitives::detail {
namespace {

class PinnedMailbox final : public Mailbox {
 public:
  PinnedMailbox(std::size_t bytes, cudaStream_t stream) : bytes_(bytes), stream_(stream) {
    void* content = nullptr;
    check_cuda(cudaMallocHost(&content, bytes), "pin host memory");
    content_.reset(content);
    cudaEvent_t copied = nullptr;
    check_cuda(cudaEventCreateWithFlags(&copied, cudaEventDisableTiming), "create an event");
    copied_.reset(copied);
  }

  void request(const void* source) override {
    check_cuda(cudaMemcpyAsync(content_.get(), source, bytes_, cudaMemcpyDeviceToHost, stream_),
               "queue a readback");
    check_cuda(cudaEventRecord(copied_.get(), stream_), "record an event");
  }

  [[nodiscard]] bool arrived() const override {
    const cudaError_t state = cudaEventQuery(copied_.get());
    if (state == cudaErrorNotReady) return false;
    check_cuda(state, "finish its work");
    return true;
  }

  [[nodiscard]] const void* wait() const override {
    check_cuda(cudaEventSynchronize(copied_.get()), "finish its work");
    return content_.get();
  }

 private:
  std::size_t bytes_;
  cudaStream_t stream_;
  std::unique_ptr<void, decltype(&cudaFreeHost)> content_{nullptr, cudaFreeHost};
  std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)> copied_{nullptr, cudaEventDestroy};
};

}  // namespace

void check_cuda(cudaError_t result, std::string_view action) {
  if (result == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would be blamed for it too
  throw std::runtime_error("the GPU failed to " + std::string(action) + ": " + cudaGetErrorString(result));
}

CudaMemory::CudaMemory() : owns_stream_(true) {
  check_cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "create a stream");
}

CudaMemory::~CudaMemory() {
  if (owns_stream_) cudaStreamDestroy(stream_);
}

void* CudaMemory::allocate(std::size_t bytes) {
  void* block = nullptr;
  // Only this mode allows allocation while a stream is being captured.
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  check_cuda(cudaThreadExchangeStreamCaptureMode(&mode), "prepare an allocation");
  const cudaError_t result = cudaMalloc(&block, bytes);
  check_cuda(cudaThreadExchangeStreamCaptureMode(&mode), "prepare an allocation");
  check_cuda(result, "allocate " + std::to_string((bytes + (1U << 20U) - 1) >> 20U) + " MiB");
  return block;
}

void CudaMemory::release(void* block) noexcept {
  // A failure here is sticky, so the next checked call reports it.
  cudaStreamSynchronize(stream_);
  cudaFree(block);
}

void CudaMemory::clear(void* block, std::size_t bytes) {
  check_cuda(cudaMemsetAsync(block, 0, bytes, stream_), "clear memory");
}

void CudaMemory::upload(void* block, const void* host, std::size_t bytes) {
  check_cuda(cudaMemcpyAsync(block, host, bytes, cudaMemcpyDefault, stream_), "copy from the host");
  wait();
}

void CudaMemory::download(void* host, const void* block, std::size_t bytes) {
  check_cuda(cudaMemcpyAsync(host, block, bytes, cudaMemcpyDeviceToHost, stream_), "copy to the host");
  wait();
}

void CudaMemory::wait() { check_cuda(cudaStreamSynchronize(stream_), "finish its work"); }

bool CudaMemory::is_recording() const {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check_cuda(cudaStreamIsCapturing(stream_, &status), "describe a stream");
  return status != cudaStreamCaptureStatusNone;
}

std::unique_ptr<Mailbox> CudaMemory::make_mailbox(std::size_t bytes) {
  return std::make_unique<PinnedMailbox>(bytes, stream_);
}

}  // namespace starling::primitives::detail
