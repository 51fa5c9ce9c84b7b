// The particles where they live: in the back end's memory, order and units. Valid until the next step.
#pragma once

#include "sim/device.hpp"
#include "sim/math/box.hpp"
#include "sim/particles/field_reader.hpp"
#include "sim/particles/field_table.hpp"
#include "sim/particles/periodic_box.hpp"

namespace starling::sim::detail {

struct Node;

struct TreeView {
  Index nodes = 0;
  const Node* node = nullptr;
  const Box<float>* box = nullptr;  ///< Around a node's particles, relative to its centre.
  const Index* parent = nullptr;
};

/// Only for reading. The first `count` slots are in use, but may hold particles of `removed_type`.
struct ParticleView : ParticleArrays {
  Device device = Device::cpu;
  Index count = 0;
  Index numbered = 0;           ///< All origins are below this.
  std::uint64_t id_offset = 0;  ///< As in `Population`.
  InternalUnits units = {};
  TreeView tree = {};
  PeriodicBox box = {};
  double G = 0;             ///< Zero if `gravity` means nothing.
  Communicator ranks = {};  ///< The others have the rest of the particles.
  double time = 0;
  // These two are zero where the numbers have no physical meaning.
  double myr_per_time = 0;    ///< At present, which matters in an expanding universe.
  double cgs_per_column = 0;  ///< A mass over an area, in the user's units.

  /// From the other particles' gravity.
  [[nodiscard]] STARLING_INLINE Vector3d pull_on(Index particle) const {
    return G > 0 ? G * vector_cast<double>(gravity[particle].acceleration) : Vector3d{};
  }

  /// As `id_of`, but it reads no `Population`, which a copy of the arrays may lack.
  [[nodiscard]] STARLING_INLINE std::uint64_t shown_id(Index particle) const {
    return id != nullptr ? id[particle] : origin[particle] + id_offset;
  }

  [[nodiscard]] FieldReader reader_of(const Field& field) const {
    return FieldReader::of(field, field.array_in(*this), type, units);
  }
};

}  // namespace starling::sim::detail
