// The measurements' kernels, written once for every executor.
#pragma once

#include <bit>

#include "primitives/compact/reduce_by_key.hpp"
#include "primitives/memory/buffer.hpp"
#include "primitives/scan/scan.hpp"
#include "primitives/sort/sort.hpp"
#include "sim/measure/friends.hpp"

namespace starling::sim::detail {

/// A point's four weights on one axis, and their cells.
struct SplineWeights {
  double weight[4];
  int cell[4];

  STARLING_INLINE SplineWeights(double x, int side) : weight{}, cell{} {
    const int below = static_cast<int>(x);
    const double t = x - below;
    const double u = 1 - t;
    weight[0] = u * u * u / 6;
    weight[1] = 2.0 / 3 + t * t * (t / 2 - 1);
    weight[2] = 2.0 / 3 + u * u * (u / 2 - 1);
    weight[3] = t * t * t / 6;
    for (int i = 0; i < 4; ++i) cell[i] = (below + i - 1 + side) % side;
  }
};

template <class Executor>
class MeasureKernelsOn final : public MeasureKernels {
  template <class T>
  using Buffer = primitives::Buffer<T>;
  using Place = Friends::Place;

 public:
  std::vector<std::uint64_t> deposit(std::span<const Vector3d> positions, std::span<const double> masses,
                                     double total_mass, const PeriodicBox& box, int side) override {
    const Buffer<Vector3d> position(executor_, positions);
    const Buffer<double> mass(executor_, masses);
    const std::size_t size = static_cast<std::size_t>(side) * side * side;
    const Buffer<std::uint64_t> meshes(executor_, 2 * size);
    meshes.clear();
    executor_.for_each(
        static_cast<Place>(2 * positions.size()),
        [=, x = position.data(), m = mass.data(), sums = meshes.data()] STARLING_DEVICE(Place item) {
          const Vector3d at = box.wrapped(x[item / 2]);
          const double shift = 0.5 * (item % 2);
          const SplineWeights a(at.x / box.period.x * side + shift, side);
          const SplineWeights b(at.y / box.period.y * side + shift, side);
          const SplineWeights c(at.z / box.period.z * side + shift, side);
          const double share = m[item / 2] / total_mass * mesh_mass;
          for (int i = 0; i < 4; ++i) {
            for (int j = 0; j < 4; ++j) {
              std::uint64_t* row =
                  sums + item % 2 * size + (static_cast<std::size_t>(a.cell[i]) * side + b.cell[j]) * side;
              for (int k = 0; k < 4; ++k)
                primitives::detail::atomic_add(
                    row + c.cell[k],
                    static_cast<std::uint64_t>(share * a.weight[i] * b.weight[j] * c.weight[k]));
            }
          }
        });
    return meshes.download();
  }

  std::vector<std::uint32_t> find_friends(std::span<const Vector3d> positions, std::size_t linked,
                                          const LinkGrid& grid) override {
    const auto count = static_cast<Place>(linked);
    const Buffer<Vector3d> given(executor_, positions);
    const Buffer<std::uint64_t> key(executor_, count);
    const Buffer<std::uint64_t> sorted_key(executor_, count);
    const Buffer<Place> order(executor_, count);
    const Buffer<Vector3d> sorted(executor_, count);
    const Buffer<Place> first(executor_, count + 1);
    const Buffer<Place> parent(executor_, count + 1);
    const Buffer<Place> least(executor_, count);
    const Buffer<Place> group(executor_, positions.size());
    const Buffer<Place> occupied(executor_, 1);
    Friends friends{grid, sorted.data(), key.data(), first.data(), parent.data(), 0};
    const Vector3d* x = given.data();
    const Place* from = order.data();
    Place* label = least.data();
    Place* group_of = group.data();

    executor_.for_each(count, [=, out = key.data()] STARLING_DEVICE(Place i) {
      out[i] = friends.key_of(friends.cell_of(grid.box.wrapped(x[i])));
    });
    primitives::SortOrder bits;
    bits.end_bit = static_cast<unsigned>(std::bit_width(friends.key_of({grid.cells.x, 0, 0})));
    primitives::sort_pairs(key.data(), primitives::counting(Place{0}), count, sorted_key.data(), order.data(),
                           env_, bits);
    executor_.for_each(
        count, [=, out = sorted.data()] STARLING_DEVICE(Place i) { out[i] = grid.box.wrapped(x[from[i]]); });
    parent.clear();
    primitives::run_length_encode(sorted_key.data(), count, key.data(), parent.data(),
                                  primitives::StoredCount<Place>{occupied.data(), count}, env_);
    friends.cells = occupied.download().front();
    primitives::exclusive_scan(parent.data(), friends.cells + 1, first.data(), Place{0}, primitives::Sum{},
                               env_);

    executor_.for_each(friends.cells, [=] STARLING_DEVICE(Place cell) {
      friends.parent[cell] = cell;
      label[cell] = no_group;
    });
    for (const int reach : {1, 2})
      executor_.for_each(friends.cells,
                         [=] STARLING_DEVICE(Place cell) { friends.link_to_neighbours(cell, reach); });

    // The sort is stable, so a cell's first point has its least place.
    executor_.for_each(friends.cells, [=] STARLING_DEVICE(Place cell) {
      primitives::detail::atomic_min(label + friends.root_of(cell), from[friends.first[cell]]);
    });
    executor_.for_each(friends.cells, [=] STARLING_DEVICE(Place cell) {
      const Place name = label[friends.root_of(cell)];
      for (Place i = friends.first[cell]; i < friends.first[cell + 1]; ++i) group_of[from[i]] = name;
    });
    executor_.for_each(static_cast<Place>(positions.size() - linked), [=] STARLING_DEVICE(Place i) {
      const Place cell = friends.nearest_cell(grid.box.wrapped(x[count + i]));
      group_of[count + i] = cell == no_group ? no_group : label[friends.root_of(cell)];
    });
    return group.download();
  }

 private:
  Executor executor_;
  primitives::Environment<Executor> env_{executor_};
};

}  // namespace starling::sim::detail
