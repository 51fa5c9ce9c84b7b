// A scene being played: every change that the viewer makes to a simulation goes through here, and is
// recorded. When something fails, the session goes back to the last good state and keeps the message instead
// of throwing.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "app/viewer/session/history.hpp"
#include "app/viewer/session/pace.hpp"
#include "sim/particles/types.hpp"
#include "sim/scene/replay/playback.hpp"
#include "sim/scene/scene.hpp"

namespace starling::app {

/// All that the panel shows of a session, so that it need not touch one that is busy.
struct SessionStatus {
  std::string name;
  sim::Units units;
  std::optional<double> redshift;
  bool can_run = true;
  sim::PictureSettings picture;                  ///< The scene's own.
  std::vector<std::filesystem::path> snapshots;  ///< Of the finished run that this is one of.
  std::size_t snapshot = 0;

  sim::PerType<std::uint64_t> counts{};  ///< When the solver last started.
  sim::Settings settings;
  sim::StepReport report;
  History history;
  std::optional<sim::ForceError> force_error;
  std::optional<double> kept_time;
  double bytes_in_use = 0;

  std::string message;
  bool is_fault = false;

  // Each grows with its events.
  std::uint64_t messages = 0;
  std::uint64_t revision = 0;  ///< Any change to the particles.
  std::uint64_t casts = 0;     ///< Other particles.
  std::uint64_t scenes = 0;    ///< Another scene, which wants another view.

  [[nodiscard]] bool opens_playing() const { return can_run && snapshots.size() < 2; }
};

/// A new body on its way in.
struct Newcomer {
  bool is_gas;
  double radius;
  sim::Vector3d position;
  sim::Vector3d aim;
};

class Session {
 public:
  /// Throws if the scene cannot start at all.
  Session(sim::Scene scene, sim::Device device);

  /// The steps of one frame, the rest of which costs `drawing_seconds`.
  void play_frame(double drawing_seconds, double speed = 1);
  void step();
  /// Back to the first state, with the settings as they are now.
  void reset();
  void configure(const sim::Settings& settings);
  void add(const Newcomer& newcomer);

  void keep();
  /// To the state and the settings that were kept.
  void rewind();

  /// A scene, a particle file or a run's folder. If it fails, the present scene stays.
  void open(const std::string& input, const std::vector<std::string>& overrides);
  /// Another of `SessionStatus::snapshots`, in the same view.
  void scrub_to(std::size_t snapshot);

  void measure_force_error();
  /// Writes scene.toml, from which `starling run` repeats all so far, and the present state as final.hdf5.
  void save(const std::filesystem::path& folder, const sim::PictureSettings& picture);

  [[nodiscard]] const SessionStatus& status() const { return status_; }
  [[nodiscard]] const sim::Simulation& simulation() const { return playback_->simulation(); }

 private:
  /// A state to go on from.
  struct Mark {
    std::shared_ptr<const sim::Particles> particles;
    sim::Settings settings;
    std::vector<sim::Change> past;  ///< What leads from the scene's start to a solver that starts here.
    std::vector<sim::Change> future;
  };

  template <class Action>
  bool harmlessly(const Action& action);
  template <class Action>
  void attempt(const Action& action);
  void begin(sim::Scene scene);
  void advance(std::uint64_t steps);
  [[nodiscard]] std::vector<sim::Change> journal() const;
  [[nodiscard]] Mark mark() const;
  void return_to(const Mark& mark);
  void recover();
  void note_new_particles(const sim::Particles& particles);
  void take_stock();
  void say(const std::string& message, bool is_fault = false);

  sim::Device device_;
  sim::Scene scene_;  ///< Without its particles, which are in `start_`.
  Mark start_;
  Mark safe_;  ///< Recent, and from this playback.
  std::optional<Mark> kept_;
  std::vector<sim::Change> before_playback_;
  std::unique_ptr<sim::Playback> playback_;
  SessionStatus status_;
  std::size_t changes_seen_ = 0;
  double mass_ = 0;
  double step_seconds_ = 0;
  Clock::time_point next_safe_;
};

}  // namespace starling::app
