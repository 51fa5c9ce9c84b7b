// A place and a velocity, which add and scale together.
#pragma once

#include "sim/math/vector.hpp"

namespace starling::sim {

struct PhasePoint {
  Vector3d position{};
  Vector3d velocity{};

  friend PhasePoint operator+(const PhasePoint& a, const PhasePoint& b) {
    return {.position = a.position + b.position, .velocity = a.velocity + b.velocity};
  }
  friend PhasePoint operator-(const PhasePoint& a, const PhasePoint& b) {
    return {.position = a.position - b.position, .velocity = a.velocity - b.velocity};
  }
  friend PhasePoint operator*(double factor, const PhasePoint& a) {
    return {.position = factor * a.position, .velocity = factor * a.velocity};
  }
};

}  // namespace starling::sim
