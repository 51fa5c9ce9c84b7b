// The Ewald term: the gravity of the periodic images that the tree walk leaves out. It takes Chebyshev
// moments of all the masses, applies the kernel of far_image_kernel.hpp, and sums a series at each target.
#pragma once

#include "primitives/memory/arena.hpp"
#include "sim/execution/subset.hpp"
#include "sim/gravity/periodic/far_image_kernel.hpp"
#include "sim/math/taylor_terms.hpp"
#include "sim/particles/particle_arrays.hpp"

namespace starling::sim::detail {

using AxisTerms = Series<float, far_image_order>;

struct Chebyshev {
  AxisTerms value;
  AxisTerms slope;

  STARLING_INLINE explicit Chebyshev(float x) : value{{1, x}}, slope{{0, 1}} {
    STARLING_UNROLL
    for (int n = 2; n < int{far_image_order}; ++n) {
      value[n] = 2 * x * value[n - 1] - value[n - 2];
      slope[n] = 2 * (value[n - 1] + x * slope[n - 1]) - slope[n - 2];
    }
  }
};

struct FarImagePasses {
  struct alignas(16) Row : AxisTerms {};
  static constexpr Index plane = far_image_order * far_image_order;

  ParticleArrays particles;
  Vector3d scale;  ///< Makes each side 2 long.
  Index parts;
  double* part_moments;  ///< [part][term]
  double* moments;
  const double* kernel;
  Row* coefficients;  ///< [x][y]

  /// Sums one part of the particles, for the terms of one order in x.
  STARLING_INLINE void gather(Index part, Index order) const {
    constexpr Index batch = 128;  // longer sums in single precision would lose mass
    double* total = part_moments + (part * far_image_order + order) * plane;
    const Index count = particles.owned().value();
    const Index share = simt::divide_up(count, parts);
    const Index end = minimum((part + 1) * share, count);
    for (Index term = 0; term < plane; ++term) total[term] = 0;
    for (Index first = part * share; first < end; first += batch) {
      Series<float, plane> sum{};
      for (Index particle = first; particle < minimum(first + batch, end); ++particle)
        add(particle, order, sum);
      STARLING_UNROLL
      for (int term = 0; term < int{plane}; ++term) total[term] += sum[term];
    }
  }

  STARLING_INLINE void add_up_parts(Index term) const {
    double sum = 0;
    for (Index part = 0; part < parts; ++part) sum += part_moments[part * far_image_terms + term];
    moments[term] = sum;
  }

  STARLING_INLINE void convolve(Index term) const {
    double sum = 0;
    for (Index number = 0; number < far_image_partners; ++number) {
      sum +=
          kernel[number * far_image_terms + term] * moments[FarImageTerm::at(term).partner(number).index()];
    }
    coefficients[term / far_image_order].terms[term % far_image_order] = static_cast<float>(sum);
  }

  STARLING_INLINE void evaluate(Index particle) const {
    const Vector3f point = in_box(particle);
    const Chebyshev x(point.x);
    const Chebyshev y(point.y);
    const Chebyshev z(point.z);
    float psi = 0;
    Vector3f slope{};
    // The smallest terms come first.
    for (int a = far_image_order - 1; a >= 0; --a) {
      AxisTerms along_z{};
      AxisTerms rise_along_z{};
      STARLING_UNROLL
      for (int b = far_image_order - 1; b >= 0; --b) {
        const Row row = coefficients[a * far_image_order + b];
        STARLING_UNROLL
        for (int c = 0; c < int{far_image_order}; ++c) {
          along_z[c] += y.value[b] * row[c];
          rise_along_z[c] += y.slope[b] * row[c];
        }
      }
      const float value = weighted(along_z, z.value);
      psi += x.value[a] * value;
      slope += Vector3f{x.slope[a] * value, x.value[a] * weighted(rise_along_z, z.value),
                        x.value[a] * weighted(along_z, z.slope)};
    }
    StoredGravity field = particles.gravity[particle];
    field.potential -= psi;
    field.acceleration += product(vector_cast<float>(scale), slope);
    particles.gravity[particle] = field;
  }

 private:
  [[nodiscard]] STARLING_INLINE Vector3f in_box(Index particle) const {
    return vector_cast<float>(product(scale, particles.position[particle]) - Vector3d{1, 1, 1});
  }

  STARLING_INLINE void add(Index particle, Index order, Series<float, plane>& sum) const {
    const Vector3f point = in_box(particle);
    const Chebyshev x(point.x);
    const Chebyshev y(point.y);
    const Chebyshev z(point.z);
    float weight = 0;
    STARLING_UNROLL
    for (int a = 0; a < int{far_image_order}; ++a)
      weight = a == static_cast<int>(order) ? x.value[a] : weight;
    weight *= particles.mass[particle];
    STARLING_UNROLL
    for (int b = 0; b < int{far_image_order}; ++b) {
      STARLING_UNROLL
      for (int c = 0; c < int{far_image_order}; ++c)
        sum[b * int{far_image_order} + c] += weight * y.value[b] * z.value[c];
    }
  }

  STARLING_INLINE static float weighted(const AxisTerms& terms, const AxisTerms& weights) {
    float sum = 0;
    STARLING_UNROLL
    for (int n = far_image_order - 1; n >= 0; --n) sum += terms[n] * weights[n];
    return sum;
  }
};

class FarImages {
 public:
  FarImages(primitives::Memory& memory, Index particles, const PeriodicBox& box) : storage_(memory) {
    constexpr Index most_parts = 2048;
    constexpr Index smallest_part = 256;
    const Index parts = minimum(particles / smallest_part + 1, most_parts);
    passes_ = {{},
               {2 / box.period.x, 2 / box.period.y, 2 / box.period.z},
               parts,
               storage_.allocate<double>(std::size_t{parts} * far_image_terms),
               storage_.allocate<double>(far_image_terms),
               storage_.allocate_copy<double>(far_image_kernel(box)),
               storage_.allocate<FarImagePasses::Row>(FarImagePasses::plane)};
  }

  template <class Executor>
  void find_series(const ParticleArrays& particles, Executor& executor) const {
    FarImagePasses passes = passes_;
    passes.particles = particles;
    executor.for_each(passes.parts * far_image_order, [=] STARLING_DEVICE(Index item) {
      passes.gather(item / far_image_order, item % far_image_order);
    });
    executor.for_each(far_image_terms, [=] STARLING_DEVICE(Index term) { passes.add_up_parts(term); });
    executor.for_each(far_image_terms, [=] STARLING_DEVICE(Index term) { passes.convolve(term); });
  }

  /// From the last series.
  template <class Executor>
  void add_gravity(const ParticleArrays& particles, const Subset& targets, Executor& executor) const {
    FarImagePasses passes = passes_;
    passes.particles = particles;
    executor.for_each(targets.count, [=] STARLING_DEVICE(Index place) { passes.evaluate(targets[place]); });
  }

 private:
  simt::Arena storage_;
  FarImagePasses passes_{};
};

}  // namespace starling::sim::detail
