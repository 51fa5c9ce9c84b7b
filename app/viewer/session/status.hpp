// What the viewer knows of the run that it shows, so that it need not touch one that is busy.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "app/viewer/session/history.hpp"
#include "sim/generate/models.hpp"
#include "sim/particles/particle_view.hpp"
#include "sim/scene/scene.hpp"
#include "sim/units/unit_names.hpp"

namespace starling::app {

/// Of the particles when the solver last started.
struct Census {
  sim::PerType<std::uint64_t> counts{};
  std::vector<sim::Body> components;
  bool knows_types = true;  ///< Otherwise only the sum of the counts is right, and whether there is gas.

  static Census of(const sim::Particles& particles);

  [[nodiscard]] std::uint64_t size() const {
    return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
  }
  [[nodiscard]] bool has_gas() const { return counts[index_of(sim::ParticleType::gas)] > 0; }
  [[nodiscard]] double mass() const {
    return std::accumulate(components.begin(), components.end(), 0.0,
                           [](double sum, const sim::Body& body) { return sum + body.mass; });
  }
};

/// In steps, or for a finished run in snapshots.
struct TimeSpan {
  double now = 0;
  double last = 0;
  std::vector<double> marks;  ///< Where a state is kept.
};

struct SessionStatus {
  std::shared_ptr<const sim::Scene> scene;  ///< Without its particles.
  std::vector<sim::Body> first_bodies;      ///< Its components at the start.
  std::optional<double> redshift;
  bool is_finished_run = false;

  Census census;
  sim::Settings settings;
  sim::StepReport report;
  double time = 0;        ///< Of the particles shown, which in a film may lie between two steps.
  double usual_step = 1;  ///< The last, or a guess.
  TimeSpan span;
  bool is_seeking = false;
  bool has_ended = false;
  bool is_filming = false;
  History history;
  std::optional<sim::ForceError> force_error;
  bool has_kept_state = false;
  double bytes_in_use = 0;
  double bytes_of_marks = 0;

  std::string message;
  bool is_fault = false;

  // Each grows with its events.
  std::uint64_t messages = 0;
  std::uint64_t revision = 0;     ///< Any change to the particles.
  std::uint64_t film_frames = 0;  ///< The particles are those of a film's next frame.
  std::uint64_t casts = 0;        ///< Particles were added, removed or replaced.
  std::uint64_t editions = 0;     ///< The scene was made anew.
  std::uint64_t scenes = 0;       ///< Another scene, which wants another view.

  /// A moment or a span, which in an expanding universe is in the scale factor.
  [[nodiscard]] std::string in_words(double time_or_span, int digits) const {
    return redshift ? fmt::format("{:.{}g} in a", time_or_span, digits)
                    : sim::detail::with_unit(time_or_span, sim::dimension::time, scene->units, digits);
  }

  [[nodiscard]] bool opens_playing() const { return scene->why_it_cannot_run.empty() && !is_finished_run; }
};

/// Where the viewer gets its particles.
class Feed {
 public:
  virtual ~Feed() = default;

  /// Whether anyone is looking.
  virtual void set_seen(bool is_seen) = 0;
  /// Whether the status is new, and `particles` may be read until `resume`.
  virtual bool collect() = 0;
  [[nodiscard]] virtual sim::detail::ParticleView particles() const = 0;
  virtual void resume(double drawing_seconds) = 0;

  [[nodiscard]] virtual const SessionStatus& status() const = 0;
  [[nodiscard]] virtual bool is_playing() const = 0;
  /// Whether anything but playing is still to be done.
  [[nodiscard]] virtual bool is_behind() const = 0;
};

}  // namespace starling::app
