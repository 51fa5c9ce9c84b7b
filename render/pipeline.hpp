// The renderer, written once against an executor.
#pragma once

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "render/held_particles.hpp"
#include "render/passes/compose.hpp"
#include "render/passes/exposure.hpp"
#include "render/passes/wireframe.hpp"
#include "render/probe.hpp"

namespace starling::render::detail {

template <class Executor>
class Pipeline final : public Renderer {
 public:
  explicit Pipeline(const sim::detail::ParticleView& particles)
      : survey_(take_survey(executor_, particles, stretches_)) {}

  sim::detail::ParticleView hold(const sim::detail::ParticleView& particles) override {
    return held_.hold(particles);
  }

  const Survey& survey(const sim::detail::ParticleView& particles) override {
    return survey_ = take_survey(executor_, particles, stretches_);
  }

  Image<const Pixel> draw(const sim::detail::ParticleView& particles, const Camera& camera, Size size,
                          const sim::PictureSettings& settings) override {
    if (size.width < 1 || size.height < 1) throw std::runtime_error("a picture needs at least one pixel");
    if (pixels_.size() != size.cells()) pixels_ = {executor_, size.cells()};
    projection_ = camera.projection(size, particles.units.length);
    mass_unit_ = particles.units.mass;
    is_drawn_ = {settings.dark_matter, settings.gas, settings.stars};
    PerLayer<LitLayer> lit{};
    LitGas gas{};
    for (const Layer layer : layers) {
      const std::size_t index = index_of(layer);
      is_drawn_[index] = is_drawn_[index] && survey_.layer[index].count > 0;
      if (!is_drawn_[index]) continue;
      if (layer == Layer::gas) {
        constexpr Index handful = 100;
        gas = gas_.light_up(particles, survey_.layer[index].mean_mass, camera, size, settings,
                            settings.stars && survey_.layer[index_of(Layer::stars)].count > handful);
      } else {
        lit[index] = light_up(layer, particles, size, settings);
      }
    }
    compose(executor_, lit, gas, draw_tree(particles.tree, size, settings),
            Image<Pixel>{pixels_.data(), size});
    executor_.wait();
    return {pixels_.data(), size};
  }

  std::vector<Pixel> download() override { return pixels_.download(); }

  [[nodiscard]] std::optional<ColourScale> colour_scale() const override {
    return is_drawn_[index_of(Layer::gas)] ? std::optional(gas_.scale()) : std::nullopt;
  }

  std::vector<double> download_gas_values() override {
    return colour_scale() ? gas_.download_values() : std::vector<double>{};
  }

  std::vector<double> download_mass(Layer layer) override {
    std::vector<float> column(pixels_.size());
    if (is_drawn_[index_of(layer)]) {
      executor_.download(column.data(),
                         (layer == Layer::gas ? gas_.weights() : planes_[index_of(layer)].column[0]).cells,
                         column.size() * sizeof(float));
    }
    std::vector<double> mass(column.begin(), column.end());
    for (double& value : mass) value *= survey_.layer[index_of(layer)].mean_mass * mass_unit_;
    return mass;
  }

  std::optional<ParticleFacts> pick(const sim::detail::ParticleView& particles, float x, float y) override {
    return probe_.pick(particles, projection_, x, y, is_drawn_);
  }
  std::optional<ParticleFacts> find(const sim::detail::ParticleView& particles, Index origin) override {
    return probe_.find(particles, origin);
  }
  std::vector<ParticleFacts> sample(const sim::detail::ParticleView& particles) override {
    return probe_.sample(particles);
  }

 private:
  struct Planes {
    Pyramid<Deposit> deposits;
    Pyramid<float> column;
    Pyramid<Light> light;
    primitives::Buffer<Metering> strips;
  };

  static constexpr int metered_level = 2;

  LitLayer light_up(Layer layer, const sim::detail::ParticleView& particles, Size size,
                    const sim::PictureSettings& settings) {
    Planes& planes = planes_[index_of(layer)];
    if (planes.column[0].size != size) {
      const int top = levels_for(size) - 1;
      const int widest_glow = std::max(+metered_level, top - 2);
      planes = {{executor_, size, 0, 0},
                {executor_, size, 0, top},
                {executor_, size, 1, widest_glow},
                {executor_, static_cast<std::size_t>(size.width)}};
    }
    const Look look = look_of(layer, survey_.only_dark_matter() || !(settings.stars || settings.gas));
    const auto mean_mass = static_cast<float>(survey_.layer[index_of(layer)].mean_mass);
    // A handful of particles should stay points on a dark sky, not be brightened into a fog.
    const float least_typical = 300 * look.crowd / static_cast<float>(size.cells()) + 1e-9F;
    float* const exposure = exposures_.data() + index_of(layer);

    splat_points(executor_, particles, layer, mean_mass, projection_, planes.deposits);
    collect(executor_, planes.deposits, planes.column);
    const Refinement light = smooth(executor_, planes.column, look.crowd, planes.light);
    meter(executor_, planes.light[metered_level], least_typical, planes.strips.data(), exposure);
    return {light, exposure, look, static_cast<float>(settings.brightness)};
  }

  Image<std::uint32_t> draw_tree(const sim::detail::TreeView& tree, Size size,
                                 const sim::PictureSettings& settings) {
    if (settings.tree == 0) return {};
    if (wires_.size() != size.cells()) wires_ = {executor_, size.cells()};
    wires_.clear();
    executor_.for_each(
        tree.nodes, Wireframe{tree, projection_, static_cast<Index>(settings.tree), {wires_.data(), size}});
    return {wires_.data(), size};
  }

  Executor executor_;
  Stretches stretches_;
  Survey survey_;
  HeldParticles<Executor> held_{executor_};
  Probe<Executor> probe_{executor_};
  GasLayer<Executor> gas_{executor_};
  PerLayer<Planes> planes_;
  primitives::Buffer<float> exposures_{executor_, layer_count};
  primitives::Buffer<std::uint32_t> wires_;
  // Of the last picture.
  primitives::Buffer<Pixel> pixels_;
  Projection projection_{};
  PerLayer<bool> is_drawn_{};
  double mass_unit_ = 1;
};

std::unique_ptr<Renderer> make_gpu_renderer(const sim::detail::ParticleView& particles);

}  // namespace starling::render::detail
