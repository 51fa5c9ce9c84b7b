// Gravity for points that come anew with each call.
//
// The MAC allows each point an error that is a share of its acceleration, so that must be known beforehand.
// The previous call's accelerations serve as a guess. If too many prove too large, the call repeats with
// those that it has just found.
#pragma once

#include <array>
#include <functional>
#include <memory>

#include "primitives/memory/buffer.hpp"
#include "sim/exchange/exchange.hpp"
#include "sim/exchange/point_gravity.hpp"

namespace starling::sim::detail {

struct GravityRequest {
  PointSet points;
  double softening = 0;
  double accuracy = 1e-3;
  double G = 1;
  /// With a row for each target, or for each source if there are no targets.
  OutputArray accelerations = {};
  OutputArray potentials = {};
  /// For the caller's own work while the device is busy. It may be called any number of times.
  std::function<void()> meanwhile = [] {};
};

class GravitySolver {
 public:
  explicit GravitySolver(Device device);

  /// Throws std::invalid_argument for a request that has no answer. The same request twice in a row gives the
  /// same bits.
  void solve(const GravityRequest& request);

  /// How many force evaluations the latest call took.
  [[nodiscard]] int passes() const { return passes_; }

 private:
  using Staging = primitives::Buffer<std::byte>;

  /// What lasts while the number of points, their scales and the settings do.
  struct Setup {
    InternalUnits units;
    GravitySettings gravity;
    Index points;
    std::unique_ptr<PointGravity> backend;
    std::uint64_t fingerprint;  ///< Of the latest points.
  };

  void* room_in(Staging& staging, std::size_t bytes);
  OutputArray on_device(OutputArray array, std::size_t count, Staging& staging);
  void prepare(const GravityRequest& request, const PointSurvey& survey);
  void evaluate(const GravityJob& job, MacGuess guess, const std::function<void()>& meanwhile);

  Device device_;
  std::unique_ptr<Exchange> exchange_;
  std::array<Staging, 5> staging_;
  std::unique_ptr<Setup> setup_;
  int passes_ = 0;
};

}  // namespace starling::sim::detail
