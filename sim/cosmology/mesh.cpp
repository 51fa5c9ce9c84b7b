#include "sim/cosmology/mesh.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <unsupported/Eigen/FFT>
#include <vector>

namespace starling::sim::detail {

// The system's pages are zero already, and so are first touched by the threads that use them.
Mesh::Mesh(int side) : side_(side), values_(static_cast<Value*>(std::calloc(size(), sizeof(Value)))) {
  if (!values_) throw std::bad_alloc();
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

void Mesh::transform(bool is_inverse) {
  const auto n = static_cast<std::size_t>(side_);
  constexpr std::size_t batch = 16;  // neighbouring lines, which share their cache lines
  for (const auto& strides : {std::array<std::size_t, 3>{1, n, n * n}, {n, 1, n * n}, {n * n, 1, n}}) {
    const std::size_t along = strides[0];
    const std::size_t across = strides[1];
#pragma omp parallel for schedule(dynamic)
    for (std::size_t plane = 0; plane < n; ++plane) {
      Eigen::FFT<float> fft({}, Eigen::FFT<float>::Unscaled);
      std::vector<Value> in(batch * n);
      std::vector<Value> out(batch * n);
      for (std::size_t first = 0; first < n; first += batch) {
        Value* const corner = values_.get() + plane * strides[2] + first * across;
        const std::size_t lines = std::min(batch, n - first);
        for (std::size_t i = 0; i < n; ++i) {
          for (std::size_t line = 0; line < lines; ++line)
            in[line * n + i] = corner[i * along + line * across];
        }
        for (std::size_t line = 0; line < lines; ++line)
          is_inverse ? fft.inv(&out[line * n], &in[line * n], side_)
                     : fft.fwd(&out[line * n], &in[line * n], side_);
        for (std::size_t i = 0; i < n; ++i) {
          for (std::size_t line = 0; line < lines; ++line)
            corner[i * along + line * across] = out[line * n + i];
        }
      }
    }
  }
}

}  // namespace starling::sim::detail
