#include "app/viewer/session/runner.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <utility>

namespace starling::app {

Runner::Runner(sim::Scene scene, sim::Device device)
    : session_(std::move(scene), device),
      status_(session_.status()),
      promised_settings_(status_.settings),
      is_playing_(status_.opens_playing()) {}

void Runner::ask(Wish wish) {
  // Settings that were chosen first must act first.
  if (const std::optional<sim::Settings> settings = std::exchange(wanted_settings_, std::nullopt)) {
    promised_settings_ = *settings;
    wishes_.emplace_back([chosen = *settings](Session& session) { session.configure(chosen); });
  }
  if (wish) wishes_.push_back(std::move(wish));
}

void Runner::scrub_to(std::size_t snapshot) {
  is_playing_ = false;
  wanted_snapshot_ = snapshot;
}

void Runner::step() {
  is_playing_ = false;
  ask(&Session::step);
}

bool Runner::collect() {
  if (!job_.valid()) return true;
  if (job_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
  job_.get();
  is_granting_ = false;
  const SessionStatus before = std::exchange(status_, session_.status());
  if (wishes_.empty()) promised_settings_ = status_.settings;
  if (status_.scenes != before.scenes) is_playing_ = status_.opens_playing();
  if (status_.messages != before.messages && !status_.message.empty()) {
    fmt::print(stderr, "{}\n", status_.message);
    is_playing_ = is_playing_ && !status_.is_fault;
  }
  return true;
}

void Runner::resume(double drawing_seconds) {
  ask({});
  if (const std::optional<std::size_t> wanted = std::exchange(wanted_snapshot_, std::nullopt)) {
    ask([snapshot = *wanted](Session& session) { session.scrub_to(snapshot); });
  }
  is_granting_ = !wishes_.empty();
  steps_owed_ = is_playing_ ? std::min(steps_owed_ + speed, 2.0F) : 0;
  const bool plays = steps_owed_ >= 1;
  if (plays) --steps_owed_;
  if (!plays && !is_granting_) return;
  job_ = std::async(std::launch::async,
                    [this, wishes = std::exchange(wishes_, {}), plays, drawing_seconds, pace = speed] {
                      const SessionStatus& status = session_.status();
                      const std::pair before{status.messages, status.scenes};
                      for (const Wish& wish : wishes) wish(session_);
                      // A message or a new scene must be seen before it plays on.
                      if (plays && before == std::pair{status.messages, status.scenes})
                        session_.play_frame(drawing_seconds, pace);
                    });
}

bool Runner::is_behind() const {
  return !wishes_.empty() || wanted_settings_ || wanted_snapshot_ || is_granting_ ||
         (job_.valid() && !is_playing_);
}

}  // namespace starling::app
