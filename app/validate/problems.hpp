// Runs the built-in gas scenes and compares them with their known answers.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "app/plot/plot.hpp"
#include "sim/device.hpp"

namespace starling::app {

/// Small problems take seconds on a CPU, and have looser limits where resolution matters.
enum class ProblemSize : std::uint8_t { small, full };

struct Conditions {
  sim::Device device = sim::Device::cpu;
  ProblemSize size = ProblemSize::small;
  std::vector<std::string> overrides;  ///< Scene keys, which win over the problem's own.

  template <class T>
  [[nodiscard]] T by_size(const T& small, const T& full) const {
    return size == ProblemSize::small ? small : full;
  }
};

/// A figure with no bound is only reported: nobody has published what a code should reach.
enum class Bound : std::uint8_t { at_most, at_least, none };

struct Check {
  std::string what;
  double value;
  double limit;
  Bound bound = Bound::at_most;
  std::optional<double> with_default_kernel = {};  ///< Where the problem takes another.

  /// A NaN never passes.
  [[nodiscard]] bool passes() const {
    return bound == Bound::none      ? !std::isnan(value)
           : bound == Bound::at_most ? value <= limit
                                     : value >= limit;
  }
};

struct Findings {
  std::size_t particles = 0;  ///< Of the largest run.
  std::vector<Check> checks;
  std::vector<Graph> graphs;
};

struct Problem {
  std::string_view name;
  Findings (*run)(const Conditions&);
  std::string_view scene = name;

  /// Runs it again with the default kernel, unless it has that or the conditions choose one.
  [[nodiscard]] Findings run_with_both_kernels(const Conditions& conditions) const;
};

std::span<const Problem> problems();

Findings validate_sound_wave(const Conditions& conditions);
Findings validate_gresho(const Conditions& conditions);
Findings validate_kelvin_helmholtz(const Conditions& conditions);
Findings validate_even_kelvin_helmholtz(const Conditions& conditions);
Findings validate_square(const Conditions& conditions);
Findings validate_sod(const Conditions& conditions);
Findings validate_sedov(const Conditions& conditions);
Findings validate_noh(const Conditions& conditions);
Findings validate_evrard(const Conditions& conditions);
Findings validate_cloud_collapse(const Conditions& conditions);
Findings validate_planet_disc(const Conditions& conditions);
Findings validate_gas_galaxies(const Conditions& conditions);

}  // namespace starling::app
