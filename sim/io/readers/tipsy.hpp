// The layout of Tipsy files: a header, then all gas, all dark matter and all stars, as rows of 32-bit floats.
#pragma once

#include <array>
#include <cstddef>

#include "sim/particles/particles.hpp"

namespace starling::sim::detail::tipsy {

/// Every row opens with the mass, the position and the velocity.
struct Family {
  ParticleType type;
  std::size_t floats;
  std::size_t softening;  ///< Its place in the row.
};

inline constexpr std::array families{Family{.type = ParticleType::gas, .floats = 12, .softening = 9},
                                     Family{.type = ParticleType::halo, .floats = 9, .softening = 7},
                                     Family{.type = ParticleType::star, .floats = 11, .softening = 9}};
inline constexpr std::size_t gas_density = 7;
inline constexpr std::size_t gas_temperature = 8;

/// The time, the count, the dimensions and each family's count. Most writers pad it with four more bytes.
inline constexpr std::size_t header_bytes = 28;
inline constexpr std::size_t padded_header_bytes = 32;

/// Forces are Newtonian beyond 2 of Tipsy's softenings, and 2.8 of Starling's.
inline constexpr double softening_in_starlings = 2 / 2.8;

}  // namespace starling::sim::detail::tipsy
