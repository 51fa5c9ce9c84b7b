#include "app/viewer/viewer.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <stdexcept>
#include <thread>
#include <utility>

#include "app/cli/log.hpp"
#include "app/viewer/display/window.hpp"
#include "app/viewer/display/window_surface.hpp"
#include "app/viewer/front.hpp"
#include "app/viewer/serve/browser_surface.hpp"
#include "app/viewer/session/onlooker.hpp"
#include "sim/host/memory_limit.hpp"

namespace starling::app {
namespace {

/// Whatever goes wrong here, the job goes on.
class BrowserAudience final : public Audience {
 public:
  BrowserAudience(const sim::Scene& scene, const sim::DeviceChoice& device, std::uint16_t port)
      : surface_(make_browser_surface(port)), onlooker_(scene) {
    surface_->open();
    thread_ = std::jthread([this, device](const std::stop_token& stop) {
      unless_broken([&] {
        Front(*surface_, onlooker_, nullptr, device).run([&] { return stop.stop_requested() || is_broken_; });
      });
      surface_.reset();
    });
  }

  [[nodiscard]] std::uint64_t steps_between_looks() const override {
    return is_broken_ ? std::numeric_limits<std::uint64_t>::max() : onlooker_.steps_between_looks();
  }

  [[nodiscard]] bool wants_particles() const override { return !is_broken_ && onlooker_.wants_particles(); }

  void show(const sim::Simulation& simulation,
            const std::optional<sim::detail::ParticleView>& particles) override {
    unless_broken([&] { onlooker_.show(simulation, particles); });
  }

 private:
  template <class Work>
  void unless_broken(const Work& work) {
    try {
      if (!is_broken_) work();
    } catch (const std::exception& fault) {
      is_broken_ = true;
      print_log("warning: the run goes on, but can no longer be watched: {}\n", fault.what());
    }
  }

  std::unique_ptr<Surface> surface_;
  Onlooker onlooker_;
  std::atomic<bool> is_broken_ = false;
  std::jthread thread_;  ///< Last, so that it ends first.
};

}  // namespace

bool display_available() {
  // With none of these there is nothing to try, and Wayland's library would complain on stderr.
  if (std::ranges::none_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR"}, std::getenv))
    return false;
  try {
    const Window hidden("Starling");
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

void run_viewer(sim::Scene scene, const sim::DeviceChoice& device, const ViewerOptions& options) {
  const std::unique_ptr<Surface> surface =
      options.port ? make_browser_surface(*options.port) : make_window_surface(device.device);
  Runner runner(std::move(scene), device.device,
                1e9 * options.history_gigabytes.value_or(std::min(sim::host_memory_limit() / 8e9, 4.0)));
  Front front(*surface, runner, &runner, device);
  surface->open();
  front.run(options.must_stop);
  print_log("{}\n", front.rates());
}

std::unique_ptr<Audience> invite_audience(const sim::Scene& scene, const sim::DeviceChoice& device,
                                          std::uint16_t port) {
  return std::make_unique<BrowserAudience>(scene, device, port);
}

}  // namespace starling::app
