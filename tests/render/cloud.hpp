// Particles for the renderer's tests, with no simulation behind them.
#pragma once

#include <cmath>
#include <random>
#include <vector>

#include "render/renderer.hpp"

namespace starling::tests {

struct Cloud {
  std::vector<sim::Vector3d> position;
  std::vector<float> mass;
  std::vector<sim::ParticleType> type;
  std::vector<float> smoothing_length;
  double length_unit = 1;
  double mass_unit = 1;

  Cloud& add(sim::ParticleType kind, sim::Vector3d place, float weight = 1, float h = 0) {
    position.push_back(place);
    mass.push_back(weight);
    type.push_back(kind);
    smoothing_length.push_back(h);
    return *this;
  }

  /// A Gaussian ball of unit mass. Masses vary threefold and smoothing lengths thirtyfold.
  Cloud& add_ball(sim::ParticleType kind, int count, double sigma, sim::Vector3d centre = {}) {
    std::mt19937 random(position.size());
    std::normal_distribution<double> normal(0, sigma);
    for (int particle = 0; particle < count; ++particle) {
      add(kind, centre + sim::Vector3d{normal(random), normal(random), normal(random)},
          (particle % 2 == 0 ? 0.5F : 1.5F) / static_cast<float>(count),
          static_cast<float>(sigma * 0.03 * (1 + particle % 30)));
    }
    return *this;
  }

  [[nodiscard]] sim::detail::ParticleView view() const {
    sim::detail::ParticleView all{};
    all.count = static_cast<Index>(position.size());
    all.units = {length_unit, mass_unit};
    all.position = const_cast<sim::Vector3d*>(position.data());
    all.mass = const_cast<float*>(mass.data());
    all.type = const_cast<sim::ParticleType*>(type.data());
    all.smoothing_length = const_cast<float*>(smoothing_length.data());
    return all;
  }

  [[nodiscard]] std::vector<render::Pixel> picture(const render::Camera& camera, render::Size size) const {
    const auto renderer = render::make_renderer(view());
    renderer->draw(view(), camera, size, {});
    return renderer->download();
  }

  [[nodiscard]] std::vector<double> mass_image(render::Layer layer, const render::Camera& camera,
                                               render::Size size) const {
    const auto renderer = render::make_renderer(view());
    renderer->draw(view(), camera, size, {});
    return renderer->download_mass(layer);
  }

  [[nodiscard]] render::Camera opening_camera(render::Size size) const {
    return render::opening_camera(render::make_renderer(view())->subject(view()), size);
  }
};

/// Stars, gas and a wider halo.
inline Cloud mixed_cloud() {
  Cloud cloud;
  cloud.add_ball(sim::ParticleType::disc, 20000, 1, {-1, 0, 0});
  cloud.add_ball(sim::ParticleType::gas, 3000, 1, {2, 1, 0});
  cloud.add_ball(sim::ParticleType::halo, 10000, 2);
  return cloud;
}

}  // namespace starling::tests
