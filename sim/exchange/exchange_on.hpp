// The exchange, written once for every executor.
#pragma once

#include <cstring>

#include "primitives/memory/buffer.hpp"
#include "primitives/memory/readback.hpp"
#include "primitives/reduce/reduce.hpp"
#include "sim/exchange/exchange.hpp"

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
            std::isfinite(dot(x, x)) ? no_point : i, std::isfinite(mass) && mass >= 0 ? no_point : i};
  }
};

template <class Executor>
class ExchangeOn final : public Exchange {
 public:
  [[nodiscard]] primitives::Memory& memory() override { return executor_; }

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

 private:
  Executor executor_;
  primitives::Environment<Executor> env_{executor_};
  primitives::Buffer<PointSurvey> survey_{executor_, 1};
};

}  // namespace starling::sim::detail
