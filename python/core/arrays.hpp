// Between Python's arrays and Starling's views of them.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <memory>
#include <string>

#include "sim/particles/array_view.hpp"

namespace starling::python {

namespace nb = nanobind;

using AnyArray = nb::ndarray<nb::ro>;

/// Of one or two axes. Throws, with its name, for a type or a device that cannot be read. Whole numbers must
/// not be negative.
sim::detail::ArrayView view_of(const AnyArray& array, const std::string& name, bool may_be_whole = false);

/// Keeps `owned` alive for Python.
nb::capsule owner_of(std::shared_ptr<const void> owned);

/// Room for a result, which needs the GIL only when it is handed over.
class Result {
 public:
  Result(std::size_t rows, std::size_t columns, sim::detail::Element element, sim::Device device);

  [[nodiscard]] const sim::detail::OutputArray& output() const { return output_; }

  /// A NumPy array on the host, and on a GPU an object that speaks DLPack.
  [[nodiscard]] nb::object hand_over() const;

 private:
  std::size_t rows_;
  std::size_t columns_;
  std::shared_ptr<void> block_;
  sim::detail::OutputArray output_;
};

}  // namespace starling::python
