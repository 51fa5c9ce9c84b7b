// The exchange, written once for every executor.
#pragma once

#include <cstring>

#include "primitives/memory/buffer.hpp"
#include "primitives/memory/readback.hpp"
#include "primitives/reduce/reduce.hpp"
#include "sim/exchange/field_kernels.hpp"
#include "sim/math/hash.hpp"

namespace starling::sim::detail {

STARLING_INLINE PointSums operator+(const PointSums& a, const PointSums& b) {
  return {Enclose{}(a.bounds, b.bounds), a.mass + b.mass, a.fingerprint + b.fingerprint,
          minimum(a.first_bad_position, b.first_bad_position), minimum(a.first_bad_mass, b.first_bad_mass)};
}

struct SumsOfPoint {
  PointSet points;

  STARLING_INLINE static std::uint64_t with(std::uint64_t hash, double value) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return hashed(bits, hash);
  }

  STARLING_INLINE PointSums operator[](Index i) const {
    const Vector3d x = points.position(i);
    const double mass = points.mass(i);
    return {Box<double>::around(x), mass, with(with(with(with(i, x.x), x.y), x.z), mass),
            std::isfinite(dot(x, x)) ? no_point : i, std::isfinite(mass) && mass >= 0 ? no_point : i};
  }
};

template <class Executor>
class ExchangeOn final : public Exchange {
 public:
  [[nodiscard]] primitives::Memory& memory() override { return executor_; }

  [[nodiscard]] Device device() const override { return Executor::cooperative ? Device::gpu : Device::cpu; }

  [[nodiscard]] PointSurvey survey(const PointSet& points) override {
    PointSurvey* const survey = survey_.data();
    primitives::reduce(SumsOfPoint{points}, static_cast<Index>(points.size()), &survey->sums,
                       PointSums{Box<double>::empty(), 0, 0, no_point, no_point}, primitives::Sum{}, env_);
    executor_.for_each(PointSurvey::samples, [=] STARLING_DEVICE(Index i) {
      survey->sample[i] = points.position(static_cast<Index>(i * points.size() / PointSurvey::samples));
    });
    return primitives::Readback<PointSurvey>(executor_, survey).wait();
  }

  void put_in_input_order(const ParticleView& view, const Field& field, const OutputArray& output) override {
    const int columns = field.columns;
    executor_.clear(output.data, bytes_of(output.element) * columns * view.numbered);
    executor_.for_each(view.count,
                       [=, reader = view.reader_of(field), origin = view.origin] STARLING_DEVICE(Index i) {
                         if (reader.type[i] == removed_type) return;
                         for (int column = 0; column < columns; ++column)
                           output.put(std::size_t{origin[i]} * columns + column, reader.at(i, column));
                       });
    executor_.wait();
  }

  [[nodiscard]] ColumnSums survey(const GivenField& given) override {
    return sum_up({given.values, ColumnRule::of(*given.field)});
  }

  [[nodiscard]] Index find_massless_gas(const ParticleView& view, const ArrayView& masses) override {
    const primitives::Buffer<Index> first(executor_, std::span(&no_point, 1));
    executor_.for_each(view.count, [=, first = first.data()] STARLING_DEVICE(Index i) {
      if (view.is_gas(i) && masses.at(view.origin[i]) == 0) simt::atomic_min(first, view.origin[i]);
    });
    return first.download().front();
  }

  void number_slots(const ParticleView& view) override {
    executor_.for_each(view.count, [origin = view.origin] STARLING_DEVICE(Index i) { origin[i] = i; });
    for (const Field& field : fields) start_anew(field, view);
  }

  void forget_accelerations(const ParticleView& view) override {
    start_anew(field_named("last_acceleration"), view);
  }

  void start_anew(const Field& field, const ParticleView& view) {
    if (auto* const array = reinterpret_cast<float*>(field.array_in(view));
        array != nullptr && field.initial != 0)
      executor_.for_each(view.count,
                         [array, value = field.initial] STARLING_DEVICE(Index i) { array[i] = value; });
    executor_.wait();
  }

  void take(const GivenField& given, const ParticleView& view) override {
    const Field& field = *given.field;
    with_element(field.element, [&]<class Number>(Number /*type*/) {
      executor_.for_each(view.count,
                         TakeRow<Number>{view, given.values, reinterpret_cast<Number*>(field.array_in(view)),
                                         field.columns, field.carriers, 1 / unit_of(field, view.units)});
    });
    executor_.wait();
  }

  void copy_rows(const GivenField& given, std::span<const Index> rows, double* copy) override {
    const primitives::Buffer<Index> listed(executor_, rows);
    executor_.for_each(static_cast<Index>(rows.empty() ? given.values.rows : rows.size()),
                       [copy, values = given.values, columns = given.field->columns,
                        chosen = Subset{listed.data()}] STARLING_DEVICE(Index k) {
                         for (int column = 0; column < columns; ++column)
                           copy[std::size_t{k} * columns + column] = values.at(chosen[k], column);
                       });
    executor_.wait();
  }

  void gather(const ActiveParticles& active, const Field& field, const OutputArray& output) override {
    using Kind = GatherRow::Kind;
    const ParticleArrays& particles = active.dynamics.particles();
    const Kind kind = field.name == "id"                ? Kind::id
                      : field.name == "velocity"        ? Kind::velocity
                      : field.name == "internal_energy" ? Kind::energy
                                                        : Kind::plain;
    executor_.for_each(
        active.count,
        GatherRow{active, FieldReader::of(field, field.array_in(particles), particles.type, active.units),
                  kind, field.columns, output});
    executor_.wait();
  }

  [[nodiscard]] bool add(const ActiveParticles& active, Addition what, const ArrayView& values) override {
    const bool heats = what == Addition::heating;
    if (sum_up({values, {heats ? 1 : 3}}).first_bad != no_point) return false;
    const double unit = active.units.specific_energy() / (heats ? active.units.time() : active.units.length);
    executor_.for_each(active.count, AddRow{active, values, what, 1 / unit});
    executor_.wait();
    return true;
  }

 private:
  ColumnSums sum_up(const SumsOfRow& terms) {
    primitives::reduce(terms, static_cast<Index>(terms.values.rows), sums_.data(), SumsOfRow::none(),
                       primitives::Sum{}, env_);
    return primitives::Readback<ColumnSums>(executor_, sums_.data()).wait();
  }

  Executor executor_;
  primitives::Environment<Executor> env_{executor_};
  primitives::Buffer<PointSurvey> survey_{executor_, 1};
  primitives::Buffer<ColumnSums> sums_{executor_, 1};
};

}  // namespace starling::sim::detail
