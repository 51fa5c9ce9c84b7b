// Morton keys, and the cells that their prefixes name.
//
// A particle's path from the root is a string of bits in three parts: its 63-bit key; a second key, if more
// than a leaf's worth of particles share the first ("crowded", see fine_keys.hpp); and its 30-bit index in
// the sorted order. The index makes all paths differ, so even particles at one point divide into leaves of
// bounded size.
//
// Morton order is enough, and cheaper than Hilbert order: work is grouped by cell, never by a stretch of the
// curve, so the curve's jumps cost nothing.
#pragma once

#include <cmath>
#include <cstdint>

#include "primitives/core/bits.hpp"
#include "sim/math/box.hpp"

namespace starling::sim::detail {

using Key = std::uint64_t;
inline constexpr unsigned bits_per_axis = 21;
inline constexpr unsigned key_bits = 3 * bits_per_axis;
inline constexpr unsigned place_bits = 30;
inline constexpr unsigned path_bits = 2 * key_bits + place_bits;
inline constexpr unsigned most_levels = path_bits / 3;

/// How many leading bits are alike.
STARLING_INLINE unsigned shared_bits(Key a, Key b) {
  return a == b ? key_bits : simt::leading_zeros(a ^ b) - (64 - key_bits);
}

/// A cube around all particles. Its side is a power of two and its corner is on a coarse grid, so it seldom
/// changes between steps and the particles stay almost in order.
struct RootCube {
  Vector3d corner;
  double cells_per_length;
  unsigned bits_below_kind = 0;  ///< Zero if kinds are not kept apart.

  bool operator==(const RootCube&) const = default;

  STARLING_INLINE static RootCube around(const Box<double>& bounds) {
    int exponent = 0;
    std::frexp(maximum(bounds.longest_side() * 1.125, 1e-30), &exponent);
    const double grid = std::ldexp(1.0, exponent - 4);
    const Vector3d steps = 1 / grid * bounds.low;
    return {grid * Vector3d{std::floor(steps.x), std::floor(steps.y), std::floor(steps.z)},
            std::ldexp(1.0, static_cast<int>(bits_per_axis) - exponent)};
  }

  /// Makes cells no wider than `length` split by the particles' kind before they split in space, so that
  /// particles with different softenings get different nodes. The kind takes three bits of the key, which
  /// costs the finest level in space.
  [[nodiscard]] STARLING_INLINE RootCube with_kinds_apart_below(double length) const {
    const double cells = minimum(length * cells_per_length / 2, double{1U << (bits_per_axis - 1)});
    return cells >= 2 ? RootCube{corner, cells_per_length / 2, 3 * static_cast<unsigned>(std::ilogb(cells))}
                      : *this;
  }

  /// `kind` is below 8.
  [[nodiscard]] STARLING_INLINE Key key_of(const Vector3d& position, unsigned kind = 0) const {
    const Key key = interleave(cell_of(position));
    if (bits_below_kind == 0) return key;
    const Key below = key & ((Key{1} << bits_below_kind) - 1);
    return ((key - below) << 3U | Key{kind} << bits_below_kind | below) & ((Key{1} << key_bits) - 1);
  }

  /// The second key: the Morton key of the position within the cell that `key_of` names.
  [[nodiscard]] STARLING_INLINE Key fine_key_of(const Vector3d& position) const {
    const Vector3d cell = cell_of(position);
    return interleave(double{1U << bits_per_axis} *
                      (cell - Vector3d{std::floor(cell.x), std::floor(cell.y), std::floor(cell.z)}));
  }

 private:
  [[nodiscard]] STARLING_INLINE Vector3d cell_of(const Vector3d& position) const {
    return cells_per_length * (position - corner);
  }

  STARLING_INLINE static Key interleave(const Vector3d& cell) {
    return spread(cell.x) << 2U | spread(cell.y) << 1U | spread(cell.z);
  }

  /// Puts two zeros before each bit of a coordinate.
  STARLING_INLINE static Key spread(double coordinate) {
    constexpr double last_cell = (1U << bits_per_axis) - 1;
    Key bits = static_cast<std::uint32_t>(coordinate > 0 ? minimum(coordinate, last_cell) : 0);
    bits = (bits | bits << 32U) & 0x001f00000000ffffU;
    bits = (bits | bits << 16U) & 0x001f0000ff0000ffU;
    bits = (bits | bits << 8U) & 0x100f00f00f00f00fU;
    bits = (bits | bits << 4U) & 0x10c30c30c30c30c3U;
    return (bits | bits << 2U) & 0x1249249249249249U;
  }
};

/// A path with everything after some depth set to zero.
struct Cell {
  Key key;
  Key fine_key;
  Index place;
  bool operator==(const Cell&) const = default;
};

struct Paths {
  const Key* sorted_keys;
  const Key* fine_keys;   ///< Null until particles are first crowded.
  Index first_place = 0;  ///< Of this rank, in the sorted order of all.

  /// How many leading bits the paths of two different particles share. If their keys are equal, they must be
  /// crowded.
  [[nodiscard]] STARLING_INLINE unsigned shared_depth(Index a, Index b) const {
    if (sorted_keys[a] != sorted_keys[b]) return shared_bits(sorted_keys[a], sorted_keys[b]);
    if (fine_key(a) != fine_key(b)) return key_bits + shared_bits(fine_key(a), fine_key(b));
    return 2 * key_bits + simt::leading_zeros((first_place + a) ^ (first_place + b)) - (64 - place_bits);
  }

  [[nodiscard]] STARLING_INLINE Cell cell(Index particle, unsigned depth) const {
    const auto leading = [](Key key, unsigned bits)
                             STARLING_INLINE_LAMBDA { return key >> (key_bits - bits) << (key_bits - bits); };
    const Key key = sorted_keys[particle];
    if (depth <= key_bits) return {leading(key, depth), 0, 0};
    if (depth <= 2 * key_bits) return {key, leading(fine_key(particle), depth - key_bits), 0};
    return {key, fine_key(particle), (first_place + particle) >> (path_bits - depth) << (path_bits - depth)};
  }

 private:
  [[nodiscard]] STARLING_INLINE Key fine_key(Index particle) const {
    return fine_keys != nullptr ? fine_keys[particle] : 0;
  }
};

}  // namespace starling::sim::detail
