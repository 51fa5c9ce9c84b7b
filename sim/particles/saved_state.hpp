// All that a simulation carries from one step to the next, on the host and in the solver's own order and
// units. It is cheap to take and to copy, outlives the simulation, and suits either back end.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "sim/particles/internal_units.hpp"

namespace starling::sim::detail {

struct SavedArray {
  std::shared_ptr<const void> owner;
  std::span<const std::byte> bytes;

  template <class T>
  static SavedArray of(std::vector<T> values) {
    const auto held = std::make_shared<const std::vector<T>>(std::move(values));
    return {held, std::as_bytes(std::span(*held))};
  }

  template <class T>
  [[nodiscard]] std::span<const T> as() const {
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
};

/// The names are those of the checkpoint format.
struct SavedState {
  std::map<std::string, SavedArray, std::less<>> arrays;  ///< By field, with an entry for each slot in use.
  /// Doubles in the user's units, by origin. Forces need only single precision, so the device holds exact
  /// masses only where they change, and then this is empty.
  SavedArray input_masses;
  std::map<std::string, std::vector<double>> numbers;
  /// Each has a stretch of the slots, and another of the input's masses. "owned" counts its own slots.
  Communicator ranks;

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(number("owned")); }

  [[nodiscard]] std::span<const std::byte> bytes_of(std::string_view name, std::size_t bytes_each) const {
    const auto found = arrays.find(name);
    if (found == arrays.end()) throw std::runtime_error("the saved state has no " + std::string(name));
    if (found->second.bytes.size() != size() * bytes_each)
      throw std::runtime_error("the saved " + found->first + " has the wrong size");
    return found->second.bytes;
  }

  template <class T>
  [[nodiscard]] std::span<const T> array(std::string_view name) const {
    return {reinterpret_cast<const T*>(bytes_of(name, sizeof(T)).data()), size()};
  }

  [[nodiscard]] double number(const std::string& name) const {
    if (!numbers.contains(name) || numbers.at(name).size() != 1)
      throw std::runtime_error("the saved state has no " + name);
    return numbers.at(name).front();
  }

  [[nodiscard]] InternalUnits units() const {
    const bool expands = numbers.contains("unit.scale_factor");
    return {number("unit.length"), number("unit.mass"), number("unit.velocity"),
            expands ? number("unit.scale_factor") : 0, expands ? number("unit.gamma") : 0};
  }
};

}  // namespace starling::sim::detail
