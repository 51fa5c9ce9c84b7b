// Pressure and cooling. Pair forces know only a sound speed c, from which P / rho = c² / stiffness.
#pragma once

#include <cmath>

#include "sim/settings.hpp"

namespace starling::sim::detail {

class Thermodynamics {
 public:
  Thermodynamics() = default;

  explicit Thermodynamics(const Settings& settings)
      : centre_(settings.external.centre),
        eos_(settings.gas.eos),
        gamma_(static_cast<float>(settings.gas.gamma)),
        sound_speed_(static_cast<float>(settings.gas.sound_speed)),
        slope_(static_cast<float>(settings.gas.sound_speed_slope)),
        inverse_radius_(static_cast<float>(1 / settings.gas.sound_speed_radius)),
        critical_density_(static_cast<float>(settings.gas.critical_density)),
        inverse_beta_(is_ideal() && settings.gas.cooling_beta > 0
                          ? static_cast<float>(1 / settings.gas.cooling_beta)
                          : 0) {}

  /// Otherwise the energy follows from the density and the position, and heat is lost at once.
  [[nodiscard]] STARLING_INLINE bool is_ideal() const { return eos_ == EquationOfState::ideal; }

  /// For barotropic gas this is the stiff limit, so c is never too low.
  [[nodiscard]] STARLING_INLINE float stiffness() const {
    return eos_ == EquationOfState::isothermal ? 1 : gamma_;
  }

  /// u / c²
  [[nodiscard]] STARLING_INLINE float energy_per_speed_squared() const {
    return 1 / (stiffness() * (gamma_ - 1));
  }

  [[nodiscard]] STARLING_INLINE float sound_speed(float energy, float density,
                                                  const Vector3d& position) const {
    if (is_ideal()) return std::sqrt(gamma_ * (gamma_ - 1) * maximum(energy, 0.0F));
    constexpr float nearest = 1e-6F;  // keeps the centre finite
    const float cold =
        slope_ == 0 ? sound_speed_
                    : sound_speed_ *
                          std::pow(maximum(length(offset_of(position)) * inverse_radius_, nearest), -slope_);
    if (eos_ == EquationOfState::isothermal) return cold;
    return cold * std::sqrt(gamma_ * (1 + std::pow(density / critical_density_, gamma_ - 1)));
  }

  /// Omega / beta (Gammie 2001, ApJ 553, 174), where Omega is that of a circular orbit under this gravity.
  [[nodiscard]] STARLING_INLINE float cooling_rate(const Vector3f& gravity, const Vector3d& position) const {
    if (inverse_beta_ == 0) return 0;
    const Vector3f offset = offset_of(position);
    const float inward = -dot(gravity, offset);
    return inward > 0 ? inverse_beta_ * std::sqrt(inward / dot(offset, offset)) : 0;
  }

 private:
  [[nodiscard]] STARLING_INLINE Vector3f offset_of(const Vector3d& position) const {
    return vector_cast<float>(position - centre_);
  }

  Vector3d centre_{};
  EquationOfState eos_{};
  float gamma_ = 0;
  float sound_speed_ = 0;
  float slope_ = 0;
  float inverse_radius_ = 0;
  float critical_density_ = 0;
  float inverse_beta_ = 0;
};

}  // namespace starling::sim::detail
