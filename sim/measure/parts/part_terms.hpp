// What one particle adds in each pass.
#pragma once

#include <cstring>

#include "sim/measure/parts/part_kernels.hpp"

namespace starling::sim::detail {

inline constexpr Index no_bin = ~Index{0};

template <int width>
struct Term {
  Index bin = no_bin;
  double values[width] = {};
};

STARLING_INLINE Index part_of(const ParticleView& view, Index i) {
  const Index component = view.component != nullptr ? view.component[i] : 0;
  return minimum<Index>(component * particle_types + static_cast<Index>(view.type[i]), most_parts);
}

struct CountTerms {
  static constexpr int width = 1;
  static constexpr double resolution = 1;

  ParticleView view;
  std::uint32_t*
      extremes;  ///< For each part, the bits of its least mass, and the complement of its largest's.

  STARLING_DEVICE Term<width> operator()(Index i) const {
    const Index part = part_of(view, i);
    const std::uint32_t bits = bits_of(view.mass[i] + 0.0F);
    std::uint32_t* const own = extremes + std::size_t{2} * part;
    if (bits < simt::load_relaxed(own)) simt::atomic_min(own, bits);
    if (~bits < simt::load_relaxed(own + 1)) simt::atomic_min(own + 1, ~bits);
    return {part, {1}};
  }
};

template <PartPass pass>
struct PartTerms {
  static constexpr int width = pass == PartPass::sphere    ? sizeof(SphereSums) / sizeof(double)
                               : pass == PartPass::annuli  ? 3
                               : pass == PartPass::pattern ? 4
                                                           : 1;
  static constexpr Index bins = pass == PartPass::shells || pass == PartPass::bound ? Shells::count
                                : pass == PartPass::annuli                          ? annuli
                                                                                    : 1;
  /// Shares add up to 1 at most, and the other sums leave room for speeds 1e5 times the usual.
  static constexpr double resolution = width == 1 ? 0x1p-61 : 0x1p-46;

  ParticleView view;
  const PartFrame* frames;
  const float* depths;

  STARLING_INLINE Term<width> operator()(Index i) const {
    const PartFrame& frame = frames[part_of(view, i)];
    if (!frame.is_wanted) return {};
    const double share = frame.has_mass ? frame.weight * view.mass[i] : frame.weight;
    const Vector3d x = view.box.nearest(view.position[i] - frame.centre);
    if constexpr (pass == PartPass::mass) {
      return {frame.row, {share}};
    } else if constexpr (pass == PartPass::sphere) {
      if (dot(x, x) > frame.radius * frame.radius) return {};
      const Vector3d s = share / frame.radius * x;
      const Vector3d v = view.velocity[i] - frame.velocity;
      const Vector3d spin = cross(s, v);
      return {frame.row,
              {resolution, share, s.x, s.y, s.z, share * v.x, share * v.y, share * v.z, spin.x, spin.y,
               spin.z, share * dot(v, v)}};
    } else if constexpr (bins == Shells::count) {
      const Index bin = frame.row * bins + Shells::at(dot(x, x));
      return {pass == PartPass::bound && energy_of(i, frame) >= depths[bin] ? no_bin : bin, {share}};
    } else {
      return in_plane(i, frame, x, share);
    }
  }

 private:
  [[nodiscard]] STARLING_INLINE double energy_of(Index i, const PartFrame& frame) const {
    const Vector3d v = view.velocity[i] - frame.velocity;
    return dot(v, v) / 2 + (view.is_gas(i) ? view.internal_energy[i] : 0);
  }

  /// The window's own rate of change counts too (Dehnen, Semczuk & Schoenrich 2023, MNRAS 518, 2712).
  [[nodiscard]] STARLING_INLINE Term<width> in_plane(Index i, const PartFrame& frame, const Vector3d& offset,
                                                     double share) const {
    const double x = dot(offset, frame.plane[0]) / frame.radius;
    const double y = dot(offset, frame.plane[1]) / frame.radius;
    const double r2 = x * x + y * y;
    if (r2 == 0 || r2 >= (pass == PartPass::annuli ? 1 : 4)) return {};
    const double r = std::sqrt(r2);
    const double cosine = share * (x * x - y * y) / r2;
    const double sine = share * 2 * x * y / r2;
    if constexpr (pass == PartPass::annuli) {
      return {frame.row * bins + minimum(static_cast<Index>(r * bins), bins - 1), {share, cosine, sine}};
    } else {
      const Vector3d v = view.velocity[i] - frame.velocity;
      const double vx = dot(v, frame.plane[0]);
      const double vy = dot(v, frame.plane[1]);
      const double root = r * (2 - r);  // of the window
      const double opening = 4 * root * (1 - r) * (x * vx + y * vy) / r;
      const double turning = 2 * root * root * (x * vy - y * vx) / r2;
      return {frame.row,
              {root * root * cosine, root * root * sine, opening * cosine - turning * sine,
               opening * sine + turning * cosine}};
    }
  }
};

struct SampleParticle {
  ParticleView view;
  const PartFrame* frames;
  PartMember* members;
  Index* count;
  Index most;

  STARLING_DEVICE void operator()(Index i) const {
    if (view.type[i] == removed_type) return;
    const PartFrame& frame = frames[part_of(view, i)];
    if (!frame.is_wanted) return;
    // A file's IDs may all be the same. The exponent is left out, since it depends on the units.
    std::uint64_t hash = 0;
    std::memcpy(&hash, &view.position[i].x, sizeof hash);
    hash = (hash << 12U) + view.shown_id(i);
    for (int round = 0; round < 2; ++round) hash = (hash ^ hash >> 32U) * 0x9e3779b97f4a7c15U;
    if (static_cast<double>(hash >> 11U) >= 0x1p53 * frame.chance) return;
    if (const Index place = simt::atomic_add(count, 1); place < most)
      members[place] = {view.shown_id(i), frame.row,
                        view.exact_mass != nullptr ? view.exact_mass[i] : view.mass[i], view.position[i],
                        view.velocity[i]};
  }
};

struct FindElbowRoom {
  const PartMember* sample;
  Index count;
  PeriodicBox box;
  float* room;

  STARLING_INLINE void operator()(Index k) const {
    const PartMember own = sample[k];
    Index first = k;
    for (Index stride = 1U << 20U; stride > 0; stride /= 2) {
      if (stride <= first && sample[first - stride].row == own.row) first -= stride;
    }
    float nearest[PartKernels::neighbours + 1];  // rising, and itself first
    for (float& squared : nearest) squared = infinity;
    for (Index j = first; j < count && sample[j].row == own.row; ++j) {
      const Vector3f apart = vector_cast<float>(box.nearest(sample[j].position - own.position));
      // Each product is exact, so every device finds the same.
      auto carried = static_cast<float>(dot(vector_cast<double>(apart), vector_cast<double>(apart)));
      for (float& squared : nearest) {
        const float larger = maximum(squared, carried);
        squared = minimum(squared, carried);
        carried = larger;
      }
    }
    float last = 0;
    for (const float squared : nearest) last = squared < infinity ? squared : last;
    room[k] = std::sqrt(last);
  }
};

}  // namespace starling::sim::detail
