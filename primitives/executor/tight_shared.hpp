// A multiprocessor has 64 or 100 KB of shared memory on consumer cards, and 164 or more on those for data
// centres (CUDA C++ Programming Guide, "Compute Capabilities"). So beside its `Shared`, a kernel may have a
// smaller `TightShared`, and then takes either. That may bring a `blocks_per_multiprocessor` of its own.
#pragma once

namespace starling::primitives::detail {

/// `architecture` is the one compiled for: 86 for compute capability 8.6.
constexpr bool has_tight_shared(int architecture) {
  return architecture < 80 || architecture == 86 || architecture == 88 || architecture == 89 ||
         architecture >= 120;
}

template <class Kernel>
struct TightSharedOf {
  using Type = typename Kernel::Shared;
};

template <class Kernel>
  requires requires { typename Kernel::TightShared; }
struct TightSharedOf<Kernel> {
  using Type = typename Kernel::TightShared;
};

template <class Kernel>
using TightShared = typename TightSharedOf<Kernel>::Type;

}  // namespace starling::primitives::detail
