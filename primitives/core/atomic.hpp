// Every atomic operation and all memory ordering in kernels. The emulated executor cannot check ordering,
// so it is kept here, small enough to check by reading. Integers only: sums must not depend on timing.
#pragma once

#include <concepts>
#include <type_traits>

#include "primitives/core/portability.hpp"

#ifdef __CUDA_ARCH__
#define STARLING_ATOMIC(gpu, cpu) gpu
#else
#define STARLING_ATOMIC(gpu, cpu) cpu
#endif

namespace starling::primitives::detail {

/// Returns the old value and orders nothing.
template <std::unsigned_integral T>
STARLING_INLINE T atomic_add(T* address, std::type_identity_t<T> value) {
  using Native [[maybe_unused]] = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  return STARLING_ATOMIC(atomicAdd(reinterpret_cast<Native*>(address), value),
                         __atomic_fetch_add(address, value, __ATOMIC_RELAXED));
}

/// Returns the old value and orders nothing.
// NOLINTNEXTLINE(readability-non-const-parameter): the built-in writes through it
STARLING_INLINE std::uint32_t atomic_exchange(std::uint32_t* address, std::uint32_t value) {
  return STARLING_ATOMIC(atomicExch(address, value), __atomic_exchange_n(address, value, __ATOMIC_RELAXED));
}

/// Stores the value if it finds the one expected. Returns what it found, and orders nothing.
// NOLINTNEXTLINE(readability-non-const-parameter): the built-in writes through it
STARLING_INLINE std::uint32_t atomic_compare_exchange(std::uint32_t* address, std::uint32_t expected,
                                                      std::uint32_t value) {
#ifdef __CUDA_ARCH__
  return atomicCAS(address, expected, value);
#else
  __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
#endif
}

/// Orders nothing.
template <std::unsigned_integral T>
STARLING_INLINE void atomic_min(T* address, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  using Native = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  atomicMin(reinterpret_cast<Native*>(address), value);
#else
  T seen = __atomic_load_n(address, __ATOMIC_RELAXED);
  while (value < seen &&
         !__atomic_compare_exchange_n(address, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
#endif
}

/// For a word that holds both the data and its ready flag, so that no other access needs ordering.
template <std::unsigned_integral T>
STARLING_INLINE T load_relaxed(const T* address) {
#ifdef __CUDA_ARCH__
  T value;
  if constexpr (sizeof(T) == 8) {
    asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(value) : "l"(address) : "memory");
  } else {
    asm volatile("ld.relaxed.gpu.u32 %0, [%1];" : "=r"(value) : "l"(address) : "memory");
  }
  return value;
#else
  return __atomic_load_n(address, __ATOMIC_RELAXED);
#endif
}

template <std::unsigned_integral T>
STARLING_INLINE void store_relaxed(T* address, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 8) {
    asm volatile("st.relaxed.gpu.u64 [%0], %1;" : : "l"(address), "l"(value) : "memory");
  } else {
    asm volatile("st.relaxed.gpu.u32 [%0], %1;" : : "l"(address), "r"(value) : "memory");
  }
#else
  __atomic_store_n(address, value, __ATOMIC_RELAXED);
#endif
}

/// Whoever reads a value stored with `store_release` also sees what its writer did before.
STARLING_INLINE std::uint32_t load_acquire(const std::uint32_t* address) {
  std::uint32_t value = 0;
  STARLING_ATOMIC(asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(value) : "l"(address) : "memory"),
                  value = __atomic_load_n(address, __ATOMIC_ACQUIRE));
  return value;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the built-in writes through it
STARLING_INLINE void store_release(std::uint32_t* address, std::uint32_t value) {
  STARLING_ATOMIC(asm volatile("st.release.gpu.u32 [%0], %1;" : : "l"(address), "r"(value) : "memory"),
                  __atomic_store_n(address, value, __ATOMIC_RELEASE));
}

/// Counts one more arrival and returns how many came before. Each arrival sees what the earlier ones wrote.
// NOLINTNEXTLINE(readability-non-const-parameter): the built-in writes through it
STARLING_INLINE std::uint32_t arrive(std::uint32_t* counter) {
  std::uint32_t before = 0;
  STARLING_ATOMIC(
      asm volatile("atom.acq_rel.gpu.add.u32 %0, [%1], 1;" : "=r"(before) : "l"(counter) : "memory"),
      before = __atomic_fetch_add(counter, 1U, __ATOMIC_ACQ_REL));
  return before;
}

}  // namespace starling::primitives::detail

#undef STARLING_ATOMIC
