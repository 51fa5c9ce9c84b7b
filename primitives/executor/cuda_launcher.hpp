// Starts kernels on a stream, with grids that fit the card.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <unordered_map>

namespace starling::primitives::detail {

struct KernelShape {
  const void* function;
  unsigned threads;
  std::size_t shared_bytes;
  std::size_t tight_shared_bytes;  ///< See tight_shared.hpp.
};

/// A running block cannot be displaced. So a thread whose kernels must not hold up another's leaves this
/// share of the card free, in all that it launches or records from then on.
void leave_share_of_gpu(double share);

class CudaLauncher {
 public:
  /// Starts at least one block, at most `useful_blocks`, and no more than fill the card `waves` times. The
  /// kernel must begin with `follow_previous_kernel`.
  void launch(const KernelShape& kernel, std::uint64_t useful_blocks, unsigned waves, void** arguments,
              cudaStream_t stream);

 private:
  struct Fit {
    unsigned resident_blocks;
    std::size_t shared_bytes;
    bool may_start_early;
  };

  static Fit fit(const KernelShape& kernel);

  std::unordered_map<const void*, Fit> fits_;
};

}  // namespace starling::primitives::detail
