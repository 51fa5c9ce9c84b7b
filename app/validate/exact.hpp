// Known answers of ideal gas dynamics.
#pragma once

#include <vector>

#include "sim/generate/tools/curve.hpp"

namespace starling::app {

struct GasState {
  double density;
  double velocity;
  double pressure;
};

/// The exact solution of the Riemann problem for gas at rest on both sides of x = 0, with the higher pressure
/// on the left.
class ShockTube {
 public:
  ShockTube(const GasState& left, const GasState& right, double gamma);

  [[nodiscard]] GasState at(double x_over_t) const;
  [[nodiscard]] double shock_speed() const;

 private:
  GasState left_;
  GasState right_;
  double gamma_;
  GasState shocked_{};
};

struct RadialProfile {
  sim::Curve density;
  sim::Curve velocity;
  sim::Curve pressure;

  [[nodiscard]] GasState at(double radius) const {
    return {density(radius), velocity(radius), pressure(radius)};
  }
};

/// The Sedov-Taylor blast wave, for energy 1 in cold gas of density 1.
class BlastWave {
 public:
  explicit BlastWave(double gamma);

  [[nodiscard]] double radius(double time) const;
  [[nodiscard]] GasState at(double radius, double time) const;

 private:
  RadialProfile inside_;  ///< For a shock at radius 1 with speed 1.
  double constant_ = 0;
};

/// Noh's spherical implosion (Noh 1987, J. Comput. Phys. 72, 78): cold gas of density 1 falls in at speed 1.
GasState implosion(double radius, double time, double gamma);

/// Evrard's collapse has no closed form, so it is followed in thin spherical shells.
class EvrardShells {
 public:
  explicit EvrardShells(double gamma);

  void advance_to(double time);
  [[nodiscard]] RadialProfile profile() const;
  [[nodiscard]] double kinetic() const;
  [[nodiscard]] double thermal() const;

 private:
  [[nodiscard]] double volume(std::size_t shell) const;
  [[nodiscard]] double pressure(std::size_t shell) const;
  [[nodiscard]] double squeeze(std::size_t shell) const;
  void step(double dt);

  double gamma_;
  double time_ = 0;
  // Shell i lies between faces i and i + 1. `energy_` is the shells' specific internal energy; the other
  // three belong to the faces.
  std::vector<double> radius_;
  std::vector<double> velocity_;
  std::vector<double> mass_within_;
  std::vector<double> energy_;
};

}  // namespace starling::app
