// Gravity called alone, for a fixed number of points: the sort, the tree and the FMM, with no time step.
#pragma once

#include <functional>

#include "sim/exchange/point_set.hpp"
#include "sim/math/box.hpp"
#include "sim/particles/internal_units.hpp"

namespace starling::sim::detail {

/// Which accelerations the MAC is given: the ones that it had last time, or the ones that were then found.
enum class MacGuess : bool { same, found };

struct GravityJob {
  PointSet points;
  Box<double> bounds;  ///< Of the points, in their own units.
  InternalUnits units;
  double G;
  Index first_target;  ///< The results have a row for each point from this one on.
  OutputArray accelerations;
  OutputArray potentials;
};

struct GravityCheck {
  Index tolerated;
  Index overrated;  ///< How many accelerations were well below the MAC's guess. It stops above `tolerated`.
  Index first_broken;  ///< The first point whose gravity is not finite.
};

class PointGravity {
 public:
  PointGravity() = default;
  PointGravity(const PointGravity&) = delete;
  PointGravity& operator=(const PointGravity&) = delete;
  virtual ~PointGravity() = default;

  /// In internal units.
  virtual void configure(const Settings& settings) = 0;

  /// Waits for the results. `meanwhile` is called before each wait.
  virtual GravityCheck evaluate(const GravityJob& job, MacGuess guess,
                                const std::function<void()>& meanwhile) = 0;
};

}  // namespace starling::sim::detail
