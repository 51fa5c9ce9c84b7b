// Moves numbers between other programs' arrays and a back end's, without leaving the device. A call that is
// given a back end joins its queue, and the others wait for their own work.
#pragma once

#include <memory>
#include <string_view>

#include "primitives/memory/readback.hpp"
#include "sim/exchange/array_view.hpp"
#include "sim/particles/internal_units.hpp"
#include "sim/simulation.hpp"
#include "sim/step/backend.hpp"

namespace starling::sim::detail {

/// The sources, and after them the targets, which have no mass.
struct PointSet {
  ArrayView positions;
  ArrayView masses;
  ArrayView targets = {};

  [[nodiscard]] STARLING_INLINE std::size_t size() const { return positions.rows + targets.rows; }
  [[nodiscard]] STARLING_INLINE double mass(Index i) const { return i < positions.rows ? masses.at(i) : 0; }
  [[nodiscard]] STARLING_INLINE Vector3d position(Index i) const {
    return i < positions.rows ? positions.vector_at(i)
                              : targets.vector_at(i - static_cast<Index>(positions.rows));
  }
};

struct PointSums {
  static constexpr Index none = ~Index{0};

  Box<double> bounds;
  double mass;
  std::uint64_t fingerprint;
  Index first_bad_position;
  Index first_bad_mass;
};

struct PointSurvey {
  static constexpr Index samples = 64;

  PointSums sums;
  Vector3d sample[samples];
};

/// Where the field of the points from `first` on goes, and what makes its units the user's.
struct FieldOutput {
  Index first;
  OutputArray accelerations;
  OutputArray potentials;
  double acceleration_unit;
  double potential_unit;
};

/// Which pulls scale the errors allowed: the ones that did last time, or the ones that were then found.
enum class Pulls : bool { same, found };

struct FieldCheck {
  Index tolerated;
  Index overrated;     ///< How many pulls were well below the expected one, until that is too many.
  Index first_broken;  ///< The first point whose field is not finite.
};

/// One array of a simulation, in the solver's order.
struct SortedField {
  ArrayView values;
  int columns;
  double unit;
  const Index* origin;
  const ParticleType* gas_only;  ///< Null, or the types: all but gas then get zero.
};

/// By its name in Python, such as "positions". Throws std::invalid_argument if the view has no such field.
SortedField sorted_field(const ParticleView& view, std::string_view name);

class Exchange {
 public:
  Exchange() = default;
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  virtual ~Exchange() = default;

  [[nodiscard]] virtual primitives::Memory& memory() = 0;

  [[nodiscard]] virtual PointSurvey survey(const PointSet& points) = 0;

  /// The points of the latest survey become the particles. They keep their last order, which speeds the sort.
  virtual void load(const PointSet& points, const InternalUnits& units, Pulls pulls, Backend& backend) = 0;

  /// Does nothing behind a step that ran out of room. `places` is room for an index for each point.
  [[nodiscard]] virtual primitives::Readback<FieldCheck> store(const FieldOutput& output, Index* places,
                                                               Backend& backend) = 0;

  virtual void put_in_input_order(const SortedField& field, const OutputArray& output) = 0;
};

std::unique_ptr<Exchange> make_exchange(Device device);
std::unique_ptr<Exchange> make_gpu_exchange();

}  // namespace starling::sim::detail
