// A scene being played, or a finished run being shown: all that the viewer does to either goes through here.
// When something fails, the session goes back to the last good state and keeps the message instead of
// throwing.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "app/viewer/session/live_run.hpp"
#include "app/viewer/session/newcomer.hpp"
#include "render/output/reel.hpp"

namespace starling::app {

class Session {
 public:
  /// Throws if the scene cannot start at all.
  Session(sim::Scene scene, sim::Device device, double history_bytes);

  /// What one frame brings, the rest of which costs `drawing_seconds`.
  void play_frame(double drawing_seconds, double speed = 1);
  /// One step, snapshot or frame of a film.
  void step();
  /// Back to the first state, with the settings as they are now.
  void reset();

  /// To a place in `SessionStatus::span`. A live run may need calls to `seek` to get there.
  void scrub_to(double place);
  void seek();
  void keep();
  /// To the state and the settings that were kept.
  void rewind();

  /// Makes a finished run go on live from the snapshot before. So do the next three.
  void run_on();
  void configure(const sim::Settings& settings);
  void add(const Newcomer& newcomer);
  /// Starts again from other keys, and the live ones as the user has set them.
  void edit(std::vector<sim::detail::Assignment> keys);

  /// A scene, a particle file or a run's folder. If it fails, the present scene stays.
  void open(const std::string& input, const std::vector<std::string>& overrides);

  /// From now on each frame is this much later than the last, whatever the steps. Zero ends that.
  void film(double interval);

  void measure_force_error();
  /// Writes scene.toml, from which `starling run` repeats all so far, and the present state as final.hdf5.
  /// For a finished run it writes only a scene that starts from the first snapshot.
  void save(const std::filesystem::path& folder, const sim::PictureSettings& picture);

  [[nodiscard]] const SessionStatus& status() const { return status_; }
  /// Valid until the next call.
  [[nodiscard]] const sim::detail::ParticleView& particles() const { return shown_; }
  /// Of a live run.
  [[nodiscard]] const sim::Simulation& simulation() const { return live_->simulation(); }

 private:
  /// A film's frames fall between steps, so that filming does not change the run.
  struct Filming {
    double interval;
    double time;
    std::unique_ptr<render::ParticleCopy> earlier_copy;
    std::unique_ptr<render::ParticleCopy> between;
    std::optional<sim::detail::ParticleView> earlier = {};
    double earlier_time = 0;
  };

  template <class Action>
  bool harmlessly(const Action& action);
  template <class Action>
  void attempt(const Action& action);
  void begin(sim::Scene scene);
  void begin_live(sim::Scene scene);
  void take_scene(sim::Scene scene);
  void advance(std::uint64_t steps);
  void play_film_frame();
  void show_live();
  template <class Move>
  void move_reel(const Move& move);
  void say(const std::string& message, bool is_fault = false);

  sim::Device device_;
  double history_bytes_;
  std::unique_ptr<LiveRun> live_;  ///< Either this or the reel.
  std::unique_ptr<render::Reel> reel_;
  std::optional<Filming> filming_;
  std::optional<std::uint64_t> sought_step_;
  sim::detail::ParticleView shown_{};
  std::shared_ptr<render::ParticleCopy> shown_copy_;  ///< Of a snapshot.
  SessionStatus status_;
  double step_seconds_ = 0;
  Clock::time_point played_at_;
};

}  // namespace starling::app
