// A batch job as the viewer sees it. The job's thread leaves a copy of the particles whenever the last has
// been taken, and so never waits for the viewer's.
#pragma once

#include <atomic>
#include <memory>

#include "app/viewer/session/pace.hpp"
#include "app/viewer/session/status.hpp"
#include "render/particle_copy.hpp"

#include "sim/simulation.hpp"

namespace starling::app {

class Onlooker final : public Feed {
 public:
  explicit Onlooker(const sim::Scene& scene);

  // For the job's thread.
  [[nodiscard]] bool wants_particles() const { return is_seen_ && !is_ready_; }
  void show(const sim::Simulation& simulation, const std::optional<sim::detail::ParticleView>& particles);
  [[nodiscard]] std::uint64_t steps_between_looks() const;

  void set_seen(bool is_seen) override { is_seen_ = is_seen; }
  bool collect() override;
  [[nodiscard]] sim::detail::ParticleView particles() const override { return particles_; }
  void resume(double /*drawing_seconds*/) override { is_ready_ = false; }
  [[nodiscard]] const SessionStatus& status() const override { return status_; }
  [[nodiscard]] bool is_playing() const override { return is_seen_; }
  [[nodiscard]] bool is_behind() const override { return false; }

 private:
  std::atomic<bool> is_seen_ = false;
  std::atomic<bool> is_ready_ = false;  ///< While it is, the next three are the viewer's.
  std::unique_ptr<render::ParticleCopy> copy_;
  sim::detail::ParticleView particles_{};
  SessionStatus offered_;
  SessionStatus status_;

  // The job's own.
  History history_;
  std::optional<std::uint64_t> last_step_;
  Clock::time_point last_shown_;
  std::uint64_t stride_ = 1;
  double step_seconds_ = 1;
};

}  // namespace starling::app
