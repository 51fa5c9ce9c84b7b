// A scene being played: every change that the viewer makes to a simulation goes through here.
// When the simulation fails, the session pauses and keeps the message instead of throwing.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "app/viewer/pace.hpp"
#include "sim/scene/scene.hpp"
#include "sim/simulation.hpp"

namespace starling::app {

class Session {
 public:
  /// Starts playing. Throws if the scene cannot start at all.
  Session(sim::Scene scene, sim::Device device);

  void toggle_playing() { playing_ = !playing_; }
  /// Pauses and takes one step.
  void step();
  /// Back to the first state, with the settings as they are now.
  void reset();
  void configure(const sim::Settings& settings);

  /// If playing, takes the steps of one frame, the rest of which costs `drawing_seconds`.
  void play_frame(double drawing_seconds);

  [[nodiscard]] const sim::Scene& scene() const { return scene_; }
  [[nodiscard]] const sim::Simulation& simulation() const { return *simulation_; }
  [[nodiscard]] bool playing() const { return playing_; }
  /// Empty unless the last change failed.
  [[nodiscard]] const std::string& error() const { return error_; }
  /// Grows with every change to the simulation.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }
  /// The relative change in total energy since the start or the last change of settings.
  [[nodiscard]] double energy_drift() const;

 private:
  template <class Change>
  bool attempt(Change change);
  void start(const sim::Settings& settings);

  sim::Scene scene_;
  sim::Device device_;
  std::optional<sim::Simulation>
      simulation_;  ///< Emptied during a reset, so that two never share the memory.
  bool playing_ = true;
  std::string error_;
  std::uint64_t revision_ = 0;
  double reference_energy_ = 0;
  double step_seconds_ = 0;
};

}  // namespace starling::app
