// The parts of measurements that run on the GPU or the CPU. Each takes the host's arrays, and waits.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sim/device.hpp"
#include "sim/particles/periodic_box.hpp"

namespace starling::sim::detail {

inline constexpr std::uint32_t no_group = UINT32_MAX;

/// Cubic cells, or nearly so, that are small enough for all in one to be friends.
struct LinkGrid {
  PeriodicBox box;
  Vector3d corner;
  Vector3d cells_per_length;
  Vector<int> cells;
  double link;
};

class MeasureKernels {
 public:
  /// The whole mass on a mesh.
  static constexpr double mesh_mass = 0x1p62;

  MeasureKernels() = default;
  MeasureKernels(const MeasureKernels&) = delete;
  MeasureKernels& operator=(const MeasureKernels&) = delete;
  virtual ~MeasureKernels() = default;

  /// Spreads the masses by the cubic spline, in integers, whose sums do not depend on the order. Gives two
  /// meshes: the second's points lie half a cell before the first's on every axis.
  virtual std::vector<std::uint64_t> deposit(std::span<const Vector3d> positions,
                                             std::span<const double> masses, double total_mass,
                                             const PeriodicBox& box, int side) = 0;

  /// For each of the first `linked` points, the least place of any that a chain of friends joins it to. Each
  /// of the others gets that of the nearest such point within a link, or `no_group`.
  virtual std::vector<std::uint32_t> find_friends(std::span<const Vector3d> positions, std::size_t linked,
                                                  const LinkGrid& grid) = 0;
};

std::unique_ptr<MeasureKernels> make_measure_kernels(Device device);
std::unique_ptr<MeasureKernels> make_gpu_measure_kernels();

}  // namespace starling::sim::detail
