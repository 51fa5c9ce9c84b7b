// Works a session on another thread, so that the window answers however long a step takes. Wishes queue up,
// and between two jobs there is a moment in which the particles may be read.
#pragma once

#include <functional>
#include <future>
#include <optional>
#include <vector>

#include "app/viewer/session/session.hpp"
#include "sim/particles/particle_view.hpp"

namespace starling::app {

class Runner {
 public:
  using Wish = std::function<void(Session&)>;

  /// Starts playing, unless the scene is a snapshot of a finished run.
  Runner(sim::Scene scene, sim::Device device);

  void ask(Wish wish);
  /// Of a slider's many values, only the latest is applied.
  void configure(const sim::Settings& settings) { wanted_settings_ = settings; }
  /// Likewise, and pauses.
  void scrub_to(std::size_t snapshot);
  void toggle_playing() { is_playing_ = !is_playing_; }
  /// Pauses and takes one step.
  void step();

  /// Whether no job is under way. The status is then new, and `particles` may be read until `resume`.
  bool collect();
  [[nodiscard]] sim::detail::ParticleView particles() const { return session_.simulation().view(); }
  void resume(double drawing_seconds);

  [[nodiscard]] const SessionStatus& status() const { return status_; }
  /// With the changes that are on their way.
  [[nodiscard]] const sim::Settings& settings() const {
    return wanted_settings_ ? *wanted_settings_ : promised_settings_;
  }
  [[nodiscard]] bool is_playing() const { return is_playing_; }
  /// Whether anything but playing is still to be done.
  [[nodiscard]] bool is_behind() const;

  float speed = 1;  ///< Below one, frames go by without a step.

 private:
  Session session_;
  SessionStatus status_;
  sim::Settings promised_settings_;
  std::vector<Wish> wishes_;
  std::optional<sim::Settings> wanted_settings_;
  std::optional<std::size_t> wanted_snapshot_;
  bool is_playing_;
  bool is_granting_ = false;
  float steps_owed_ = 0;
  std::future<void> job_;  ///< Last, so that it ends before the session does.
};

}  // namespace starling::app
