// The equations of state, with the pressure floor and a disc's beta cooling:
//
//   ideal        P = (gamma - 1) rho u
//   isothermal   P = rho c0², with c0 a power of the distance from the centre
//   barotropic   P = rho c0² (1 + (rho / rho_c)^(gamma - 1))   (Masunaga & Inutsuka 2000, ApJ 531, 350)
//
// In all three P / rho and u are fixed multiples of c². The force pass relies on that, to read one number for
// each neighbour and not three. Rock and ice are in sim/materials.
#pragma once

#include <cmath>
#include <numbers>

#include "sim/settings.hpp"

namespace starling::sim::detail {

struct ThermalState {
  float pressure;
  float sound_speed;
  bool is_floored = false;  ///< Whether both are those of the `PressureFloor`.
};

/// Keeps cold gas from fragmenting below the resolution, as in the AGORA comparison:
///
///   c² >= 4 / pi  N^(2/3) G rho l²
///
/// Here l is the softening, below which gravity is not resolved. Gas that has none takes its smoothing
/// length.
struct PressureFloor {
  float strength = 0;  ///< Without G. Zero for none.
  float shortest = 0;
  float longest = 0;

  static PressureFloor of(const Settings& settings) {
    if (!settings.cooling.is_on() || !settings.gravity.is_mutual()) return {};
    const auto softening = static_cast<float>(settings.gravity.softening.front());
    return {static_cast<float>(4 / std::numbers::pi * std::pow(settings.cooling.pressure_floor, 2.0 / 3)),
            softening, softening > 0 ? softening : infinity};
  }

  [[nodiscard]] STARLING_INLINE float sound_speed(float G, float density, float h) const {
    return std::sqrt(strength * G * density) * minimum(maximum(h, shortest), longest);
  }
};

class Thermodynamics {
 public:
  Thermodynamics() = default;

  explicit Thermodynamics(const Settings& settings)
      : centre_(settings.external.centre),
        eos_(settings.gas.eos),
        gamma_(static_cast<float>(settings.gas.gamma)),
        inverse_effective_gamma_(1 / effective_gamma()),
        sound_speed_(static_cast<float>(settings.gas.sound_speed)),
        slope_(static_cast<float>(settings.gas.sound_speed_slope)),
        inverse_radius_(static_cast<float>(1 / settings.gas.sound_speed_radius)),
        critical_density_(static_cast<float>(settings.gas.critical_density)),
        inverse_beta_(evolves_energy() && settings.gas.cooling_beta > 0
                          ? static_cast<float>(1 / settings.gas.cooling_beta)
                          : 0) {}

  [[nodiscard]] STARLING_INLINE bool evolves_energy() const { return detail::evolves_energy(eos_); }

  [[nodiscard]] STARLING_INLINE ThermalState at(float energy, float density, const Vector3d& position) const {
    return with_sound_speed(sound_speed(energy, density, position), density);
  }

  [[nodiscard]] STARLING_INLINE ThermalState with_sound_speed(float c, float density,
                                                              bool is_floored = false) const {
    return {density * c * c * inverse_effective_gamma_, c, is_floored};
  }

  /// P / rho², with `volume` = 1 / rho.
  template <class Real>
  [[nodiscard]] STARLING_INLINE Real pressure_term(Real c, Real volume) const {
    return c * c * volume * inverse_effective_gamma_;
  }

  /// u / c²
  [[nodiscard]] STARLING_INLINE float energy_per_speed_squared() const {
    return 1 / (effective_gamma() * (gamma_ - 1));
  }

  /// Omega / beta (Gammie 2001, ApJ 553, 174), where Omega is that of a circular orbit under this gravity.
  [[nodiscard]] STARLING_INLINE float cooling_rate(const Vector3f& gravity, const Vector3d& position) const {
    if (inverse_beta_ == 0) return 0;
    const Vector3f offset = offset_of(position);
    const float inward = -dot(gravity, offset);
    return inward > 0 ? inverse_beta_ * std::sqrt(inward / dot(offset, offset)) : 0;
  }

 private:
  /// rho c² / P. Barotropic gas takes the value at high density, so that c is never too low.
  [[nodiscard]] STARLING_INLINE float effective_gamma() const {
    return eos_ == EquationOfState::isothermal ? 1 : gamma_;
  }

  [[nodiscard]] STARLING_INLINE float sound_speed(float energy, float density,
                                                  const Vector3d& position) const {
    if (evolves_energy()) return std::sqrt(gamma_ * (gamma_ - 1) * maximum(energy, 0.0F));
    constexpr float nearest = 1e-6F;  // keeps the centre finite
    const float c0 =
        slope_ == 0 ? sound_speed_
                    : sound_speed_ *
                          std::pow(maximum(length(offset_of(position)) * inverse_radius_, nearest), -slope_);
    if (eos_ == EquationOfState::isothermal) return c0;
    return c0 * std::sqrt(gamma_ * (1 + std::pow(density / critical_density_, gamma_ - 1)));
  }

  [[nodiscard]] STARLING_INLINE Vector3f offset_of(const Vector3d& position) const {
    return vector_cast<float>(position - centre_);
  }

  Vector3d centre_{};
  EquationOfState eos_{};
  float gamma_ = 0;
  float inverse_effective_gamma_ = 0;
  float sound_speed_ = 0;
  float slope_ = 0;
  float inverse_radius_ = 0;
  float critical_density_ = 0;
  float inverse_beta_ = 0;
};

}  // namespace starling::sim::detail
