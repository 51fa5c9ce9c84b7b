// The physical and numerical choices of a simulation, in the user's units.
#pragma once

#include <array>

#include "sim/particles/particles.hpp"

namespace starling::sim {

struct GravitySettings {
  double constant = 1;     ///< G. Zero turns gravity off.
  double accuracy = 1e-3;  ///< The 99th percentile of the relative force error; 1e-5 to 1e-2.
  /// Plummer-equivalent lengths: a pair is Newtonian beyond 2.8 times the larger of its two. May be zero.
  std::array<double, particle_types> softening{};
};

struct GasSettings {
  double gamma = 5.0 / 3.0;  ///< Above 1.
  double neighbours = 50;    ///< Kernel-weighted number inside the support; 16 to 512.
  double viscosity = 0.8;    ///< Alpha of the shock viscosity.
  double courant = 0.15;     ///< A step is at most 2 courant h / signal speed.
};

struct TimeSettings {
  double accuracy = 0.025;  ///< A step is at most sqrt(2 accuracy softening / acceleration).
  double max_step = 0;      ///< Zero sets no limit.
};

struct Settings {
  GravitySettings gravity;
  GasSettings gas;
  TimeSettings time;
};

}  // namespace starling::sim
