#include "app/viewer/viewport.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "app/viewer/pace.hpp"

namespace starling::app {

Viewport::Viewport(const Window& window, const Session& session)
    : window_(window),
      session_(session),
      renderer_(render::make_renderer(session.simulation().view())),
      camera_(render::opening_camera(renderer_->subject(session.simulation().view()), area())) {
#if STARLING_HAS_CUDA
  if (session.simulation().view().device != sim::Device::gpu) return;
  try {
    interop_.emplace();
    route_ = "CUDA interop";
  } catch (const std::runtime_error& obstacle) {
    route_ = std::string("upload (") + obstacle.what() + ")";
  }
#endif
}

void Viewport::steer(const Input& input) {
  constexpr double zoom_per_notch = 1.15;
  camera_.orbit(input.orbit.right, input.orbit.down);
  camera_.pan(input.pan.right, input.pan.down);
  camera_.zoom(std::pow(zoom_per_notch, input.scroll));
}

void Viewport::fit() { camera_.fit(renderer_->subject(session_.simulation().view()), area()); }

void Viewport::draw() {
  const Shot shot{session_.revision(), camera_, area()};
  if (shot != shown_) {
    const Clock::time_point start = Clock::now();
    render(shot);
    milliseconds_ = 1000 * seconds_since(start);
    shown_ = shot;
  }
  screen_.draw(window_.panel_pixels(), shot.size);
}

render::Size Viewport::area() const {
  const render::Size pixels = window_.pixels();
  return {std::max(1, pixels.width - window_.panel_pixels()), std::max(1, pixels.height)};
}

void Viewport::render(const Shot& shot) {
  const sim::ParticleView particles = session_.simulation().view();
  // A CPU's time goes with the number of pixels, so on a very large window OpenGL stretches a smaller
  // picture.
  constexpr Index most_cpu_pixels = 1920 * 1200;
  render::Size size = shot.size;
  while (particles.device == sim::Device::cpu && size.cells() > most_cpu_pixels) size = size.halved();

  const auto picture = renderer_->draw(particles, shot.camera, size);
#if STARLING_HAS_CUDA
  if (interop_) {
    screen_.load(interop_->share(picture), size);
    return;
  }
#endif
  screen_.load(particles.device == sim::Device::cpu ? picture.cells : renderer_->download().data(), size);
}

}  // namespace starling::app
