// A periodic cube of complex numbers on the host, and its Fourier transform.
//
// Each rank has some of its planes of constant x. Of cells, those are a slab. Of waves, they are dealt out in
// turn by |x|, so a wave and its opposite lie on one rank, which is the same in a mesh of any size.
#pragma once

#include <array>
#include <climits>
#include <complex>
#include <cstddef>
#include <memory>

#include "sim/ranks/communicator.hpp"

namespace starling::sim::detail {

class Mesh {
 public:
  using Value = std::complex<float>;
  using Wave = std::array<int, 3>;  ///< Waves across the box, of either sign.

  /// Of zeros, which may be taken for cells or for waves.
  explicit Mesh(int side, const Communicator& ranks = {});

  /// The least from `side` on that is even and has no prime factor above 5.
  static int fast_side(int side);

  [[nodiscard]] int side() const { return side_; }
  [[nodiscard]] const Communicator& ranks() const { return ranks_; }
  /// The ranks' planes of cells.
  [[nodiscard]] const Slices& slabs() const { return slabs_; }
  /// Of this rank's slab.
  [[nodiscard]] std::size_t size() const { return slabs_.own().size() * side_ * side_; }

  /// Counted from the start of the slab; z runs fastest.
  [[nodiscard]] Value& operator[](std::size_t cell) const { return values_[cell]; }
  [[nodiscard]] Value& at(const Wave& wave) const {
    return values_[(slot_of_waves_[place_of(wave[0])] * side_ + place_of(wave[1])) * side_ +
                   place_of(wave[2])];
  }

  /// This rank's waves, but for the mean and the Nyquist planes. One thread takes all that have the same x.
  template <class Visit>
  void for_each_wave(const Visit& visit) const {
    const int most = (side_ - 1) / 2;
#pragma omp parallel for schedule(dynamic)
    for (int x = -most; x <= most; ++x) {
      for (int y = -most; y <= most && holder_of_waves(place_of(x)) == ranks_.rank(); ++y) {
        for (int z = -most; z <= most; ++z) {
          if (x != 0 || y != 0 || z != 0) visit(Wave{x, y, z});
        }
      }
    }
  }

  /// Sums of value exp(-i k x), and of value exp(i k x). Neither divides by the size.
  /// It saves lines to say that only the waves of a coarser mesh are `wanted`, or have been `filled` in.
  void to_waves(int wanted = INT_MAX);
  void to_cells(int filled = INT_MAX);

 private:
  [[nodiscard]] std::size_t place_of(int n) const { return static_cast<std::size_t>(n < 0 ? n + side_ : n); }
  [[nodiscard]] unsigned holder_of_waves(std::size_t plane) const {
    return std::min(plane, side_ - plane) % ranks_.size();
  }

  /// Along y or z, in the planes of waves. On the axes before it, only the lines within the `inner` side.
  void transform_planes(int axis, bool is_inverse, int inner);
  /// Along x. Planes of cells become planes of waves, or the reverse.
  void transform_across_planes(bool is_inverse);

  struct Free {
    void operator()(Value* values) const;
  };

  int side_;
  Communicator ranks_;
  Slices slabs_;
  std::vector<std::size_t> slot_of_waves_;  ///< Of each plane, on the rank that has it.
  std::unique_ptr<Value[], Free> values_;
};

inline int norm_of(const Mesh::Wave& n) { return n[0] * n[0] + n[1] * n[1] + n[2] * n[2]; }

}  // namespace starling::sim::detail
