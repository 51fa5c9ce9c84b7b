// The interactive viewer, in which a scene runs and can be steered: in a window, or in a browser.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "sim/device.hpp"
#include "sim/particles/particle_view.hpp"
#include "sim/scene/scene.hpp"
#include "sim/simulation.hpp"

namespace starling::app {

struct ViewerOptions {
  std::optional<std::uint16_t> port;  ///< To serve on, in place of a window. Zero takes any that is free.
  std::optional<double> history_gigabytes;
  std::function<bool()> must_stop = [] { return false; };
};

/// Whether a window with OpenGL 3.3 can be opened here. Shows and prints nothing.
bool display_available();

/// Returns when the user quits. If no window can be opened, the port is taken or the scene cannot start, it
/// throws std::runtime_error with one line for the user.
void run_viewer(sim::Scene scene, const sim::DeviceChoice& device, const ViewerOptions& options);

/// Browsers that look at a batch job. They cannot change it, and it never waits for them.
class Audience {
 public:
  virtual ~Audience() = default;

  /// The job should call `show` after about this many.
  [[nodiscard]] virtual std::uint64_t steps_between_looks() const = 0;
  /// Whether someone is looking, and has taken the last ones.
  [[nodiscard]] virtual bool wants_particles() const = 0;
  /// Between steps. Copies the particles if they were wanted, and throws nothing.
  virtual void show(const sim::Simulation& simulation,
                    const std::optional<sim::detail::ParticleView>& particles) = 0;
};

/// Prints the address, or throws if the port is taken. The scene needs no particles.
std::unique_ptr<Audience> invite_audience(const sim::Scene& scene, const sim::DeviceChoice& device,
                                          std::uint16_t port);

}  // namespace starling::app
