#include "primitives/memory/host_memory.hpp"

#include <cstring>
#include <new>
#include <vector>

namespace starling::primitives::detail {
namespace {

constexpr std::align_val_t alignment{256};

class HostMailbox final : public Mailbox {
 public:
  explicit HostMailbox(std::size_t bytes) : content_(bytes) {}
  void request(const void* source) override { std::memcpy(content_.data(), source, content_.size()); }
  [[nodiscard]] bool arrived() const override { return true; }
  [[nodiscard]] const void* wait() const override { return content_.data(); }

 private:
  std::vector<std::byte> content_;
};

}  // namespace

void* HostMemory::allocate(std::size_t bytes) { return ::operator new(bytes, alignment); }
void HostMemory::release(void* block) noexcept { ::operator delete(block, alignment); }
void HostMemory::clear(void* block, std::size_t bytes) { std::memset(block, 0, bytes); }
void HostMemory::upload(void* block, const void* host, std::size_t bytes) { std::memcpy(block, host, bytes); }
void HostMemory::download(void* host, const void* block, std::size_t bytes) {
  std::memcpy(host, block, bytes);
}

std::unique_ptr<Mailbox> HostMemory::make_mailbox(std::size_t bytes) {
  return std::make_unique<HostMailbox>(bytes);
}

}  // namespace starling::primitives::detail
