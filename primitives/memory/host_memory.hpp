// Ordinary memory. Its queue is always empty, because work on the CPU is done before the call returns.
#pragma once

#include "primitives/memory/memory.hpp"

namespace starling::primitives::detail {

class HostMemory : public Memory {
 public:
  [[nodiscard]] void* allocate(std::size_t bytes) override;
  void release(void* block) noexcept override;
  void clear(void* block, std::size_t bytes) override;
  void upload(void* block, const void* host, std::size_t bytes) override;
  void download(void* host, const void* block, std::size_t bytes) override;
  void wait() override {}

 private:
  [[nodiscard]] std::unique_ptr<Mailbox> make_mailbox(std::size_t bytes) override;
};

}  // namespace starling::primitives::detail
