// What the primitives' tests share. A test source defines `Backends` and then includes suites.hpp. A back end
// gives `Env`, a `name`, the `sizes()` to try, and `skip_reason()`, which is empty where it can run.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <random>
#include <starling/primitives.hpp>
#include <string>
#include <vector>

namespace starling::tests {

using namespace primitives;

/// x -> scale x + shift. Composing these is associative and does not commute.
struct Affine {
  std::uint32_t scale;
  std::uint32_t shift;
  bool operator==(const Affine&) const = default;
};

struct Compose {
  STARLING_HOST_DEVICE Affine operator()(const Affine& a, const Affine& b) const {
    return {a.scale * b.scale, a.shift * b.scale + b.shift};
  }
};

struct DivideBy {
  std::uint64_t divisor;
  STARLING_HOST_DEVICE std::uint64_t operator()(std::uint64_t value) const { return value / divisor; }
};

struct IsMultipleOf {
  std::uint64_t divisor;
  STARLING_HOST_DEVICE bool operator()(std::uint64_t value) const { return value % divisor == 0; }
};

struct BackendName {
  template <class Backend>
  static std::string GetName(int /*index*/) {  // NOLINT(readability-identifier-naming): GoogleTest's name
    return Backend::name;
  }
};

template <class Backend>
class Harness : public ::testing::Test {
 public:
  using Env = typename Backend::Env;
  static constexpr Index slack = 700;  ///< Capacity beyond the count, which must stay untouched.

  void SetUp() override {
    if (const std::string reason = Backend::skip_reason(); !reason.empty()) GTEST_SKIP() << reason;
    executor = std::make_unique<typename Env::Executor>();
  }

  void TearDown() override {
    if (executor) executor->finish();
  }

  [[nodiscard]] Env env() const { return Env(*executor); }

  template <class T>
  Buffer<T> upload(const std::vector<T>& host) {
    return {*executor, host};
  }

  /// Lives as long as the test.
  template <class T>
  T* keep(const std::vector<T>& host) {
    return reinterpret_cast<T*>(kept_.emplace_back(*executor, std::as_bytes(std::span(host))).data());
  }

  template <class T>
  T fetch(const T* address) {
    return Readback(*executor, address).wait();
  }

  StoredCount<Index> stored_count(Index size) { return stored(keep(std::vector{size}), size + slack); }

  /// With slack.
  template <class Make>
  auto draw(Index size, Make make) {
    std::vector<decltype(make(random()))> items(size + slack);
    for (auto& item : items) item = make(random());
    return items;
  }

  template <class T>
  std::vector<T> draw(Index size) {
    return draw(size, [](std::uint64_t bits) { return static_cast<T>(bits); });
  }

  std::vector<Affine> draw_maps(Index size) {
    return draw(size, [](std::uint64_t bits) {
      return Affine{static_cast<std::uint32_t>(bits) | 1U, static_cast<std::uint32_t>(bits >> 32U)};
    });
  }

  /// Of both signs and many magnitudes, so that any change of order changes a sum.
  template <class Real>
  std::vector<Real> draw_reals(Index size) {
    return draw(size, [](std::uint64_t bits) {
      return static_cast<Real>(
          std::ldexp(static_cast<std::int32_t>(bits), static_cast<int>(bits >> 60U) - 40));
    });
  }

  /// Stretches of up to `largest` items, some empty and some with gaps between, in a random order.
  std::pair<std::vector<int>, std::vector<int>> draw_segments(Index size, Index largest) {
    std::vector<std::pair<int, int>> segments;
    for (Index begin = 0; begin < size;) {
      const Index length = random() % 4 == 0 ? largest : random() % (largest + 1) >> random() % 4;
      segments.emplace_back(begin, std::min(begin + length, size));
      begin += length + (random() % 4 == 0 ? 3 : 0);
    }
    segments.emplace_back(size, 0);
    std::ranges::shuffle(segments, random);
    std::pair<std::vector<int>, std::vector<int>> offsets;
    for (const auto& [begin, end] : segments) {
      offsets.first.push_back(begin);
      offsets.second.push_back(end);
    }
    return offsets;
  }

  static Index large() { return Backend::sizes().back(); }

  std::mt19937_64 random{2718};
  std::unique_ptr<typename Env::Executor> executor;

 private:
  std::vector<Buffer<std::byte>> kept_;
};

}  // namespace starling::tests

// NOLINTBEGIN(bugprone-macro-parentheses): it names a class
#define SUITE_ON_BACKENDS(suite)            \
  template <class Backend>                  \
  class suite : public Harness<Backend> {}; \
  TYPED_TEST_SUITE(suite, Backends, BackendName)
// NOLINTEND(bugprone-macro-parentheses)
