#include "sim/cosmology/mesh.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <unsupported/Eigen/FFT>
#include <vector>

#include "sim/host/huge_pages.hpp"

namespace starling::sim::detail {
namespace {

/// One number from each of several lines. Eigen's transform takes any scalar, and so does them side by side.
struct Lines {
  static constexpr std::size_t count = 8;
  using Floats = Eigen::Array<float, count, 1>;

  Floats of_line = Floats::Zero();

  Lines() = default;
  explicit Lines(const Floats& floats) : of_line(floats) {}
  // NOLINTNEXTLINE(google-explicit-constructor): the FFT mixes them with plain numbers
  Lines(double all) : of_line(Floats::Constant(static_cast<float>(all))) {}

  Lines& operator+=(const Lines& other) { return *this = *this + other; }
  Lines& operator-=(const Lines& other) { return *this = *this - other; }
  Lines& operator*=(const Lines& other) { return *this = *this * other; }
  friend Lines operator+(const Lines& a, const Lines& b) { return Lines(a.of_line + b.of_line); }
  friend Lines operator-(const Lines& a, const Lines& b) { return Lines(a.of_line - b.of_line); }
  friend Lines operator*(const Lines& a, const Lines& b) { return Lines(a.of_line * b.of_line); }
  friend Lines operator-(const Lines& a) { return Lines(-a.of_line); }
};

}  // namespace

// The system's pages are zero already, and so are first touched by the threads that use them.
Mesh::Mesh(int side) : side_(side), values_(static_cast<Value*>(std::calloc(size(), sizeof(Value)))) {
  if (!values_) throw std::bad_alloc();
  ask_for_huge_pages(values_.get(), size() * sizeof(Value));
}

void Mesh::Free::operator()(Value* values) const { std::free(values); }

int Mesh::fast_side(int side) {
  for (side += side % 2;; side += 2) {
    int rest = side;
    for (const int prime : {2, 3, 5}) {
      while (rest % prime == 0) rest /= prime;
    }
    if (rest == 1) return side;
  }
}

void Mesh::to_waves(int wanted) {
  for (const int axis : {0, 1, 2}) transform(axis, false, wanted);
}

void Mesh::to_cells(int filled) {
  for (const int axis : {2, 1, 0}) transform(axis, true, filled);
}

void Mesh::transform(int axis, bool is_inverse, int inner) {
  const auto n = static_cast<std::size_t>(side_);
  const std::size_t along = axis == 0 ? n * n : axis == 1 ? n : 1;
  const std::size_t across = axis == 2 ? n : 1;
  const std::size_t between_planes = axis == 0 ? n : n * n;
  const auto is_inner = [&](std::size_t cell) {
    return 2 * std::min(cell, n - cell) <= static_cast<std::size_t>(inner);
  };
#pragma omp parallel
  {
    Eigen::FFT<Lines> fft({}, Eigen::FFT<Lines>::Unscaled);
    std::vector<std::complex<Lines>> in(n);
    std::vector<std::complex<Lines>> out(n);
#pragma omp for schedule(dynamic)
    for (std::size_t plane = 0; plane < n; ++plane) {
      if (axis > 0 && !is_inner(plane)) continue;
      for (std::size_t first = 0; first < n; first += Lines::count) {
        const auto lines = static_cast<Eigen::Index>(std::min(Lines::count, n - first));
        if (axis == 2 && !is_inner(first) && !is_inner(first + lines - 1)) continue;
        Value* const corner = values_.get() + plane * between_planes + first * across;
        for (std::size_t i = 0; i < n; ++i) {
          Lines real = 0;
          Lines imaginary = 0;
          for (Eigen::Index line = 0; line < lines; ++line) {
            real.of_line[line] = corner[i * along + line * across].real();
            imaginary.of_line[line] = corner[i * along + line * across].imag();
          }
          in[i] = {real, imaginary};
        }
        is_inverse ? fft.inv(out.data(), in.data(), side_) : fft.fwd(out.data(), in.data(), side_);
        for (std::size_t i = 0; i < n; ++i) {
          const Lines real = out[i].real();
          const Lines imaginary = out[i].imag();
          for (Eigen::Index line = 0; line < lines; ++line)
            corner[i * along + line * across] = {real.of_line[line], imaginary.of_line[line]};
        }
      }
    }
  }
}

}  // namespace starling::sim::detail
