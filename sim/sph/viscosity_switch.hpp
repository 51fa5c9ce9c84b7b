// The viscosity switch of Cullen & Dehnen (2010, MNRAS 408, 669). Alpha rises at once to
//
//   alpha_max h² A / (h² A + c²),   with A = -d(div v)/dt where the flow converges,
//
// and then decays towards that over ten sound crossings. As in SPHENIX (Borrow et al. 2022, MNRAS 511, 2367),
// the shear limiter is that of Balsara (1995, J. Comput. Phys. 121, 357; Springel 2005, MNRAS 364, 1105, eq.
// 17):
//
//   |div v| / (|div v| + |curl v| + 0.0001 c / h)
#pragma once

#include <cmath>

#include "sim/math/symmetric_matrix.hpp"

namespace starling::sim::detail {

/// Sums over the neighbours, with s the separation in units of h and g = (dw/dq) / q. The gradient that
/// follows from them is exact for a linear flow, however the particles lie.
template <class Real>
struct GradientSums {
  SymmetricMatrix<Real> moments;  ///< g s s
  Vector<Real> velocity[3];       ///< g s times each component of the relative velocity

  STARLING_INLINE void add(Real g, const Vector<Real>& s, const Vector<Real>& relative) {
    const Vector<Real> weighted = g * s;
    moments = moments + SymmetricMatrix<Real>::outer(weighted, s);
    velocity[0] += relative.x * weighted;
    velocity[1] += relative.y * weighted;
    velocity[2] += relative.z * weighted;
  }

  /// The sum of q dw/dq.
  [[nodiscard]] STARLING_INLINE Real trace() const { return moments.trace(); }
};

/// The velocity's derivatives, times h.
struct VelocityGradient {
  float growth = 0;  ///< dh/dt, which keeps the number of neighbours.
  float divergence = 0;
  float rotation = 0;
  SymmetricMatrix<float> strain{};

  STARLING_INLINE static VelocityGradient of(const GradientSums<float>& sums) {
    constexpr float regularisation =
        1e-3F;  // keeps the matrix regular if all neighbours lie on a plane or a line
    if (!(sums.trace() < -1e-20F)) return {};
    const float scale = 1 / sums.trace();
    const SymmetricMatrix<float> moments =
        scale * sums.moments + SymmetricMatrix<float>::isotropic(regularisation);
    const SymmetricMatrix<float> inverse = scale / moments.determinant() * moments.cofactors();
    const Vector3f u = inverse * sums.velocity[0];
    const Vector3f v = inverse * sums.velocity[1];
    const Vector3f w = inverse * sums.velocity[2];
    return {scale * (sums.velocity[0].x + sums.velocity[1].y + sums.velocity[2].z),
            u.x + v.y + w.z,
            length(Vector3f{w.y - v.z, u.z - w.x, v.x - u.y}),
            {{u.x, v.y, w.z}, 0.5F * Vector3f{w.y + v.z, u.z + w.x, v.x + u.y}}};
  }
};

struct SwitchState {
  float divergence;
  float alpha;
  float balsara;
};

struct ViscositySwitch {
  float least;
  float largest;

  /// `elapsed` is the time since `before`, or zero if there is no history.
  [[nodiscard]] STARLING_INLINE SwitchState updated(const SwitchState& before, float elapsed,
                                                    const VelocityGradient& gradient, float h,
                                                    float sound_speed) const {
    constexpr float decay_per_crossing = 0.1F;
    const float motion = std::fabs(gradient.divergence);
    // `steepening` is h² A. For cold gas that coasts inwards A is at least (div v)² / 3, which serves in the
    // first step too.
    float steepening = motion * motion / 3;
    if (elapsed > 0)
      steepening = maximum(steepening, h * (h * before.divergence - gradient.divergence) / elapsed);
    const float wanted = gradient.divergence < 0 && steepening > 0
                             ? largest * steepening / (steepening + sound_speed * sound_speed)
                             : 0;
    const float decay = decay_per_crossing * elapsed * (sound_speed + motion) / h;
    const float alpha = maximum(wanted, (before.alpha + decay * wanted) / (1 + decay));
    const float all_motion = motion + gradient.rotation + 1e-4F * sound_speed;
    return {gradient.divergence / h, minimum(maximum(alpha, least), largest),
            all_motion > 0 ? motion / all_motion : 1};
  }
};

}  // namespace starling::sim::detail
