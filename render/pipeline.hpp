// The renderer, written once against an executor.
#pragma once

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "render/colouring.hpp"
#include "render/passes/compose.hpp"
#include "render/passes/exposure.hpp"
#include "render/passes/wireframe.hpp"
#include "render/probe.hpp"
#include "render/scales.hpp"

namespace starling::render::detail {

template <class Executor>
class Pipeline final : public Renderer {
 public:
  explicit Pipeline(const sim::detail::ParticleView& particles)
      : survey_(take_survey(executor_, particles, stretches_)) {}

  const Survey& survey(const sim::detail::ParticleView& particles) override {
    return survey_ = take_survey(executor_, particles, stretches_);
  }

  Image<const Pixel> draw(const sim::detail::ParticleView& particles, const Camera& camera, Size size,
                          const sim::PictureSettings& settings) override {
    if (size.width < 1 || size.height < 1) throw std::runtime_error("a picture needs at least one pixel");
    if (pixels_.size() != size.cells()) pixels_ = {executor_, size.cells()};
    projection_ = camera.projection(size, particles.units.length, particles.box);
    mass_unit_ = particles.units.mass;
    has_kelvin_ = particles.temperature != nullptr;
    const Colouring colouring(settings, survey_);
    drawn_ = colouring.drawn;
    has_surface_ = settings.opaque && !settings.slice && (drawn_ & sim::detail::only_gas) != 0;
    tinted_ = has_surface_ ? 0 : colouring.tinted;
    exposures_.clear();

    LitPoints lit{};
    for (const Layer layer : {Layer::dark_matter, Layer::stars}) {
      if (plain(layer) == 0) continue;
      (layer == Layer::stars ? lit.stars : lit.dark_matter) =
          light_up(index_of(layer), points_of(particles, plain(layer)), size,
                   look_of(layer, shows_only_dark_matter()), settings);
    }
    if (settings.ages && particles.formation_time != nullptr &&
        (plain(Layer::stars) & sim::detail::only_stars) != 0)
      light_by_age(particles, camera, size, lit);
    if (tinted_ != 0) {
      const Points points = points_of(particles, tinted_);
      lit.tinted = light_up(tinted_planes, points, size, look_of_tinted(), settings);
      lit.tint = tint_.colour(points, colouring.tint, settings, planes_[tinted_planes].column,
                              planes_[tinted_planes].light.top());
    }
    LitGas gas{};
    if (plain(Layer::gas) != 0) {
      constexpr Index handful = 100;
      gas = gas_.light_up(
          particles, survey_.layer[index_of(Layer::gas)].mean_mass, camera, size, colouring.of_gas,
          tinted_ != 0 || (settings.stars && survey_.layer[index_of(Layer::stars)].count > handful));
    }
    has_gas_scale_ = plain(Layer::gas) != 0 && colouring.gas_shows_quantity;
    if (has_surface_) lit.surface = light_surface(particles, size, settings);
    compose(executor_, lit, has_surface_ ? LitGas{} : gas, draw_tree(particles.tree, size, settings),
            Image<Pixel>{pixels_.data(), size});
    executor_.wait();
    return {pixels_.data(), size};
  }

  std::vector<Pixel> download() override { return pixels_.download(); }

  [[nodiscard]] std::optional<ColourScale> colour_scale() const override {
    const bool is_of_points = tinted_ != 0 || has_surface_;
    if (!is_of_points && !has_gas_scale_) return std::nullopt;
    ColourScale scale = is_of_points ? tint_.scale() : gas_.scale();
    scale.has_kelvin = has_kelvin_;
    return scale;
  }

  double seen() override {
    double particles = plain(Layer::gas) != 0 ? gas_.seen() : 0;
    for (const Exposure& exposure : exposures_.download())
      particles += cell_area(metered_level) * exposure.light;
    return particles;
  }

  std::vector<double> download_gas_values() override {
    return plain(Layer::gas) != 0 ? gas_.download_values() : std::vector<double>{};
  }

  std::vector<double> download_mass(Layer layer) override {
    std::vector<float> column(pixels_.size());
    if (plain(layer) != 0) {
      executor_.download(column.data(),
                         (layer == Layer::gas ? gas_.weights() : planes_[index_of(layer)].column[0]).cells,
                         column.size() * sizeof(float));
    }
    std::vector<double> mass(column.begin(), column.end());
    for (double& value : mass) value *= survey_.layer[index_of(layer)].mean_mass * mass_unit_;
    return mass;
  }

  std::optional<ParticleFacts> pick(const sim::detail::ParticleView& particles, float x, float y) override {
    return probe_.pick(particles, projection_, x, y, drawn_);
  }
  std::optional<ParticleFacts> find(const sim::detail::ParticleView& particles, std::uint64_t id) override {
    return probe_.find(particles, id);
  }
  std::vector<ParticleFacts> sample(const sim::detail::ParticleView& particles) override {
    return probe_.sample(particles);
  }
  Weight weigh(const sim::detail::ParticleView& particles, const Region& region) override {
    return scales_.weigh(particles, region);
  }
  std::vector<Speck> sample_by_mass(const sim::detail::ParticleView& particles, const Region& region,
                                    double quantum) override {
    return scales_.sample(particles, region, quantum);
  }

 private:
  struct Planes {
    Pyramid<Deposit> deposits;
    Pyramid<float> column;
    Pyramid<Light> light;
    primitives::Buffer<Metering> strips;
  };

  static constexpr int metered_level = 2;
  static constexpr std::size_t tinted_planes = index_of(Layer::gas);  ///< The gas has its own.

  /// Those of the layer's types that have its usual look.
  [[nodiscard]] TypeMask plain(Layer layer) const { return types_in(layer) & drawn_ & ~tinted_; }

  [[nodiscard]] bool shows_only_dark_matter() const {
    const auto shows = [&](Layer layer) {
      return (types_in(layer) & drawn_) != 0 && survey_.layer[index_of(layer)].count > 0;
    };
    return !shows(Layer::gas) && !shows(Layer::stars);
  }

  [[nodiscard]] Points points_of(const sim::detail::ParticleView& particles, TypeMask types) const {
    double mass = 0;
    double count = 0;
    for (const Layer layer : layers) {
      if ((types_in(layer) & types) == 0) continue;
      const auto in_layer = static_cast<double>(survey_.layer[index_of(layer)].count);
      count += in_layer;
      mass += in_layer * survey_.layer[index_of(layer)].mean_mass;
    }
    return {particles, types, static_cast<float>(mass / count), projection_};
  }

  /// It has no column, and shows its materials or its density instead.
  LitSurface light_surface(const sim::detail::ParticleView& particles, Size size,
                           const sim::PictureSettings& settings) {
    const GasQuantity usual =
        particles.material != nullptr ? sim::detail::quantity_named("material") : GasQuantity::density;
    const Points gas = points_of(particles, sim::detail::only_gas);
    const QuantityReader reader =
        QuantityReader::of(particles, settings.quantity == GasQuantity::column ? usual : settings.quantity);
    const float densest = gas_.largest(particles, QuantityReader::of(particles, GasQuantity::density));
    return surface_.light_up(gas, tint_.choose_scale(gas, reader, settings), densest / 8, size, settings);
  }

  /// The young stars' light comes on top of all stars' old light, and at its exposure.
  void light_by_age(const sim::detail::ParticleView& particles, const Camera& camera, Size size,
                    LitPoints& lit) {
    Points young = points_of(particles, plain(Layer::stars));
    young.types = sim::detail::only_stars;
    lit.stars.look = look_of_old_stars();
    lit.young_stars = lit.stars;
    lit.young_stars.look = look_of_young_stars();
    lit.young_stars.light = shine(
        young_planes_, young, YoungLight{particles.formation_time, particles.time, particles.myr_per_time},
        size, lit.young_stars.look);

    const auto& gas = survey_.layer[index_of(Layer::gas)];
    if (gas.count == 0 || particles.metallicity == nullptr) return;
    const LitGas metals = dust_.light_up(particles, gas.mean_mass, camera, size,
                                         {.quantity = sim::detail::quantity_named("metallicity")}, false);
    lit.dust = {metals.weighted,
                static_cast<float>(Dust::opacity * particles.cgs_per_column * dust_.weighted_unit())};
  }

  template <class Share>
  Refinement shine(Planes& planes, const Points& points, const Share& share, Size size, const Look& look) {
    if (planes.column[0].size != size) {
      const int top = levels_for(size) - 1;
      const int widest_glow = std::max(+metered_level, top - 2);
      planes = {{executor_, size, 0, 0},
                {executor_, size, 0, top},
                {executor_, size, 1, widest_glow},
                {executor_, static_cast<std::size_t>(size.width)}};
    }
    splat_points(executor_, points, share, planes.deposits);
    collect(executor_, points.particles.ranks, planes.deposits, planes.column);
    return smooth(executor_, planes.column, look.crowd, planes.light);
  }

  LitLayer light_up(std::size_t index, const Points& points, Size size, const Look& look,
                    const sim::PictureSettings& settings) {
    Planes& planes = planes_[index];
    // A handful of particles should stay points on a dark sky, not be brightened into a fog.
    const float least_typical = 300 * look.crowd / static_cast<float>(size.cells()) + 1e-9F;
    Exposure* const exposure = exposures_.data() + index;

    const Refinement light = shine(planes, points, Whole{}, size, look);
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
  Scales<Executor> scales_{executor_};
  TintLayer<Executor> tint_{executor_};
  SurfaceLayer<Executor> surface_{executor_};
  Probe<Executor> probe_{executor_};
  GasLayer<Executor> gas_{executor_};
  GasLayer<Executor> dust_{executor_};
  PerLayer<Planes> planes_;
  Planes young_planes_;
  primitives::Buffer<Exposure> exposures_{executor_, layer_count};
  primitives::Buffer<std::uint32_t> wires_;
  // Of the last picture.
  primitives::Buffer<Pixel> pixels_;
  Projection projection_{};
  TypeMask drawn_ = 0;
  TypeMask tinted_ = 0;
  bool has_gas_scale_ = false;
  bool has_kelvin_ = false;
  bool has_surface_ = false;
  double mass_unit_ = 1;
};

std::unique_ptr<Renderer> make_gpu_renderer(const sim::detail::ParticleView& particles);

}  // namespace starling::render::detail
