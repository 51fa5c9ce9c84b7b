// Runs the built-in gas scenes and compares them with their known answers.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "app/validate/plot.hpp"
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

enum class Bound : std::uint8_t { at_most, at_least };

struct Check {
  std::string what;
  double value;
  double limit;
  Bound bound = Bound::at_most;

  /// A NaN never passes.
  [[nodiscard]] bool passes() const { return bound == Bound::at_most ? value <= limit : value >= limit; }
};

struct Findings {
  std::size_t particles = 0;  ///< Of the largest run.
  std::vector<Check> checks;
  std::vector<Graph> graphs;
};

struct Problem {
  std::string_view name;  ///< Of its scene.
  Findings (*run)(const Conditions&);
};

std::span<const Problem> problems();

Findings validate_sound_wave(const Conditions& conditions);
Findings validate_gresho(const Conditions& conditions);
Findings validate_kelvin_helmholtz(const Conditions& conditions);
Findings validate_sod(const Conditions& conditions);
Findings validate_sedov(const Conditions& conditions);
Findings validate_noh(const Conditions& conditions);
Findings validate_evrard(const Conditions& conditions);
Findings validate_cloud_collapse(const Conditions& conditions);
Findings validate_planet_disc(const Conditions& conditions);
Findings validate_gas_galaxies(const Conditions& conditions);

}  // namespace starling::app
