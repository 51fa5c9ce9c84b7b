// Times Starling beside CUB on one stream, and checks that they agree.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <starling/primitives.hpp>
#include <string>

namespace starling::bench {

using namespace primitives;
using Work = std::function<void()>;

/// A CUB call: (temporary storage, its size).
using CubCall = std::function<cudaError_t(void*, std::size_t&)>;

class Race {
 public:
  explicit Race(unsigned size_bits) : size(Index{1} << size_bits), size_bits_(size_bits) {}

  const Index size;
  CudaExecutor gpu;
  const Environment<CudaExecutor> env{gpu};

  /// Wall milliseconds to queue the work and wait for it: the median of many tries, after one to warm up.
  double time(const Work& work) {
    std::vector<double> times(size_bits_ > 24 ? 10 : 102);
    for (double& milliseconds : times) {
      const auto start = std::chrono::steady_clock::now();
      work();
      gpu.wait();
      milliseconds =
          std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    }
    std::sort(times.begin() + 1, times.end());
    return times[times.size() / 2];
  }

  /// Allocates the call's temporary storage beforehand.
  Work prepare(const CubCall& call) {
    std::size_t bytes = 0;
    simt::check_cuda(call(nullptr, bytes), "size CUB's storage");
    return [call, storage = std::make_shared<Buffer<std::byte>>(gpu, bytes)] {
      std::size_t given = storage->size();
      simt::check_cuda(call(storage->data(), given), "run CUB");
    };
  }

  void report(const std::string& name, double ours, double theirs) const {
    std::printf("%-48s 2^%u %9.4f %9.4f %7.2f\n", name.c_str(), size_bits_, ours, theirs, theirs / ours);
    std::fflush(stdout);
  }

  /// The same count, in device memory.
  StoredCount<Index> stored_size() { return stored(stored_size_.data(), size); }

  /// Runs call(count) with a host count and with a stored one. `check` is given no arguments.
  template <class Call>
  void against(const std::string& name, const CubCall& cub, const Call& call, const Work& check) {
    const double theirs = time(prepare(cub));
    report(name, time([&] { call(size); }), theirs);
    check();
    report(name + ", device count", time([&] { call(stored_size()); }), theirs);
    check();
  }

  template <class T>
  struct Differs {
    const T* a;
    const T* b;
    __host__ __device__ Index operator()(Index item) const { return a[item] == b[item] ? 0 : 1; }
  };

  template <class T>
  void expect_equal(const T* a, const T* b, Index count) {
    sum(transform(counting(0U), Differs<T>{a, b}), count, differences_.data(), env);
    if (differences_.download()[0] != 0) throw std::runtime_error("Starling and CUB disagree");
  }

  template <class T, class Make>
  Buffer<T> make(Make make_item) {
    Buffer<T> items(gpu, size);
    gpu.for_each(size, Fill<T, Make>{items.data(), make_item});
    return items;
  }

  template <class T, class Make>
  struct Fill {
    T* items;
    Make make;
    __device__ void operator()(Index item) const { items[item] = static_cast<T>(make(item)); }
  };

 private:
  unsigned size_bits_;
  Buffer<Index> stored_size_{gpu, std::span(&size, 1)};
  Buffer<Index> differences_{gpu, 1};
};

void race_streaming(Race& race);
void race_sorts(Race& race);
void race_octree_levels(Race& race);
void race_spare_capacity(Race& race);

}  // namespace starling::bench
