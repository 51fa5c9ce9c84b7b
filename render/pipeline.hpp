// The renderer, written once against an executor.
#pragma once

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "render/compose.hpp"
#include "render/exposure.hpp"
#include "render/renderer.hpp"
#include "render/splat.hpp"
#include "render/survey.hpp"

namespace starling::render::detail {

template <class Executor>
class Pipeline final : public Renderer {
 public:
  explicit Pipeline(const sim::ParticleView& particles)
      : survey_(take_survey(executor_, particles)), mass_unit_(particles.mass_unit) {}

  std::vector<sim::Vector3d> subject(const sim::ParticleView& particles) override {
    return take_survey(executor_, particles).subject;
  }

  Image<const Pixel> draw(const sim::ParticleView& particles, const Camera& camera, Size size) override {
    if (size.width < 1 || size.height < 1) throw std::runtime_error("a picture needs at least one pixel");
    if (size != size_) resize(size);
    const Projection projection = camera.projection(size, particles.length_unit);
    PerLayer<LitLayer> lit{};
    for (const Layer layer : layers) {
      if (present(layer)) lit[index_of(layer)] = light_up(layer, particles, projection);
    }
    compose(executor_, lit, Image<Pixel>{pixels_.data(), size});
    executor_.wait();
    return {pixels_.data(), size};
  }

  std::vector<Pixel> download() override { return pixels_.download(); }

  std::vector<double> download_mass(Layer layer) override {
    std::vector<float> column(size_.cells());
    if (present(layer) && !column.empty()) {
      executor_.download(column.data(), planes_[index_of(layer)].column[0].cells,
                         column.size() * sizeof(float));
    }
    std::vector<double> mass(column.begin(), column.end());
    for (double& value : mass) value *= survey_.layer[index_of(layer)].mean_mass * mass_unit_;
    return mass;
  }

 private:
  struct Planes {
    Pyramid<Deposit> deposits;
    Pyramid<float> column;
    Pyramid<Light> light;
  };

  static constexpr int metered_level = 2;

  [[nodiscard]] bool present(Layer layer) const { return survey_.layer[index_of(layer)].count > 0; }

  LitLayer light_up(Layer layer, const sim::ParticleView& particles, const Projection& projection) {
    const Planes& planes = planes_[index_of(layer)];
    const Look look = look_of(layer, survey_.only_dark_matter());
    const auto mean_mass = static_cast<float>(survey_.layer[index_of(layer)].mean_mass);
    // A handful of particles should stay points on a dark sky, not be brightened into a fog.
    const float least_typical = 300 * look.crowd / static_cast<float>(size_.cells()) + 1e-9F;
    float* const exposure = exposures_.data() + index_of(layer);

    splat(executor_, particles, layer, mean_mass, projection, planes.deposits);
    collect(executor_, planes.deposits, planes.column);
    const Refinement light = smooth(executor_, planes.column, look.crowd, planes.light);
    meter(executor_, planes.light[metered_level], least_typical, strips_.data(), exposure);
    return {light, exposure, look};
  }

  void resize(Size size) {
    size_ = {};  // in case memory runs out halfway
    const int top = levels_for(size) - 1;
    const int widest_glow = std::max(+metered_level, top - 2);
    for (const Layer layer : layers) {
      if (!present(layer)) continue;
      planes_[index_of(layer)] = {Pyramid<Deposit>(executor_, size, 0, layer == Layer::gas ? top : 0),
                                  Pyramid<float>(executor_, size, 0, top),
                                  Pyramid<Light>(executor_, size, 1, widest_glow)};
    }
    strips_ = primitives::Buffer<Metering>(executor_, size.width);
    pixels_ = primitives::Buffer<Pixel>(executor_, size.cells());
    size_ = size;
  }

  Executor executor_;
  Survey survey_;
  double mass_unit_;
  Size size_;
  PerLayer<Planes> planes_;
  primitives::Buffer<Metering> strips_;
  primitives::Buffer<float> exposures_{executor_, layer_count};
  primitives::Buffer<Pixel> pixels_;
};

std::unique_ptr<Renderer> make_gpu_renderer(const sim::ParticleView& particles);

}  // namespace starling::render::detail
