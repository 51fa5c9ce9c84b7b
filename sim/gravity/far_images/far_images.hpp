// The Ewald term: the gravity of the periodic images that the tree walk leaves out. It takes Chebyshev
// moments of the masses, applies the kernel of far_image_kernel.hpp, and expands the result in coarse cells.
#pragma once

#include <numbers>

#include "primitives/compact/select.hpp"
#include "primitives/memory/arena.hpp"
#include "sim/courier/courier.hpp"
#include "sim/gravity/far_images/box_moments.hpp"
#include "sim/gravity/far_images/far_image_cells.hpp"
#include "sim/stages/stage.hpp"

namespace starling::sim::detail {

class FarImages {
 public:
  FarImages(primitives::Memory& memory, Index particles, const PeriodicBox& box) : storage_(memory) {
    constexpr Index most_parts = 512;
    constexpr Index smallest_part = 128;
    const Index parts = minimum(particles / smallest_part + 1, most_parts);
    moments_.tiling.widest = static_cast<float>(box.shortest_period() / 16);
    moments_.scale = {2 / box.period.x, 2 / box.period.y, 2 / box.period.z};
    moments_.parts = parts;
    moments_.part_moments = storage_.allocate<double>(std::size_t{parts} * far_image_terms);
    totals_ = storage_.allocate<double>(far_image_terms);
    kernel_ = storage_.allocate_copy<double>(far_image_kernel(box));

    using Cells = FarImageCells;
    const auto radius = static_cast<float>(box.longest_period() / Cells::side);
    cells_ = {1.0 / Cells::side * box.period,
              radius,
              4 * std::numbers::pi / box.volume(),
              storage_.allocate_copy<AxisTerms<double>>(Cells::basis_for(box.period, radius)),
              storage_.allocate<double>(far_image_terms),
              storage_.allocate<double>(z_sums),
              storage_.allocate<double>(y_sums),
              totals_,
              storage_.allocate<StoredLocal>(Cells::count)};
  }

  [[nodiscard]] std::vector<Room> rooms(const TreeArrays& tree) {
    return {room_for(tiles_, tree.leaf_capacity), room_for(tile_count_, 1)};
  }

  /// `ranks` is null for a single one.
  template <class Env>
  void find_series(const FmmArrays& gravity, const Env& env, Ranks* ranks) const {
    auto& executor = env.executor();
    BoxMoments moments = moments_;
    moments.gravity = gravity;
    moments.tiling.tree = gravity.tree;
    moments.tiles = {tiles_, {tile_count_, gravity.tree.leaf_capacity}};
    primitives::select_if(primitives::counting<Index>(0), gravity.tree.nodes(), tiles_,
                          primitives::stored(tile_count_, gravity.tree.leaf_capacity), moments.tiling, env);
    executor.for_each(moments.parts * far_image_order, [=] STARLING_DEVICE(Index item) {
      moments.gather(item / far_image_order, item % far_image_order);
    });
    executor.for_each(far_image_terms, [moments, totals = totals_]
                      STARLING_DEVICE(Index term) { totals[term] = moments.add_up_parts(term); });
    if (ranks != nullptr) add_up_ranks(*ranks, executor.memory());

    const FarImageCells cells = cells_;
    executor.for_each(far_image_terms,
                      [cells, totals = totals_, kernel = kernel_] STARLING_DEVICE(Index term) {
                        double sum = 0;
                        for (Index number = 0; number < far_image_partners; ++number)
                          sum += kernel[number * far_image_terms + term] *
                                 totals[FarImageTerm::at(term).partner(number).index()];
                        cells.coefficients[term] = sum;
                      });
    executor.for_each(z_sums, [=] STARLING_DEVICE(Index item) { cells.sum_along_z(item); });
    executor.for_each(y_sums, [=] STARLING_DEVICE(Index item) { cells.sum_along_y(item); });
    executor.for_each(FarImageCells::count, [=] STARLING_DEVICE(Index cell) { cells.sum_along_x(cell); });
  }

  /// From the last series.
  template <class Executor>
  void add_gravity(const ParticleArrays& particles, const Subset& targets, Executor& executor) const {
    executor.for_each(targets.count, [targets, cells = cells_, position = particles.position,
                                      gravity = particles.gravity] STARLING_DEVICE(Index place) {
      StoredGravity field = gravity[targets[place]];
      cells.add_to(field, position[targets[place]]);
      gravity[targets[place]] = field;
    });
  }

 private:
  static constexpr Index z_sums = far_image_order * far_image_order * FarImageCells::z_rows;
  static constexpr Index y_sums = far_image_order * FarImageCells::y_rows * FarImageCells::z_rows;

  void add_up_ranks(Ranks& ranks, primitives::Memory& memory) const {
    std::vector<double> totals(far_image_terms);
    for (std::size_t term = 0;
         const double part : ranks.gather_rows(downloaded(memory, totals_, far_image_terms)))
      totals[term++ % far_image_terms] += part;
    memory.upload(totals_, totals.data(), far_image_terms * sizeof(double));
  }

  simt::Arena storage_;
  BoxMoments moments_{};
  FarImageCells cells_{};
  double* totals_;
  const double* kernel_;
  Index* tiles_ = nullptr;
  Index* tile_count_ = nullptr;
};

}  // namespace starling::sim::detail
