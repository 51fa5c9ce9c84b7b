// The largest haloes of a cosmic box. They are sought on a thread of their own, for a quarter of the time at
// most, so the rings may be a moment behind the picture.
#pragma once

#include <cstdint>
#include <future>
#include <string>
#include <vector>

#include "app/viewer/session/pace.hpp"
#include "app/viewer/session/status.hpp"

namespace starling::app {

class HaloRings {
 public:
  struct Ring {
    sim::Vector3d centre;
    double radius;
  };

  static constexpr std::size_t most = 30;

  /// Of each new state.
  void hear(const SessionStatus& status, sim::Device device);
  /// Whether `seek` should be given the present particles.
  [[nodiscard]] bool is_due() const;
  /// They need only types, masses and positions.
  void seek(sim::Particles particles);
  /// Takes the result of a search that has ended. If it failed, returns why and seeks no more.
  std::string collect();

  [[nodiscard]] bool is_offered() const { return is_offered_; }
  [[nodiscard]] const std::vector<Ring>& rings() const { return rings_; }

  bool is_wanted = true;

 private:
  struct Moment {
    std::uint64_t revision = 0;
    std::uint64_t casts = 0;
    double time = 0;

    [[nodiscard]] bool leads_to(const Moment& later) const {
      return casts == later.casts && time <= later.time;
    }
  };

  bool is_offered_ = false;
  sim::Settings settings_;
  sim::Device device_ = sim::Device::cpu;
  Moment now_;
  Moment sought_;
  Clock::time_point begun_;
  Clock::time_point next_;
  std::vector<Ring> rings_;
  std::future<std::vector<Ring>> search_;
};

}  // namespace starling::app
