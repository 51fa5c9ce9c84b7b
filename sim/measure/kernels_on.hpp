// The measurements' kernels, written once for every executor.
#pragma once

#include <algorithm>
#include <bit>

#include "primitives/compact/reduce_by_key.hpp"
#include "primitives/compact/select.hpp"
#include "primitives/memory/buffer.hpp"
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

struct IsMember {
  const std::uint32_t* group;
  std::uint32_t count;

  STARLING_INLINE bool operator()(std::uint32_t place) const {
    return place < count && group[place] != no_group;
  }
};

struct GroupOfMember {
  const std::uint32_t* group;
  const std::uint32_t* places;

  STARLING_INLINE std::uint32_t operator[](std::uint64_t member) const { return group[places[member]]; }
};

template <class Executor>
class MeasureKernelsOn final : public MeasureKernels {
  template <class T>
  using Buffer = primitives::Buffer<T>;
  using Place = Friends::Place;

 public:
  explicit MeasureKernelsOn(std::span<const Vector3d> positions) : position_(executor_, positions) {}

  /// The sums are of integers, and so do not depend on the order.
  void deposit(std::span<const double> masses, double total_mass, const PeriodicBox& box, int side,
               Stretch planes, std::complex<float>* contrast) override {
    constexpr double mesh_mass = 0x1p62;
    const Buffer<double> mass(executor_, masses);
    const std::size_t size = planes.size() * side * side;
    const double mean = 1 / std::pow(side, 3);
    const Buffer<std::uint64_t> meshes(executor_, 2 * size);
    meshes.clear();
    executor_.for_each(
        static_cast<Place>(2 * position_.size()),
        [=, x = position_.data(), m = mass.data(), sums = meshes.data()] STARLING_DEVICE(Place item) {
          const Vector3d at = box.wrapped(x[item / 2]);
          const double shift = 0.5 * (item % 2);
          const SplineWeights a(at.x / box.period.x * side + shift, side);
          const SplineWeights b(at.y / box.period.y * side + shift, side);
          const SplineWeights c(at.z / box.period.z * side + shift, side);
          const double share = m[item / 2] / total_mass * mesh_mass;
          for (int i = 0; i < 4; ++i) {
            for (int j = 0; j < 4 && planes.holds(a.cell[i]); ++j) {
              std::uint64_t* row =
                  sums + item % 2 * size + ((a.cell[i] - planes.first) * side + b.cell[j]) * side;
              for (int k = 0; k < 4; ++k)
                primitives::detail::atomic_add(
                    row + c.cell[k],
                    static_cast<std::uint64_t>(share * a.weight[i] * b.weight[j] * c.weight[k]));
            }
          }
        });
    const Buffer<float> parts(executor_, 2 * size);
    executor_.for_each(
        static_cast<Place>(size), [=, sums = meshes.data(), out = parts.data()] STARLING_DEVICE(Place cell) {
          for (std::size_t mesh = 0; mesh < 2; ++mesh)
            out[2 * std::size_t{cell} + mesh] =
                static_cast<float>(static_cast<double>(sums[mesh * size + cell]) / mesh_mass - mean);
        });
    executor_.download(contrast, parts.data(), parts.bytes());
  }

  Groups find_groups(std::span<const ParticleType> types, const LinkGrid& grid,
                     std::uint64_t least_members) override {
    const Buffer<Place> group(executor_, types.size());
    label_groups(types, grid, least_members, group.data());
    return list_members(group);
  }

  /// Each particle gets its group's root cell, or `no_group`.
  void label_groups(std::span<const ParticleType> types, const LinkGrid& grid, std::uint64_t least_members,
                    Place* group_of) {
    const auto count = static_cast<Place>(types.size());
    const Buffer<ParticleType> type(executor_, types);
    const Buffer<std::uint64_t> key(executor_, count);
    const Buffer<std::uint64_t> sorted_key(executor_, count);
    const Buffer<Place> order(executor_, count);
    const Buffer<Vector3d> sorted(executor_, count);
    const Buffer<Place> first(executor_, count + 1);
    const Buffer<Place> parent(executor_, count);
    Friends friends{grid, sorted.data(), key.data(), first.data(), parent.data(), 0, nullptr, 0, 0};
    const Vector3d* x = position_.data();
    const Place* from = order.data();

    // What is not dark goes last, as if in one more cell.
    const std::uint64_t beyond = friends.key_of({grid.cells.x, 0, 0});
    executor_.for_each(count, [=, out = key.data(), kind = type.data()] STARLING_DEVICE(Place i) {
      out[i] =
          kind[i] == ParticleType::halo ? friends.key_of(friends.cell_of(grid.box.wrapped(x[i]))) : beyond;
    });
    const auto bits = static_cast<unsigned>(std::bit_width(beyond));
    primitives::sort_pairs(key.data(), primitives::counting(Place{0}), count, sorted_key.data(), order.data(),
                           env_, primitives::SortOrder{0, bits});
    executor_.for_each(
        count, [=, out = sorted.data()] STARLING_DEVICE(Place i) { out[i] = grid.box.wrapped(x[from[i]]); });
    const auto dark = static_cast<Place>(std::ranges::count(types, ParticleType::halo));
    primitives::reduce_by_key(sorted_key.data(), primitives::counting(Place{0}), dark, key.data(),
                              first.data(), primitives::stored(number_.data(), count), primitives::Min{},
                              env_);
    friends.cells = number_.download().front();

    // The sorted keys are now spent, and their memory holds the index and the groups' sizes.
    auto* const index = reinterpret_cast<Place*>(sorted_key.data());
    Place* const size = index + count;
    friends.index = index;
    friends.index_shift = bits - std::min<unsigned>(bits, std::bit_width(friends.cells) - 1);
    friends.last_entry = static_cast<Place>(beyond >> friends.index_shift);
    executor_.for_each(friends.cells, [=, end = first.data() + friends.cells] STARLING_DEVICE(Place cell) {
      if (cell == 0) *end = dark;
      friends.parent[cell] = cell;
      size[cell] = 0;
      if (cell <= friends.last_entry)
        index[cell] = friends.first_from(std::uint64_t{cell} << friends.index_shift, 0, friends.cells);
    });
    for (const int reach : {1, 2}) {
      executor_.for_each(friends.cells,
                         [=] STARLING_DEVICE(Place cell) { friends.link_to_neighbours(cell, reach); });
      // Most pairs of the next pass are then seen to be joined at a glance.
      executor_.for_each(friends.cells, [=] STARLING_DEVICE(Place cell) {
        primitives::detail::store_relaxed(friends.parent + cell, friends.root_of(cell));
      });
    }

    executor_.for_each(friends.cells, [=] STARLING_DEVICE(Place cell) {
      primitives::detail::atomic_add(size + friends.root_of(cell),
                                     friends.first[cell + 1] - friends.first[cell]);
    });
    executor_.for_each(friends.cells, [=] STARLING_DEVICE(Place cell) {
      const Place root = friends.root_of(cell);
      const Place name = size[root] >= least_members ? root : no_group;
      for (Place i = friends.first[cell]; i < friends.first[cell + 1]; ++i) group_of[from[i]] = name;
    });
    executor_.for_each(count - dark, [=] STARLING_DEVICE(Place i) {
      const Place cell = friends.nearest_cell(friends.position[dark + i]);
      const Place root = cell == no_group ? no_group : friends.root_of(cell);
      group_of[from[dark + i]] = root != no_group && size[root] >= least_members ? root : no_group;
    });
    executor_.wait();
  }

 private:
  Groups list_members(const Buffer<Place>& group) {
    const auto count = static_cast<Place>(group.size());
    const Buffer<Place> places(executor_, count);
    primitives::select_if(primitives::counting(Place{0}), count, places.data(),
                          primitives::stored(number_.data(), count), IsMember{group.data(), count}, env_);
    const Place members = number_.download().front();
    if (members == 0) return {};
    const Buffer<Place> sorted_group(executor_, members);
    const Buffer<Place> sorted_places(executor_, members);
    primitives::sort_pairs(GroupOfMember{group.data(), places.data()}, places.data(), members,
                           sorted_group.data(), sorted_places.data(), env_,
                           primitives::SortOrder{0, static_cast<unsigned>(std::bit_width(count))});
    primitives::run_length_encode(sorted_group.data(), members, primitives::discard(), places.data(),
                                  primitives::stored(number_.data(), members), env_);
    Groups groups{sorted_places.download(), std::vector<Place>(number_.download().front())};
    executor_.download(groups.sizes.data(), places.data(), groups.sizes.size() * sizeof(Place));
    return groups;
  }

  Executor executor_;
  primitives::Environment<Executor> env_{executor_};
  Buffer<Vector3d> position_;
  Buffer<Place> number_{executor_, 1};
};

}  // namespace starling::sim::detail
