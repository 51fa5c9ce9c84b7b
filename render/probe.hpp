// Fetches single particles, or an even sample of them, from the back end.
#pragma once

#include <optional>
#include <vector>

#include "render/projection.hpp"
#include "render/quantity.hpp"
#include "render/renderer.hpp"

namespace starling::render {

struct FactsOf {
  static constexpr std::size_t quantities = sim::detail::gas_quantities.size();

  sim::detail::ParticleView particles;
  std::array<sim::detail::FieldReader, quantities> readers{};

  // In an expanding universe speeds are peculiar, and the pull is scaled so that sqrt(comoving radius × pull)
  // is a peculiar speed too.
  double speed_unit;
  double pull_unit;

  explicit FactsOf(const sim::detail::ParticleView& view)
      : particles(view),
        speed_unit(view.units.velocity * view.units.stretch(-1)),
        pull_unit(speed_unit / view.units.time()) {
    for (std::size_t k = 0; k < quantities; ++k) {
      if (const auto* field = sim::detail::field_shown_by(static_cast<GasQuantity>(k)))
        readers[k] = view.reader_of(*field);
    }
  }

  STARLING_INLINE ParticleFacts operator()(Index i) const {
    ParticleFacts facts{particles.origin[i],
                        particles.shown_id(i),
                        particles.type[i],
                        particles.level[i],
                        particles.units.mass * particles.mass[i],
                        particles.units.length * particles.position[i],
                        speed_unit * particles.velocity[i],
                        pull_unit * particles.pull_on(i),
                        {}};
    for (std::size_t k = 0; k < quantities; ++k) facts.gas[k] = readers[k].exists() ? readers[k].at(i) : 0;
    return facts;
  }
};

template <class Executor>
class Probe {
 public:
  /// The facts have padding, which is downloaded but never written.
  explicit Probe(Executor& executor) : executor_(executor) { found_.clear(); }

  std::optional<ParticleFacts> pick(const sim::detail::ParticleView& particles, const Projection& projection,
                                    float x, float y, sim::detail::TypeMask shown) {
    return best(particles, Nearness{particles, projection, x, y, shown});
  }

  std::optional<ParticleFacts> find(const sim::detail::ParticleView& particles, std::uint64_t id) {
    for (const auto& found : particles.ranks.gather(best(particles, HasId{particles, id}))) {
      if (found) return found;
    }
    return std::nullopt;
  }

  /// The particles are in the order of their keys, so even strides sample all of space.
  std::vector<ParticleFacts> sample(const sim::detail::ParticleView& particles) {
    constexpr Index most = 8192;
    const Index size = std::min(particles.count, most);
    if (sample_.size() != size) {
      sample_ = {executor_, size};
      sample_.clear();
    }
    ParticleFacts* const facts = sample_.data();
    const FactsOf facts_of(particles);
    executor_.for_each(size, [=] STARLING_HOST_DEVICE(Index place) {
      facts[place] = facts_of(static_cast<Index>(std::uint64_t{particles.count} * place / size));
    });
    std::vector<ParticleFacts> found = sample_.download();
    std::erase_if(found, [](const ParticleFacts& one) { return one.type == sim::detail::removed_type; });
    return found;
  }

  struct Nearness {
    sim::detail::ParticleView particles;
    Projection projection;
    float x, y;
    sim::detail::TypeMask shown;

    STARLING_INLINE float operator()(Index i) const {
      constexpr float reach = 20;
      const Layer layer = layer_of(particles.type[i]);
      const ScreenPoint point = projection(particles.position[i]);
      const float distance = std::hypot(point.x - x, point.y - y);
      if (!sim::detail::includes(shown, particles.type[i]) || point.magnification == 0 || !(distance < reach))
        return sim::infinity;
      // What the eye sees wins: sinks over stars and gas, and those over dark matter.
      return distance + (particles.type[i] == sim::ParticleType::sink ? 0
                         : layer == Layer::dark_matter                ? 2 * reach
                                                                      : reach);
    }
  };

  struct HasId {
    sim::detail::ParticleView particles;
    std::uint64_t id;

    STARLING_INLINE float operator()(Index i) const {
      return particles.shown_id(i) == id ? 0 : sim::infinity;
    }
  };

  /// The particle of the least finite cost, unless it has been removed.
  template <class Cost>
  std::optional<ParticleFacts> best(const sim::detail::ParticleView& particles, const Cost& cost) {
    std::uint64_t* const least = least_.data();
    executor_.for_each(1, [=] STARLING_HOST_DEVICE(Index) { *least = none; });
    executor_.for_each(particles.count, [=] STARLING_HOST_DEVICE(Index i) {
      const float own = cost(i);
      if (own < sim::infinity && !particles.is_removed(i))
        simt::atomic_min(least, std::uint64_t{sim::bits_of(own)} << 32U | i);
    });
    if (least_.download().front() == none) return std::nullopt;
    ParticleFacts* const facts = found_.data();
    const FactsOf facts_of(particles);
    executor_.for_each(1, [=] STARLING_HOST_DEVICE(Index) { *facts = facts_of(static_cast<Index>(*least)); });
    return found_.download().front();
  }

 private:
  static constexpr std::uint64_t none = ~std::uint64_t{0};

  Executor& executor_;
  primitives::Buffer<std::uint64_t> least_{executor_, 1};
  primitives::Buffer<ParticleFacts> found_{executor_, 1};
  primitives::Buffer<ParticleFacts> sample_;
};

}  // namespace starling::render
