#include "app/viewer/session/runner.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#if STARLING_HAS_CUDA
#include "primitives/executor/cuda_launcher.hpp"
#endif

namespace starling::app {
namespace {

/// So that the picture answers the pointer while a step is under way.
void give_way_to_pictures(sim::Device device) {
  // On Linux this holds for one thread, and for those that it starts. If it is refused, frames are only
  // slower.
  if (device == sim::Device::cpu) setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), 8);
#if STARLING_HAS_CUDA
  primitives::detail::leave_share_of_gpu(1.0 / 16);
#endif
}

}  // namespace

Runner::Runner(sim::Scene scene, sim::Device device, double history_bytes) : device_(device) {
  start([&] { session_ = std::make_unique<Session>(std::move(scene), device, history_bytes); }).get();
  status_ = session_->status();
  promised_settings_ = status_.settings;
  is_playing_ = status_.opens_playing();
}

std::future<void> Runner::start(std::function<void()> job) const {
  return std::async(std::launch::async, [device = device_, work = std::move(job)] {
    give_way_to_pictures(device);
    work();
  });
}

void Runner::ask(Wish wish) {
  // What was chosen first must act first.
  if (const std::optional<double> place = std::exchange(wanted_place_, std::nullopt))
    wishes_.emplace_back([chosen = *place](Session& session) { session.scrub_to(chosen); });
  if (const std::optional<sim::Settings> settings = std::exchange(wanted_settings_, std::nullopt)) {
    promised_settings_ = *settings;
    wishes_.emplace_back([chosen = *settings](Session& session) { session.configure(chosen); });
  }
  if (wish) wishes_.push_back(std::move(wish));
}

void Runner::scrub_to(double place) {
  is_playing_ = false;
  wanted_place_ = place;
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
  const SessionStatus before = std::exchange(status_, session_->status());
  if (wishes_.empty()) promised_settings_ = status_.settings;
  if (status_.scenes != before.scenes) is_playing_ = status_.opens_playing();
  if (status_.has_ended && (!before.has_ended || status_.is_filming)) is_playing_ = false;
  const bool has_reached_today = status_.settings.cosmology.expands() && before.time < 1 && status_.time >= 1;
  if (has_reached_today) is_playing_ = false;
  if (status_.messages != before.messages && !status_.message.empty()) {
    fmt::print(stderr, "{}\n", status_.message);
    is_playing_ = is_playing_ && !status_.is_fault;
  }
  return true;
}

void Runner::resume(double drawing_seconds) {
  ask({});
  if (status_.is_seeking) wishes_.emplace_back(&Session::seek);
  is_granting_ = !wishes_.empty();
  const float steps = status_.is_finished_run || status_.is_filming ? 1 : speed;
  steps_owed_ =
      is_playing_ && has_been_seen_ && !status_.is_seeking ? std::min(steps_owed_ + steps, 2.0F) : 0;
  const bool plays = steps_owed_ >= 1;
  if (plays) --steps_owed_;
  if (!plays && !is_granting_) return;
  job_ = start([this, wishes = std::exchange(wishes_, {}), plays, drawing_seconds, pace = speed] {
    const SessionStatus& status = session_->status();
    const std::tuple before{status.messages, status.editions, status.film_frames};
    for (const Wish& wish : wishes) wish(*session_);
    // A message, a new scene or a film's frame must be seen before it plays on.
    if (plays && before == std::tuple{status.messages, status.editions, status.film_frames})
      session_->play_frame(drawing_seconds, pace);
  });
}

bool Runner::is_behind() const {
  return !wishes_.empty() || wanted_settings_ || wanted_place_ || is_granting_ || status_.is_seeking ||
         (job_.valid() && !is_playing_);
}

}  // namespace starling::app
