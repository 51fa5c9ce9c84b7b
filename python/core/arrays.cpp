#include "python/core/arrays.hpp"

#include <array>
#include <stdexcept>

#include "sim/exchange/device_block.hpp"

namespace starling::python {
namespace {

using sim::detail::Element;

Element element_of(const AnyArray& array, const std::string& name, bool may_be_whole) {
  const nb::dlpack::dtype type = array.dtype();
  const auto code = static_cast<nb::dlpack::dtype_code>(type.code);
  if (code == nb::dlpack::dtype_code::Bfloat && type.bits == 16) return Element::bfloat16;
  for (const Element element : {Element::float16, Element::float32, Element::float64}) {
    if (code == nb::dlpack::dtype_code::Float && type.bits == 8 * bytes_of(element)) return element;
  }
  for (const Element element : {Element::uint8, Element::uint16, Element::uint32, Element::uint64}) {
    const bool is_whole = code == nb::dlpack::dtype_code::Int || code == nb::dlpack::dtype_code::UInt;
    if (may_be_whole && is_whole && type.bits == 8 * bytes_of(element)) return element;
  }
  throw nb::type_error((name + " must hold floating-point numbers of 16, 32 or 64 bits").c_str());
}

sim::Device device_of(const AnyArray& array, const std::string& name) {
  if (array.device_type() == nb::device::cpu::value) return sim::Device::cpu;
  if (array.device_id() != sim::detail::current_gpu()) {
    throw std::invalid_argument(name + " is on GPU " + std::to_string(array.device_id()) +
                                ", which is not the current one");
  }
  return sim::Device::gpu;
}

}  // namespace

sim::detail::ArrayView view_of(const AnyArray& array, const std::string& name, bool may_be_whole) {
  return {array.data(),    element_of(array, name, may_be_whole), device_of(array, name), array.shape(0),
          array.stride(0), array.ndim() > 1 ? array.stride(1) : 0};
}

nb::capsule owner_of(std::shared_ptr<const void> owned) {
  using Owned = std::shared_ptr<const void>;
  return {new Owned(std::move(owned)), [](void* share) noexcept { delete static_cast<Owned*>(share); }};
}

Result::Result(std::size_t rows, std::size_t columns, Element element, sim::Device device)
    : rows_(rows),
      columns_(columns),
      block_(sim::detail::allocate_block(device, rows * columns * bytes_of(element))),
      output_{block_.get(), element, device} {}

nb::object Result::hand_over() const {
  const std::array shape{rows_, columns_};
  const std::size_t axes = columns_ > 1 ? 2 : 1;
  const nb::dlpack::dtype type = output_.element == Element::float32 ? nb::dtype<float>()
                                 : is_integer(output_.element)       ? nb::dtype<std::int64_t>()
                                                                     : nb::dtype<double>();
  if (output_.device == sim::Device::cpu) {
    return nb::ndarray<nb::numpy>(output_.data, axes, shape.data(), owner_of(block_), nullptr, type).cast();
  }
  return nb::ndarray<nb::array_api>(output_.data, axes, shape.data(), owner_of(block_), nullptr, type,
                                    nb::device::cuda::value, sim::detail::current_gpu())
      .cast();
}

}  // namespace starling::python
