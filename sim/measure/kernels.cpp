#include <fmt/format.h>

#include <numbers>
#include <stdexcept>

#include "primitives/executor/cpu_executor.hpp"
#include "sim/measure/kernels_on.hpp"

namespace starling::sim::detail {

LinkGrid LinkGrid::over(const Box<double>& bounds, const PeriodicBox& box, double link) {
  LinkGrid grid{box, bounds.low, {}, {}, link};
  const double widest = link / std::numbers::sqrt3 * (1 - 1e-9);
  const auto lay = [&](double Vector3d::* axis) {
    const double period = box.period.*axis;
    // An open axis gets empty cells, so that a search may wrap around without meeting a particle.
    const double cells = std::ceil((bounds.high.*axis - bounds.low.*axis) / widest) + (period > 0 ? 0 : 7);
    if (!(cells >= 7 && cells < 0x1p21))
      throw std::runtime_error(
          fmt::format("a linking length of {:g} must be from a millionth to a quarter of the box", link));
    grid.cells_per_length.*axis = period > 0 ? cells / period : 1 / widest;
    return static_cast<int>(cells);
  };
  grid.cells = {lay(&Vector3d::x), lay(&Vector3d::y), lay(&Vector3d::z)};
  return grid;
}

std::unique_ptr<MeasureKernels> make_measure_kernels([[maybe_unused]] Device device,
                                                     std::span<const Vector3d> positions) {
#if STARLING_HAS_CUDA
  if (device == Device::gpu) return make_gpu_measure_kernels(positions);
#endif
  return std::make_unique<MeasureKernelsOn<primitives::CpuExecutor>>(positions);
}

}  // namespace starling::sim::detail
