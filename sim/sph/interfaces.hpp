// The kernel smooths the density across an interface or a free surface, and a stiff material turns that into
// a large false pressure. These two passes mend it (Ruiz-Bonilla et al. 2022, MNRAS 512, 4660). The first
// finds how lopsided a particle's neighbours of its own material are, with kappa = -1 for any other:
//
//   I = k |sum_j kappa_ij m_j W_ij r_ij| / (rho h / 2),   g = exp(-I²)
//
// The second takes the neighbours' mean pressure and temperature, with the weights g_j W_ij. The particle
// gets the density at which its material has P' = g P + (1 - g) <P> and T' = g T + (1 - g) <T>.
//
// Unlike theirs, <P> is a linear fit at the particle's place. A surface has all its neighbours below it, and
// their plain mean would give it the pressure of the next shell down.
#pragma once

#include "sim/sph/material_set.hpp"

namespace starling::sim::detail {

/// What the two share.
struct InterfacePass {
  static constexpr bool is_symmetric = false;
  static constexpr bool wakes_sources = false;
  GasArrays gas;
  MaterialSet materials;

  template <class Real>
  struct Target {
    Vector<Real> offset;
    Real reach_squared;
    Real inverse_h;
    Real material;
  };
  struct Iteration {};

  [[nodiscard]] STARLING_INLINE const NeighbourSearch& search() const { return gas.search; }
  [[nodiscard]] STARLING_INLINE static GasKernel shape() { return GasKernel::cubic; }
  [[nodiscard]] STARLING_INLINE bool is_target(Index particle) const { return gas.is_active_gas(particle); }
  [[nodiscard]] STARLING_INLINE SourcePlace place(Index particle, Index lagging) const {
    return gas.place_now(particle, lagging);
  }
  [[nodiscard]] STARLING_INLINE Target<float> begin(Index particle, Index /*leaf*/) const {
    const float h = gas.particles.smoothing_length[particle];
    return {gas.search.place[particle].offset, h * h, 1 / h,
            static_cast<float>(gas.particles.material[particle])};
  }
  template <class Sum>
  STARLING_INLINE static Sum merged(const Sum& a, const Sum& b) {
    return added_members(a, b);
  }

 protected:
  template <class Real>
  STARLING_INLINE static Vector<Real> apart_from(const Target<Real>& target, const SourcePlace& place) {
    return target.inverse_h * (target.offset - splat<Real>(place.offset));
  }
  template <class Shape, class Real>
  STARLING_INLINE static Real weight_at(Shape kernel, const Vector<Real>& apart) {
    const Real q2 = dot(apart, apart);
    return kernel.at(q2 * inverse_sqrt(q2 + 1e-30F)).w;
  }
};

struct ImbalancePass : InterfacePass {
  float sensitivity;  ///< k

  /// As pkdgrav3 fits it to the number of neighbours, for the cubic spline.
  static float sensitivity_for(double neighbours) {
    return static_cast<float>(4.467 + 143 / neighbours - 745 / (neighbours * neighbours));
  }

  template <class Real>
  using Sum = Vector<Real>;

  struct alignas(16) Source {
    float mass;
    float material;
    float unused[2];
  };

  void add_sources(Columns& cargo) const { cargo.add(gas.particles.material); }

  [[nodiscard]] STARLING_INLINE Source source(Index particle, Index lagging) const {
    return {gas.motion_now(particle, lagging).mass, static_cast<float>(gas.particles.material[particle]), {}};
  }

  template <class Shape, class Real>
  STARLING_INLINE void add(Shape kernel, Sum<Real>& sum, const Target<Real>& target, const SourcePlace& place,
                           const Source& source) const {
    const Vector<Real> apart = apart_from(target, place);
    const Real mass = source.mass * weight_at(kernel, apart);
    sum += select(target.material == source.material, mass, -mass) * apart;
  }

  STARLING_INLINE bool finish(Index i, Target<float>& target, const Sum<float>& sum,
                              Iteration& /*iteration*/) const {
    const float density = gas.particles.density[i];
    const float imbalance = 2 * sensitivity * gas.kernel.normalisation * target.inverse_h /
                            (target.reach_squared * density) * length(sum);
    gas.particles.interface_state[i] = {
        std::exp(-imbalance * imbalance),
        materials.predicted_state(gas, i, density).pressure * materials.density_unit *
            materials.energy_unit(),
        materials.temperature(gas.particles.material[i], density, gas.predicted_energy(i)), 0};
    return true;
  }
};

struct BlendPass : InterfacePass {
  using Source = InterfaceState;

  /// Each term has the weight g w, and s is the separation over h.
  template <class Real>
  struct Sum {
    Real weight;
    Real pressure;
    Real temperature;
    Vector<Real> offset;           ///< s
    SymmetricMatrix<Real> spread;  ///< s s
    Vector<Real> moment;           ///< P s
  };

  void add_sources(Columns& cargo) const { cargo.add(gas.particles.interface_state); }

  [[nodiscard]] STARLING_INLINE Source source(Index particle, Index /*lagging*/) const {
    return gas.particles.interface_state[particle];
  }

  template <class Shape, class Real>
  STARLING_INLINE void add(Shape kernel, Sum<Real>& sum, const Target<Real>& target, const SourcePlace& place,
                           const Source& source) const {
    const Vector<Real> s = apart_from(target, place);
    const Real weight = source.trust * weight_at(kernel, s);
    const Vector<Real> weighted = weight * s;
    sum.weight += weight;
    sum.pressure += weight * source.pressure;
    sum.temperature += weight * source.temperature;
    sum.offset += weighted;
    sum.spread = sum.spread + SymmetricMatrix<Real>::outer(weighted, s);
    sum.moment += splat<Real>(source.pressure) * weighted;
  }

  STARLING_INLINE bool finish(Index i, Target<float>& /*target*/, const Sum<float>& sum,
                              Iteration& /*iteration*/) const {
    const InterfaceState own = gas.particles.interface_state[i];
    const Substance<float>* const substance = materials.find(gas.particles.material[i]);
    // Spray has no neighbours that know better, and a pressure of zero names no density.
    const bool is_spray = sum.weight < 1e-6F || gas.particles.smoothing_length[i] >= gas.largest_h;
    if (is_spray || !(sum.pressure > 0) || substance == nullptr) return true;
    const float pressure = own.trust * own.pressure + (1 - own.trust) * fitted_pressure(sum);
    const float kelvin = own.trust * own.temperature + (1 - own.trust) * sum.temperature / sum.weight;
    // A sharp interface is off by less than this factor.
    constexpr float widest_ratio = 3;
    const float found = materials.density_unit * gas.particles.density[i];
    gas.particles.density[i] = substance->density(pressure, maximum(kelvin, 1.0F), found,
                                                  found / widest_ratio, found * widest_ratio) /
                               materials.density_unit;
    return true;
  }

 private:
  /// By least squares. The slope fades where the neighbours lie in a plane, and is held back in shocks.
  STARLING_INLINE static float fitted_pressure(const Sum<float>& sum) {
    constexpr float stiffness = 1e-3F;
    const float scale = 1 / sum.weight;
    const float mean = scale * sum.pressure;
    const Vector3f centre = scale * sum.offset;
    using Matrix = SymmetricMatrix<float>;
    const Matrix spread = scale * sum.spread + Matrix::outer(-centre, centre) + Matrix::isotropic(stiffness);
    const Vector3f slope =
        1 / spread.determinant() * (spread.cofactors() * (scale * sum.moment - mean * centre));
    // A top shell lies half a spacing deep, and those that it trusts one and a half to two.
    constexpr float least_share = 0.3F;
    return minimum(maximum(mean - dot(slope, centre), least_share * mean), 2 * mean);
  }
};

}  // namespace starling::sim::detail
