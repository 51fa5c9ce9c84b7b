// A periodic cube of complex numbers on the host, and its Fourier transform.
#pragma once

#include <array>
#include <climits>
#include <complex>
#include <cstddef>
#include <memory>

namespace starling::sim::detail {

class Mesh {
 public:
  using Value = std::complex<float>;
  using Wave = std::array<int, 3>;  ///< Waves across the box. Either sign, or a cell's coordinates.

  /// Of zeros.
  explicit Mesh(int side);

  /// The least from `side` on that is even and has no prime factor above 5.
  static int fast_side(int side);

  [[nodiscard]] int side() const { return side_; }
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(side_) * side_ * side_; }

  /// z runs fastest.
  [[nodiscard]] Value& operator[](std::size_t cell) const { return values_[cell]; }
  [[nodiscard]] Value& at(const Wave& wave) const {
    const auto place = [&](int n) { return static_cast<std::size_t>(n < 0 ? n + side_ : n); };
    return values_[(place(wave[0]) * side_ + place(wave[1])) * side_ + place(wave[2])];
  }

  /// Sums of value exp(-i k x), and of value exp(i k x). Neither divides by the size.
  /// It saves lines to say that only the waves of a coarser mesh are `wanted`, or have been `filled` in.
  void to_waves(int wanted = INT_MAX);
  void to_cells(int filled = INT_MAX);

 private:
  /// The lines along one axis. On the axes before it, only those within the `inner` side.
  void transform(int axis, bool is_inverse, int inner);

  struct Free {
    void operator()(Value* values) const;
  };

  int side_;
  std::unique_ptr<Value[], Free> values_;
};

/// The waves that a mesh of this side holds, but for the mean and the Nyquist planes. One thread takes all
/// that have the same x.
template <class Visit>
void for_each_wave(int side, const Visit& visit) {
  const int most = (side - 1) / 2;
#pragma omp parallel for schedule(dynamic)
  for (int x = -most; x <= most; ++x) {
    for (int y = -most; y <= most; ++y) {
      for (int z = -most; z <= most; ++z) {
        if (x != 0 || y != 0 || z != 0) visit(Mesh::Wave{x, y, z});
      }
    }
  }
}

inline int norm_of(const Mesh::Wave& n) { return n[0] * n[0] + n[1] * n[1] + n[2] * n[2]; }

}  // namespace starling::sim::detail
