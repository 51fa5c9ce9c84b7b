// The rates of cooling and heating at one redshift, and what they do to gas at a fixed density.
//
// The table runs over n_H and theta = T / mu, which is the internal energy in kelvin. So a particle needs no
// iteration for its temperature.
#pragma once

#include <cmath>
#include <numbers>
#include <vector>

#include "sim/cooling/primordial.hpp"
#include "sim/math/number.hpp"
#include "sim/settings.hpp"

namespace starling::sim::detail {

/// Rates are over n_H², in `CoolingTable::rate_unit`.
struct alignas(16) CoolingCell {
  float log_cooling;
  float log_heating;
  float metal_cooling;  ///< Net, at solar metallicity.
  float weight;         ///< mu
};

struct CoolingTable {
  static constexpr double rate_unit = 1e-23;  ///< In erg cm³/s.

  /// Even in the logarithm. Its ends hold beyond them.
  struct Axis {
    float log_first;
    float per_log;
    int size;

    [[nodiscard]] double value(int place) const { return std::exp(log_first + place / double{per_log}); }
    /// Zero for what is not a number, so that a broken particle is reported and reads nothing wild.
    [[nodiscard]] STARLING_INLINE float place_of(float value) const {
      return minimum(maximum(0.0F, (std::log(value) - log_first) * per_log),
                     static_cast<float>(size) - 1.001F);
    }
  };
  /// From 1e-9 to 1e7.
  STARLING_INLINE static constexpr Axis densities() { return {-9 * ln_10, 8 / ln_10, 129}; }
  /// From 1 K to 1e10 K. Just above 1e4 K the cooling rises twentyfold in 0.05 dex.
  STARLING_INLINE static constexpr Axis thetas() { return {0, 100 / ln_10, 1001}; }

  /// Theta runs fastest.
  static std::vector<CoolingCell> cells_for(const CoolingSettings& settings);

 private:
  static constexpr float ln_10 = std::numbers::ln10_v<float>;
};

/// Gas of one density and metallicity.
class CoolingCurve {
 public:
  /// `redshift` is that of the microwave background, or negative for none.
  STARLING_INLINE CoolingCurve(const CoolingCell* cells, float hydrogen, float metallicity,
                               float redshift = -1)
      : metals_(metallicity / static_cast<float>(solar_metallicity)),
        microwaves_(static_cast<float>(background_temperature) * (1 + redshift)) {
    const float place = CoolingTable::densities().place_of(hydrogen);
    row_ = cells + static_cast<std::ptrdiff_t>(place) * CoolingTable::thetas().size;
    share_ = place - std::floor(place);
    // Compton scattering, 4 sigma_T a k T_cmb⁴ n_e (T - T_cmb) / (m_e c). Katz, Weinberg & Hernquist (1996,
    // eq. 24) have it for a background of 2.7 K.
    const float stretch_squared = (1 + redshift) * (1 + redshift);
    compton_ =
        static_cast<float>(5.65e-36 / CoolingTable::rate_unit) * stretch_squared * stretch_squared / hydrogen;
  }

  [[nodiscard]] STARLING_INLINE float kelvin(float theta) const { return theta * cell_at(theta).weight; }

  /// By bisection, since mu is bounded.
  [[nodiscard]] STARLING_INLINE float theta_at(float wanted_kelvin) const {
    float low = wanted_kelvin / static_cast<float>(neutral_weight);
    float high = wanted_kelvin / static_cast<float>(ionised_weight);
    for (int round = 0; round < 16; ++round) {
      const float middle = (low + high) / 2;
      (kelvin(middle) < wanted_kelvin ? low : high) = middle;
    }
    return high;
  }

  /// Heating less cooling.
  [[nodiscard]] STARLING_INLINE float net_rate(float theta) const {
    const CoolingCell cell = cell_at(theta);
    return std::exp(cell.log_heating) - std::exp(cell.log_cooling) - metals_ * cell.metal_cooling -
           compton_ * maximum(electrons_at(cell.weight), 0.0F) * (theta * cell.weight - microwaves_);
  }

  /// Solves d theta / d exposure = net_rate, and returns the last theta. It stops once that is below
  /// `least`.
  ///
  /// The rate is taken as linear over strides of 5%, and each stride is solved exactly. Like an implicit
  /// step, that nears an equilibrium but never passes it, however long the exposure; unlike one, it is of
  /// second order.
  [[nodiscard]] STARLING_INLINE double theta_after(double exact, float exposure, float least) const {
    constexpr float finest = 0.004F;
    constexpr float hottest = 1e10F;
    float stride = 0.05F;
    auto theta = static_cast<float>(exact);
    float rate = net_rate(theta);
    while (rate < 0 ? theta > least : rate > 0 && theta < hottest) {
      const float way = std::copysign(stride * theta, rate);
      const float next = net_rate(theta + way);
      const float gain = next / rate - 1;
      if (!(gain > -1) && stride > finest) {  // an equilibrium is near
        stride /= 4;
        continue;
      }
      const float crossing = gain > -1 ? way / rate * (gain != 0 ? std::log1p(gain) / gain : 1) : infinity;
      if (!(crossing < exposure)) {
        const float growth = (next - rate) / way * exposure;
        return exact + rate * exposure * (growth != 0 ? std::expm1(growth) / growth : 1);
      }
      exposure -= crossing;
      exact = theta += way;
      rate = next;
    }
    return exact;
  }

 private:
  [[nodiscard]] STARLING_INLINE CoolingCell cell_at(float theta) const {
    const float place = CoolingTable::thetas().place_of(theta);
    const CoolingCell* const thin = row_ + static_cast<int>(place);
    const CoolingCell* const dense = thin + CoolingTable::thetas().size;
    return between(between(thin[0], dense[0], share_), between(thin[1], dense[1], share_),
                   place - std::floor(place));
  }

  STARLING_INLINE static CoolingCell between(CoolingCell a, CoolingCell b, float share) {
    const auto mean = [share](float x, float y) STARLING_INLINE_LAMBDA { return x + share * (y - x); };
    return {mean(a.log_cooling, b.log_cooling), mean(a.log_heating, b.log_heating),
            mean(a.metal_cooling, b.metal_cooling), mean(a.weight, b.weight)};
  }

  const CoolingCell* row_ = nullptr;
  float share_ = 0;  ///< Of the next row.
  float metals_;
  float microwaves_;
  float compton_ = 0;
};

}  // namespace starling::sim::detail
