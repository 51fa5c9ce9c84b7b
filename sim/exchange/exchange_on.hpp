// The exchange, written once for every executor.
#pragma once

#include <cstring>

#include "primitives/core/atomic.hpp"
#include "primitives/memory/buffer.hpp"
#include "primitives/memory/readback.hpp"
#include "primitives/reduce/reduce.hpp"
#include "sim/exchange/exchange.hpp"
#include "sim/execution/gated_executor.hpp"

namespace starling::sim::detail {

STARLING_INLINE PointSums operator+(const PointSums& a, const PointSums& b) {
  return {Enclose{}(a.bounds, b.bounds), a.mass + b.mass, a.fingerprint + b.fingerprint,
          minimum(a.first_bad_position, b.first_bad_position), minimum(a.first_bad_mass, b.first_bad_mass)};
}

struct SumsOfPoint {
  PointSet points;

  STARLING_INLINE static std::uint64_t mixed(std::uint64_t hash, double value) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    hash = (hash ^ bits) * 0x9e3779b97f4a7c15;
    return hash ^ (hash >> 32U);
  }

  STARLING_INLINE PointSums operator[](Index i) const {
    const Vector3d x = points.position(i);
    const double mass = points.mass(i);
    return {Box<double>::around(x), mass, mixed(mixed(mixed(mixed(i, x.x), x.y), x.z), mass),
            std::isfinite(dot(x, x)) ? PointSums::none : i,
            std::isfinite(mass) && mass >= 0 ? PointSums::none : i};
  }
};

STARLING_INLINE void check_particle(const ParticleArrays& particles, Index i, FieldCheck* check) {
  constexpr float spare = 1.2F;  // in the fitted tolerances
  const StoredField field = particles.gravity[i];
  const float pull = length(field.acceleration);
  if (particles.last_acceleration[i] > spare * pull &&
      simt::load_relaxed(&check->overrated) <= check->tolerated)
    simt::atomic_add(&check->overrated, 1);
  if (!std::isfinite(pull + field.potential)) simt::atomic_min(&check->first_broken, particles.origin[i]);
}

/// With an item for each number, a warp's stores lie side by side.
struct StoreNumber {
  static constexpr Index per_row = 4;

  const StoredField* sorted;
  const Index* places;
  FieldOutput output;

  STARLING_INLINE void operator()(Index item) const {
    const std::size_t row = item / per_row;
    const Index column = item % per_row;
    const StoredField field = sorted[places[output.first + row]];
    if (column == 3) return output.potentials.put(row, output.potential_unit * field.potential);
    const Vector3f& pull = field.acceleration;
    output.accelerations.put(3 * row + column, output.acceleration_unit * (column == 0   ? pull.x
                                                                           : column == 1 ? pull.y
                                                                                         : pull.z));
  }
};

template <class Executor>
class ExchangeOn final : public Exchange {
 public:
  [[nodiscard]] primitives::Memory& memory() override { return executor_; }

  [[nodiscard]] PointSurvey survey(const PointSet& points) override {
    PointSurvey* const survey = survey_.data();
    primitives::reduce(SumsOfPoint{points}, static_cast<Index>(points.size()), &survey->sums,
                       PointSums{Box<double>::empty(), 0, 0, PointSums::none, PointSums::none},
                       primitives::Sum{}, env_);
    executor_.for_each(PointSurvey::samples, [=] STARLING_DEVICE(Index i) {
      survey->sample[i] = points.position(static_cast<Index>(i * points.size() / PointSurvey::samples));
    });
    return primitives::Readback<PointSurvey>(executor_, survey).wait();
  }

  void load(const PointSet& points, const InternalUnits& units, Pulls pulls, Backend& backend) override {
    const double per_length = 1 / units.length;
    const double per_mass = 1 / units.mass;
    const Box<double>* const bounds = &survey_.data()->sums.bounds;
    const ParticleArrays particles = backend.particles().arrays();
    StepState* const state = backend.state();
    FieldCheck* const check = check_.data();
    queue_of(backend).for_each(particles.size, [=] STARLING_DEVICE(Index i) {
      if (i == 0) {
        state->bounds = {per_length * bounds->low, per_length * bounds->high};
        // Half of the one point in a hundred that may miss the accuracy.
        *check = {particles.size / 200, 0, PointSums::none};
      }
      const Index point = particles.origin[i];
      const double mass = points.mass(point);
      particles.position[i] = per_length * points.position(point);
      particles.mass[i] = static_cast<float>(per_mass * mass);
      if (pulls == Pulls::found) particles.last_acceleration[i] = length(particles.gravity[i].acceleration);
    });
  }

  /// Scattering only the places and then gathering the fields lets every wide store fill whole sectors.
  primitives::Readback<FieldCheck> store(const FieldOutput& output, Index* places,
                                         Backend& backend) override {
    const ParticleArrays particles = backend.particles().arrays();
    FieldCheck* const check = check_.data();
    const GatedExecutor<Executor> if_complete(queue_of(backend), &backend.state()->is_complete);
    if_complete.for_each(particles.size, [=] STARLING_DEVICE(Index i) {
      check_particle(particles, i, check);
      places[particles.origin[i]] = i;
    });
    if_complete.for_each(StoreNumber::per_row * (particles.size - output.first),
                         StoreNumber{particles.gravity, places, output});
    return {backend.memory(), check};
  }

  void put_in_input_order(const SortedField& field, const OutputArray& output) override {
    executor_.for_each(static_cast<Index>(field.values.rows), [=] STARLING_DEVICE(Index i) {
      const bool has_it = field.gas_only == nullptr || field.gas_only[i] == ParticleType::gas;
      for (int column = 0; column < field.columns; ++column) {
        output.put(std::size_t{field.origin[i]} * field.columns + column,
                   has_it ? field.unit * field.values.at(i, column) : 0);
      }
    });
    executor_.wait();
  }

 private:
  static Executor& queue_of(Backend& backend) { return dynamic_cast<Executor&>(backend.memory()); }

  Executor executor_;
  primitives::Environment<Executor> env_{executor_};
  primitives::Buffer<PointSurvey> survey_{executor_, 1};
  primitives::Buffer<FieldCheck> check_{executor_, 1};
};

}  // namespace starling::sim::detail
