// Reads and fills other programs' arrays without leaving the device. Each call waits for its own work.
#pragma once

#include <memory>

#include "primitives/memory/memory.hpp"
#include "sim/exchange/point_set.hpp"
#include "sim/particles/particle_view.hpp"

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

  [[nodiscard]] virtual PointSurvey survey(const PointSet& points) = 0;

  /// The output has a row for each origin. Those of removed particles are zero.
  virtual void put_in_input_order(const ParticleView& view, const Field& field,
                                  const OutputArray& output) = 0;
};

std::unique_ptr<Exchange> make_exchange(Device device);
std::unique_ptr<Exchange> make_gpu_exchange();

}  // namespace starling::sim::detail
