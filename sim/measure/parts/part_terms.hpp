// What one particle adds in each pass.
#pragma once

#include <cstring>

#include "sim/math/hash.hpp"
#include "sim/measure/parts/part_kernels.hpp"

namespace starling::sim::detail {

inline constexpr Index no_bin = ~Index{0};

template <int width>
struct BinnedTerm {
  Index bin = no_bin;
  double values[width] = {};
};

STARLING_INLINE Index part_of(const ParticleView& view, Index i) {
  const Index component = view.component != nullptr ? view.component[i] : 0;
  return minimum<Index>(component * particle_types + static_cast<Index>(view.type[i]), most_parts);
}

/// One for the count, and the mass as digits to a large base, since parts may differ by any factor.
struct CountTerms {
  static constexpr int width = 5;
  static constexpr double resolution = 1;
  static constexpr double base = 0x1p28;

  ParticleView view;

  STARLING_INLINE BinnedTerm<width> operator()(Index i) const {
    BinnedTerm<width> term{part_of(view, i), {1}};
    double rest = view.mass[i];
    for (int digit = 1; digit < width; ++digit) {
      term.values[digit] = std::floor(rest *= base);
      rest -= term.values[digit];
    }
    return term;
  }

  static PartCensus census_from(const double* sums) {
    double mass = 0;
    for (int digit = width - 1; digit > 0; --digit) mass = (mass + sums[digit]) / base;
    return {static_cast<std::uint64_t>(sums[0]), mass};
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

  STARLING_INLINE BinnedTerm<width> operator()(Index i) const {
    const PartFrame& frame = frames[part_of(view, i)];
    return frame.is_wanted ? in_frame(i, frame) : BinnedTerm<width>{};
  }

  [[nodiscard]] STARLING_INLINE BinnedTerm<width> in_frame(Index i, const PartFrame& frame) const {
    const double share = frame.has_mass ? frame.weight * view.mass[i] : frame.weight;
    const Vector3d x = view.box.nearest(view.position[i] - frame.centre);
    if constexpr (pass == PartPass::sphere) {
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
  [[nodiscard]] STARLING_INLINE BinnedTerm<width> in_plane(Index i, const PartFrame& frame,
                                                           const Vector3d& offset, double share) const {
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
    std::uint64_t bits = 0;
    std::memcpy(&bits, &view.position[i].x, sizeof bits);
    if (as_uniform(hashed(bits << 12U, view.shown_id(i))) >= frame.chance) return;
    if (const Index place = simt::atomic_add(count, 1); place < most)
      members[place] = {view.shown_id(i), frame.row,
                        view.exact_mass != nullptr ? view.exact_mass[i] : view.mass[i], view.position[i],
                        view.velocity[i]};
  }
};

struct SamplePoint {
  Vector3f position;  ///< From the first of its part.
  Index first;
  Index end;
};

/// The distance to the third nearest in one quarter of the part. Four short loops are far quicker than a long
/// one.
struct FindElbowRoom {
  static constexpr Index quarters = 4;

  const SamplePoint* points;
  Vector3f period;
  float* room;

  STARLING_INLINE void operator()(Index item) const {
    const SamplePoint own = points[item / quarters];
    float nearest[3] = {infinity, infinity, infinity};
    for (Index j = own.first + item % quarters; j < own.end; j += quarters) {
      const Vector3f apart = nearest_image(points[j].position - own.position, period);
      float carried = j != item / quarters ? dot(apart, apart) : infinity;
      for (float& squared : nearest) {
        const float larger = maximum(squared, carried);
        squared = minimum(squared, carried);
        carried = larger;
      }
    }
    room[item] = std::sqrt(nearest[2]);
  }
};

}  // namespace starling::sim::detail
