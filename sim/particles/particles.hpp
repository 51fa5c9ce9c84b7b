// Particles on the host, in the user's units: what readers and generators make and what snapshots hold.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "sim/math/vector.hpp"
#include "sim/ranks/communicator.hpp"

namespace starling::sim {

/// GADGET's six types. Gas feels pressure, stars may explode and sinks may swallow gas; otherwise they differ
/// in softening and colour.
enum class ParticleType : std::uint8_t { gas, halo, disc, bulge, star, sink };
inline constexpr std::size_t particle_types = 6;

/// On one rank.
inline constexpr std::size_t most_particles = std::size_t{1} << 29U;

/// Each field has one entry per particle, or none where it is absent. Types may come in any order.
struct Particles {
  double time = 0;
  std::uint64_t step = 0;  ///< From which a simulation counts on. Files do not hold it.

  std::vector<ParticleType> type = {};
  std::vector<std::uint64_t> id = {};
  std::vector<double> mass = {};
  std::vector<Vector3d> position = {};
  std::vector<Vector3d> velocity = {};

  // Present when there is gas, and zero for the other types.
  std::vector<double> internal_energy = {};   ///< Per unit mass.
  std::vector<double> density = {};           ///< A result: a simulation does not read it.
  std::vector<double> smoothing_length = {};  ///< The kernel's full support radius. A result, too.

  // Present when asked for.
  std::vector<Vector3d> acceleration = {};  ///< From gravity alone.
  std::vector<double> potential = {};       ///< Per unit mass, without the particle's own.

  /// All other fields, such as "pressure", by the names in docs/formats.md. One whose length is not `size()`
  /// counts as absent, so a program that adds or drops particles need not know of them.
  std::map<std::string, std::vector<double>> extra = {};

  /// Where there are several, these particles are one rank's slice of a longer list, and all ranks must call
  /// whatever takes them. A rank that has no particles cannot tell which fields are present.
  detail::Communicator ranks = {};

  [[nodiscard]] std::size_t size() const { return type.size(); }
};

}  // namespace starling::sim
