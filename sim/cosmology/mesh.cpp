#include "sim/cosmology/mesh.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <ranges>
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

/// Transforms a few neighbouring lines at a time. No line's result depends on the others.
class LineTransform {
 public:
  LineTransform(std::size_t side, bool is_inverse) : is_inverse_(is_inverse), in_(side), out_(side) {}

  /// `along` and `across` are the strides within a line and between two.
  void operator()(Mesh::Value* corner, std::size_t along, std::size_t across, std::size_t count) {
    const auto lines = static_cast<Eigen::Index>(std::min(Lines::count, count));
    for (std::size_t i = 0; i < in_.size(); ++i) {
      Lines real = 0;
      Lines imaginary = 0;
      for (Eigen::Index line = 0; line < lines; ++line) {
        real.of_line[line] = corner[i * along + line * across].real();
        imaginary.of_line[line] = corner[i * along + line * across].imag();
      }
      in_[i] = {real, imaginary};
    }
    is_inverse_ ? fft_.inv(out_.data(), in_.data(), std::ssize(in_))
                : fft_.fwd(out_.data(), in_.data(), std::ssize(in_));
    for (std::size_t i = 0; i < in_.size(); ++i) {
      const Lines real = out_[i].real();
      const Lines imaginary = out_[i].imag();
      for (Eigen::Index line = 0; line < lines; ++line)
        corner[i * along + line * across] = {real.of_line[line], imaginary.of_line[line]};
    }
  }

 private:
  bool is_inverse_;
  Eigen::FFT<Lines> fft_{{}, Eigen::FFT<Lines>::Unscaled};
  std::vector<std::complex<Lines>> in_;
  std::vector<std::complex<Lines>> out_;
};

/// Of `side` planes, each with this many rows of `side` values.
void transform_along_x(Mesh::Value* values, std::size_t side, std::size_t rows, bool is_inverse) {
#pragma omp parallel
  {
    LineTransform transform(side, is_inverse);
#pragma omp for schedule(dynamic)
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t first = 0; first < side; first += Lines::count)
        transform(values + row * side + first, rows * side, 1, side - first);
    }
  }
}

using Pieces = std::vector<std::vector<std::span<Mesh::Value>>>;

void transpose(const Communicator& ranks, const Pieces& from, const Pieces& to) {
  std::vector<Mesh::Value> values;
  std::vector<std::size_t> sent(ranks.size());
  std::vector<std::size_t> received(ranks.size());
  for (unsigned rank = 0; rank < ranks.size(); ++rank) {
    for (const std::span piece : from[rank]) {
      values.insert(values.end(), piece.begin(), piece.end());
      sent[rank] += piece.size();
    }
    for (const std::span piece : to[rank]) received[rank] += piece.size();
  }
  values = ranks.all_to_all<Mesh::Value>(values, sent, received);
  auto next = values.cbegin();
  for (const std::span piece : to | std::views::join)
    next = std::ranges::copy_n(next, std::ssize(piece), piece.begin()).in;
}

}  // namespace

Mesh::Mesh(int side, const Communicator& ranks)
    : side_(side), ranks_(ranks), slabs_(ranks.even_slices(side)), slot_of_waves_(side) {
  std::vector<std::size_t> planes(ranks.size());
  for (std::size_t plane = 0; plane < slot_of_waves_.size(); ++plane)
    slot_of_waves_[plane] = planes[holder_of_waves(plane)]++;
  const std::size_t room = std::max(planes[ranks.rank()] * side * side, size() + 1);
  // The system's pages are zero already, and so are first touched by the threads that use them.
  values_.reset(static_cast<Value*>(std::calloc(room, sizeof(Value))));
  if (!values_) throw std::bad_alloc();
  ask_for_huge_pages(values_.get(), room * sizeof(Value));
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
  transform_across_planes(false);
  for (const int axis : {1, 2}) transform_planes(axis, false, wanted);
}

void Mesh::to_cells(int filled) {
  for (const int axis : {2, 1}) transform_planes(axis, true, filled);
  transform_across_planes(true);
}

void Mesh::transform_planes(int axis, bool is_inverse, int inner) {
  const auto n = static_cast<std::size_t>(side_);
  const std::size_t along = axis == 1 ? n : 1;
  const std::size_t across = n / along;
  const auto is_inner = [&](std::size_t cell) {
    return 2 * std::min(cell, n - cell) <= static_cast<std::size_t>(inner);
  };
#pragma omp parallel
  {
    LineTransform transform(n, is_inverse);
#pragma omp for schedule(dynamic)
    for (std::size_t plane = 0; plane < n; ++plane) {
      if (holder_of_waves(plane) != ranks_.rank() || !is_inner(plane)) continue;
      for (std::size_t first = 0; first < n; first += Lines::count) {
        if (axis == 1 || is_inner(first) || is_inner(std::min(first + Lines::count, n) - 1))
          transform(&values_[slot_of_waves_[plane] * n * n + first * across], along, across, n - first);
      }
    }
  }
}

/// Each rank takes a few rows of every plane at a time, and hands them on to the planes' next holders.
void Mesh::transform_across_planes(bool is_inverse) {
  const auto n = static_cast<std::size_t>(side_);
  if (ranks_.is_alone()) return transform_along_x(values_.get(), n, n, is_inverse);

  using Planes = std::vector<std::vector<std::size_t>>;  // of each rank
  Planes before(ranks_.size());
  Planes after(ranks_.size());
  for (std::size_t plane = 0; plane < n; ++plane) {
    before[slabs_.holder_of(plane)].push_back(plane);
    after[holder_of_waves(plane)].push_back(plane);
  }
  if (is_inverse) std::swap(before, after);

  constexpr std::size_t batches = 8;
  for (std::size_t batch = 0; batch < batches; ++batch) {
    const std::size_t start = batch * n / batches;
    const Slices rows = ranks_.even_slices((batch + 1) * n / batches - start);
    const std::size_t width = rows.own().size() * n;
    std::vector<Value> lines(n * width);
    // Both list the pieces of a message to or from each rank.
    const auto own_planes = [&](const Planes& planes) {
      Pieces pieces(ranks_.size());
      for (unsigned rank = 0; rank < ranks_.size(); ++rank) {
        for (std::size_t slot = 0; slot < planes[ranks_.rank()].size(); ++slot)
          pieces[rank].emplace_back(values_.get() + (slot * n + start + rows.bounds[rank]) * n,
                                    (rows.bounds[rank + 1] - rows.bounds[rank]) * n);
      }
      return pieces;
    };
    const auto own_rows = [&](const Planes& planes) {
      Pieces pieces(ranks_.size());
      for (unsigned rank = 0; rank < ranks_.size(); ++rank) {
        for (const std::size_t plane : planes[rank])
          pieces[rank].emplace_back(lines.data() + plane * width, width);
      }
      return pieces;
    };
    transpose(ranks_, own_planes(before), own_rows(before));
    transform_along_x(lines.data(), n, rows.own().size(), is_inverse);
    transpose(ranks_, own_rows(after), own_planes(after));
  }
}

}  // namespace starling::sim::detail
