// Draws a simulation's particles where they live, whatever the back end. Between calls no work is queued, so
// the simulation may step. The same particles and camera give the same picture, bit for bit.
#pragma once

#include <memory>
#include <vector>

#include "render/camera.hpp"
#include "render/layer.hpp"
#include "sim/simulation.hpp"

namespace starling::render {

class Renderer {
 public:
  virtual ~Renderer() = default;

  /// A sample of the particles worth looking at, in the user's units, for `Camera::fit`.
  [[nodiscard]] virtual std::vector<sim::Vector3d> subject(const sim::ParticleView& particles) = 0;

  /// The picture is in back-end memory, and valid until the next `draw`. Only a new size allocates.
  virtual Image<const Pixel> draw(const sim::ParticleView& particles, const Camera& camera, Size size) = 0;

  /// The last picture, on the host.
  [[nodiscard]] virtual std::vector<Pixel> download() = 0;

  /// The mass seen through each pixel of the last picture, in the user's units and before any smoothing for
  /// the eye. A particle counts for at most 1,024 times its layer's mean mass, and a massless one for the
  /// mean.
  [[nodiscard]] virtual std::vector<double> download_mass(Layer layer) = 0;
};

/// The renderer serves these particles as they move; other types, masses or units need another.
std::unique_ptr<Renderer> make_renderer(const sim::ParticleView& particles);

}  // namespace starling::render
