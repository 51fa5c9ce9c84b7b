// The passes over the particles from which a component's parts are measured. A part is one type of particle
// in one component. Sums are of integers, so they depend on neither the order nor the ranks.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "primitives/memory/memory.hpp"
#include "sim/particles/particle_view.hpp"

namespace starling::sim::detail {

inline constexpr Index most_measured_components = 64;
/// A part's number is its component's times the number of types, plus its type. One more takes the rest.
inline constexpr Index most_parts = most_measured_components * particle_types;

/// Shells are a sixteenth of an octave of r² wide. The first and the last are open.
struct Shells {
  static constexpr Index per_octave = 16;
  static constexpr Index count = 80 * per_octave;
  static constexpr Index first_bits = (127 - 48) * per_octave;  // of 2^-48 as a float

  STARLING_INLINE static Index at(double squared_radius) {
    const Index bits = bits_of(static_cast<float>(squared_radius)) >> 19U;
    return minimum(maximum(bits, first_bits) - first_bits, count - 1);
  }
  static double inner_radius(Index shell) {
    return shell == 0 ? 0 : std::sqrt(float_of((shell + first_bits) << 19U));
  }
};

/// How a pass sees one part, in internal units.
struct PartFrame {
  Index row = 0;  ///< Among the parts that there are.
  bool is_wanted = false;
  double weight = 0;  ///< Turns a mass into a share of the part. If it has none, this is each particle's.
  bool has_mass = false;
  double chance = 0;  ///< Of being sampled.
  Vector3d centre{};
  Vector3d velocity{};
  double radius = 0;
  Vector3d plane[2] = {};
};

enum class PartPass : std::uint8_t {
  sphere,  ///< `SphereSums` within the radius.
  shells,  ///< The share in each.
  bound,   ///< The same, of particles that their shell's depth holds.
  annuli,  ///< In the plane and within the radius: the share, and its products with cos 2 phi and sin 2 phi.
  pattern  ///< Those two products in a window about the radius, and their rates times the radius.
};

inline constexpr Index annuli = 10;

/// Weighted by the shares. Lengths are in radii, and all is relative to the frame.
struct SphereSums {
  double count;  ///< Not weighted.
  double share;
  Vector3d offset;
  Vector3d velocity;
  Vector3d spin;
  double squared_speed;
};

struct PartCensus {
  std::uint64_t count;
  double mass;
};

struct PartMember {
  std::uint64_t id;
  Index row;
  double mass;
  Vector3d position;
  Vector3d velocity;
};

class PartKernels {
 public:
  PartKernels() = default;
  PartKernels(const PartKernels&) = delete;
  PartKernels& operator=(const PartKernels&) = delete;
  virtual ~PartKernels() = default;

  [[nodiscard]] virtual primitives::Memory& memory() = 0;

  // Each gives what all ranks have found. `frames` has one for each number up to the last part's.

  [[nodiscard]] virtual std::vector<PartCensus> take_census(const ParticleView& view) = 0;

  /// By row and ID. No rank may have more than `most`.
  [[nodiscard]] virtual std::vector<PartMember> sample(const ParticleView& view,
                                                       std::span<const PartFrame> frames, Index most) = 0;

  /// For each of a sample, about four times the distance to the twelfth nearest in its own part.
  [[nodiscard]] virtual std::vector<float> find_neighbour_distances(std::span<const PartMember> sample,
                                                                    const PeriodicBox& box) = 0;

  /// One row's sums after another's. `depths` has each row's potential depth in each shell.
  [[nodiscard]] virtual std::vector<double> add_up(PartPass pass, const ParticleView& view,
                                                   std::span<const PartFrame> frames, Index rows,
                                                   std::span<const float> depths) = 0;
};

std::unique_ptr<PartKernels> make_part_kernels(Device device);
std::unique_ptr<PartKernels> make_gpu_part_kernels();

}  // namespace starling::sim::detail
