// The kinds of matter that are accumulated, exposed and coloured apart.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "sim/particles/particles.hpp"

namespace starling::render {

enum class Layer : std::uint8_t { dark_matter, gas, stars };

inline constexpr std::array layers{Layer::dark_matter, Layer::gas, Layer::stars};
inline constexpr std::size_t layer_count = layers.size();

template <class T>
using PerLayer = std::array<T, layer_count>;

STARLING_INLINE constexpr std::size_t index_of(Layer layer) { return static_cast<std::size_t>(layer); }

STARLING_INLINE Layer layer_of(sim::ParticleType type) {
  if (type == sim::ParticleType::gas) return Layer::gas;
  return type == sim::ParticleType::halo ? Layer::dark_matter : Layer::stars;
}

}  // namespace starling::render
