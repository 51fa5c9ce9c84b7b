// The parts of measurements that run on the GPU or the CPU. They keep a copy of the positions, take the
// host's other arrays, and wait.
#pragma once

#include <complex>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sim/device.hpp"
#include "sim/particles/periodic_box.hpp"
#include "sim/particles/types.hpp"

namespace starling::sim::detail {

inline constexpr std::uint32_t no_group = UINT32_MAX;

/// Cubic cells, or nearly so, that are small enough for all in one to be friends.
struct LinkGrid {
  PeriodicBox box;
  Vector3d corner;
  Vector3d cells_per_length;
  Vector<int> cells;
  double link;

  static LinkGrid over(const Box<double>& bounds, const PeriodicBox& box, double link);
};

struct Groups {
  std::vector<std::uint32_t> members;  ///< One group's places after another's, each group's rising.
  std::vector<std::uint32_t> sizes;
};

class MeasureKernels {
 public:
  MeasureKernels() = default;
  MeasureKernels(const MeasureKernels&) = delete;
  MeasureKernels& operator=(const MeasureKernels&) = delete;
  virtual ~MeasureKernels() = default;

  /// Spreads the masses by the cubic spline, and stores the density contrast over the number of cells. The
  /// imaginary parts are those of a second mesh, which lies half a cell before the first on every axis. Only
  /// these planes of x are stored.
  virtual void deposit(std::span<const double> masses, double total_mass, const PeriodicBox& box, int side,
                       Stretch planes, std::complex<float>* contrast) = 0;

  /// Chains of friends among the dark matter, with at least `least_members`. Any other particle joins the
  /// nearest dark one within a link.
  virtual Groups find_groups(std::span<const ParticleType> types, const LinkGrid& grid,
                             std::uint64_t least_members) = 0;
};

std::unique_ptr<MeasureKernels> make_measure_kernels(Device device, std::span<const Vector3d> positions);
std::unique_ptr<MeasureKernels> make_gpu_measure_kernels(std::span<const Vector3d> positions);

}  // namespace starling::sim::detail
