#include "primitives/executor/cuda_memory.hpp"

#include <stdexcept>
#include <string>

#include "primitives/executor/find_gpu.hpp"

namespace starling::primitives {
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

cudaDeviceProp current_card() {
  int device = 0;
  check_cuda(cudaGetDevice(&device), "start");
  cudaDeviceProp card{};
  check_cuda(cudaGetDeviceProperties(&card, device), "describe itself");
  return card;
}

}  // namespace

void check_cuda(cudaError_t result, std::string_view action) {
  if (result == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would be blamed for it too
  throw std::runtime_error("the GPU failed to " + std::string(action) + ": " + cudaGetErrorString(result));
}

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

CudaMemory::CudaMemory() : multiprocessors_(static_cast<unsigned>(current_card().multiProcessorCount)) {
  check_cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "create a stream");
}

CudaMemory::~CudaMemory() { cudaStreamDestroy(stream_); }

void* CudaMemory::allocate(std::size_t bytes) {
  void* block = nullptr;
  check_cuda(cudaMalloc(&block, bytes), "allocate " + std::to_string(bytes >> 20U) + " MiB");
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
  check_cuda(cudaMemcpyAsync(block, host, bytes, cudaMemcpyHostToDevice, stream_), "copy from the host");
  wait();
}

void CudaMemory::download(void* host, const void* block, std::size_t bytes) {
  check_cuda(cudaMemcpyAsync(host, block, bytes, cudaMemcpyDeviceToHost, stream_), "copy to the host");
  wait();
}

void CudaMemory::wait() { check_cuda(cudaStreamSynchronize(stream_), "finish its work"); }

std::unique_ptr<Mailbox> CudaMemory::make_mailbox(std::size_t bytes) {
  return std::make_unique<PinnedMailbox>(bytes, stream_);
}

}  // namespace starling::primitives
