// Works a session on another thread, so that the window answers however long a step takes. Wishes queue up,
// and between two jobs there is a moment in which the particles may be read.
#pragma once

#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <vector>

#include "app/viewer/session/session.hpp"

namespace starling::app {

class Runner final : public Feed {
 public:
  using Wish = std::function<void(Session&)>;

  /// Starts playing once it is seen, unless the scene is a snapshot of a finished run.
  Runner(sim::Scene scene, sim::Device device, double history_bytes);

  void ask(Wish wish);
  /// Of a slider's many values, only the latest is applied.
  void configure(const sim::Settings& settings) { wanted_settings_ = settings; }
  /// Likewise, and pauses.
  void scrub_to(double place);
  void set_playing(bool plays) { is_playing_ = plays; }
  /// Pauses and takes one step.
  void step();

  /// With the changes that are on their way.
  [[nodiscard]] const sim::Settings& settings() const {
    return wanted_settings_ ? *wanted_settings_ : promised_settings_;
  }

  void set_seen(bool is_seen) override { has_been_seen_ |= is_seen; }
  bool collect() override;
  [[nodiscard]] sim::detail::ParticleView particles() const override { return session_->particles(); }
  void resume(double drawing_seconds) override;
  [[nodiscard]] const SessionStatus& status() const override { return status_; }
  [[nodiscard]] bool is_playing() const override { return is_playing_; }
  [[nodiscard]] bool is_behind() const override;

  float speed = 1;  ///< Below one, a live run's frames go by without a step.

 private:
  std::future<void> start(std::function<void()> job) const;

  sim::Device device_;
  std::unique_ptr<Session> session_;
  SessionStatus status_;
  sim::Settings promised_settings_;
  std::vector<Wish> wishes_;
  std::optional<sim::Settings> wanted_settings_;
  std::optional<double> wanted_place_;
  bool is_playing_ = false;
  bool has_been_seen_ = false;
  bool is_granting_ = false;
  float steps_owed_ = 0;
  std::future<void> job_;  ///< Last, so that it ends before the session does.
};

}  // namespace starling::app
