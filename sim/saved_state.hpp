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

#include "sim/particles/particles.hpp"

namespace starling::sim {

struct SavedArray {
  std::shared_ptr<const void> owner;
  std::span<const std::byte> bytes;
};

/// The names and layouts are those of the checkpoint format.
struct SavedState {
  std::map<std::string, SavedArray> arrays;  ///< Each has an entry for every particle.
  std::map<std::string, std::vector<double>> numbers;

  [[nodiscard]] std::size_t size() const { return bytes_of("input_type").size(); }

  [[nodiscard]] std::span<const std::byte> bytes_of(const std::string& name) const {
    if (!arrays.contains(name)) throw std::runtime_error("the saved state has no " + name);
    return arrays.at(name).bytes;
  }

  template <class T>
  [[nodiscard]] std::span<const T> array(const std::string& name) const {
    const std::span<const std::byte> bytes = bytes_of(name);
    if (bytes.size() != size() * sizeof(T))
      throw std::runtime_error("the saved " + name + " has the wrong size");
    return {reinterpret_cast<const T*>(bytes.data()), size()};
  }

  [[nodiscard]] double number(const std::string& name) const {
    if (!numbers.contains(name) || numbers.at(name).size() != 1)
      throw std::runtime_error("the saved state has no " + name);
    return numbers.at(name).front();
  }

  /// In the order and units of the input, without the gas that sinks have swallowed. Any thread may call it.
  [[nodiscard]] Particles particles() const;
};

}  // namespace starling::sim
