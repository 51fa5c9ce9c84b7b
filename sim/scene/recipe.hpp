// Everything that scene keys can set: what a scene says before any particle is read or made.
#pragma once

#include <cstdint>
#include <string>

#include "sim/settings.hpp"

namespace starling::sim {

struct Recipe {
  std::string input_file;
  std::string model;
  std::uint64_t count = 100'000;
  std::uint64_t seed = 1;

  Settings settings;
  double end_time = 0;         ///< Meant only when its key is given.
  double output_interval = 0;  ///< Zero asks for the first and last state only.
};

}  // namespace starling::sim
