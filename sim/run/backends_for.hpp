// Instantiates the solvers for one executor.
#pragma once

#include "sim/exchange/point_gravity_on.hpp"
#include "sim/run/backends.hpp"
#include "sim/step/solver.hpp"

namespace starling::sim::detail {

template <class Executor>
BackendMakers backends_for() {
  return {[](const BackendSetup& setup) -> std::unique_ptr<Backend> {
            return std::make_unique<Solver<Executor>>(setup);
          },
          [](Index points, Capacities room, Checks checks) -> std::unique_ptr<PointGravity> {
            return std::make_unique<PointGravityOn<Executor>>(points, room, checks);
          }};
}

}  // namespace starling::sim::detail
