// Reads and fills other programs' arrays without leaving the device. Each call waits for its own work.
#pragma once

#include <memory>
#include <span>

#include "primitives/memory/buffer.hpp"
#include "sim/exchange/given_fields.hpp"
#include "sim/exchange/point_set.hpp"
#include "sim/particles/particle_view.hpp"
#include "sim/step/callback.hpp"

namespace starling::sim::detail {

struct PointSums {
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

struct ColumnSums {
  Box<double> bounds;  ///< A single column is on every axis.
  double sum;
  Index above_zero;
  Index first_bad;  ///< Not finite, or more or less than its field can hold.
  Index first_of_type[particle_types];
};

struct StagedColumns {
  std::vector<GivenField> columns;
  std::vector<primitives::Buffer<std::byte>> copies;
};

enum class Addition : bool { acceleration, heating };

/// By its name in Python, such as "positions". Throws std::invalid_argument unless the view has such a field
/// of real numbers.
const Field& real_field_of(const ParticleView& view, std::string_view plural);

class Exchange {
 public:
  Exchange() = default;
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  virtual ~Exchange() = default;

  [[nodiscard]] virtual primitives::Memory& memory() = 0;

  [[nodiscard]] virtual Device device() const = 0;

  /// The other calls need their arrays there. One on the host is copied to `staging`, which grows to fit.
  [[nodiscard]] ArrayView on_device(ArrayView array, primitives::Buffer<std::byte>& staging);
  [[nodiscard]] StagedColumns on_device(std::span<const GivenField> columns);

  [[nodiscard]] virtual PointSurvey survey(const PointSet& points) = 0;
  [[nodiscard]] virtual ColumnSums survey(const GivenField& given) = 0;

  /// The origin of one that would have no mass, or `no_point`.
  [[nodiscard]] virtual Index find_massless_gas(const ParticleView& view, const ArrayView& masses) = 0;

  /// Gives the slots their origins, and the other fields their initial values.
  virtual void number_slots(const ParticleView& view) = 0;
  /// So that the MAC relies on no earlier force.
  virtual void forget_accelerations(const ParticleView& view) = 0;
  /// Fills the view's array for the field.
  virtual void take(const GivenField& given, const ParticleView& view) = 0;
  /// As doubles, into the device's memory. With no list of rows it takes all.
  virtual void copy_rows(const GivenField& given, std::span<const Index> rows, double* copy) = 0;

  /// A row for each, as of their time. Whole numbers become 64-bit ones.
  virtual void gather(const ActiveParticles& active, const Field& field, const OutputArray& output) = 0;
  /// Returns false, and adds nothing, unless all values are finite.
  [[nodiscard]] virtual bool add(const ActiveParticles& active, Addition what, const ArrayView& values) = 0;

  /// The output has a row for each origin. Those of removed particles are zero.
  virtual void put_in_input_order(const ParticleView& view, const Field& field,
                                  const OutputArray& output) = 0;
};

/// About this many rows at even intervals, and the first of each type. Throws as `check_given` does.
Particles sample_of(std::span<const GivenField> columns, Index size, Exchange& exchange);

/// Throws std::invalid_argument for a value that the field cannot hold.
ColumnSums check_given(const GivenField& given, Exchange& exchange);

std::unique_ptr<Exchange> make_exchange(Device device);
std::unique_ptr<Exchange> make_gpu_exchange();

}  // namespace starling::sim::detail
