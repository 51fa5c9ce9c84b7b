// A simulation that goes through its changes as their steps come. The viewer and `run` both use it, so the
// changes that one records give the same bits in the other.
#pragma once

#include <deque>
#include <memory>
#include <stdexcept>

#include "sim/scene/replay/changes.hpp"
#include "sim/scene/scene.hpp"
#include "sim/simulation.hpp"

namespace starling::sim {

class Playback {
 public:
  /// Of a change, by all ranks at once. The simulation is as it was.
  struct Refusal : std::runtime_error {
    using std::runtime_error::runtime_error;
  };

  /// Otherwise added particles get the next IDs, and form one more component.
  struct Keeps {
    bool ids = false;
    bool components = false;
  };

  /// Applies the changes that are due at once.
  Playback(const Particles& particles, const Settings& settings, std::span<const Change> changes,
           Device device);
  /// The changes up to the saved step have been applied.
  Playback(const detail::SavedState& saved, const Settings& settings, std::span<const Change> changes,
           Device device);
  /// With no changes to come.
  explicit Playback(Simulation simulation)
      : simulation_(std::make_unique<Simulation>(std::move(simulation))) {}

  /// If `on_substep` returns false, a step that has run for half a second pauses, and a shorter one ends.
  void advance(const Limit& limit, const StepListener& listener = {},
               const detail::SubstepListener& on_substep = {});
  /// If the simulation has paused within a step.
  void end_paused_step();

  /// Now, whatever its step. After any fault but a refusal, here and below, the playback is of no further
  /// use.
  void apply(Change change);

  /// A type that is new brings its softening.
  void add(Scene added, Settings settings, Keeps keeps);
  /// The solver starts afresh from these.
  void restart(const Particles& particles, const Settings& settings);

  /// It lasts through restarts.
  void set_callback(std::function<void(const detail::ActiveParticles&)> callback);

  /// Those that are still to come, up to this step, are not made.
  void drop_changes_until(std::uint64_t step);

  [[nodiscard]] bool has_simulation() const { return simulation_ != nullptr; }
  [[nodiscard]] Simulation& simulation() { return *simulation_; }
  [[nodiscard]] const Simulation& simulation() const { return *simulation_; }
  [[nodiscard]] const std::vector<Change>& applied() const { return applied_; }
  [[nodiscard]] std::vector<Change> pending() const { return {pending_.begin(), pending_.end()}; }

 private:
  void apply_due_changes();

  std::unique_ptr<Simulation> simulation_;
  std::function<void(const detail::ActiveParticles&)> callback_;
  std::deque<Change> pending_;
  std::vector<Change> applied_;
};

}  // namespace starling::sim
