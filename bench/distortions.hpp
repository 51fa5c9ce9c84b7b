// Geometries that are hard for a tree, made from any scene of about unit size.
#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "sim/math/vector.hpp"

namespace starling::bench {

using sim::Vector3d;
using Distortion = Vector3d (*)(std::size_t particle, const Vector3d& position);

inline const std::map<std::string, Distortion>& distortions() {
  static const std::map<std::string, Distortion> all{
      {"none", [](std::size_t, const Vector3d& at) { return at; }},
      {"point", [](std::size_t i, const Vector3d& at) { return i < 100'000 ? Vector3d{0.3, 0.2, 0.1} : at; }},
      {"line", [](std::size_t, const Vector3d& at) { return Vector3d{at.x, 0, 0}; }},
      {"plane", [](std::size_t, const Vector3d& at) { return Vector3d{at.x, at.y, 0}; }},
      {"outlier", [](std::size_t i, const Vector3d& at) { return i == 0 ? Vector3d{1e9, 0, 0} : at; }},
      {"offset", [](std::size_t, const Vector3d& at) { return at + Vector3d{1e6, -1e6, 1e6}; }},
      {"twins",
       [](std::size_t i, const Vector3d& at) { return i % 2 == 0 ? at + Vector3d{0, 1e6, 0} : at; }}};
  return all;
}

}  // namespace starling::bench
