// What a gas particle carries from step to step. A particle in mid-step is still others' neighbour, so it
// keeps all that it takes to predict its state.
#pragma once

#include <cstddef>

#include "sim/execution/gate.hpp"
#include "sim/math/vector.hpp"

namespace starling::sim::detail {

struct alignas(16) GasRates {
  Vector3f acceleration;  ///< Gravity's too.
  float heating;          ///< du/dt
};

struct alignas(16) GasFlow {
  float growth;       ///< d ln h / dt
  float divergence;   ///< Of the velocity.
  float alpha;        ///< The viscosity that the switch has chosen.
  float shock_share;  ///< Near 1 in compression, near 0 in shear.
};

/// What the change of h with position adds to each pair's force.
struct alignas(8) GasTension {
  float of_pressure;   ///< It comes off each neighbour's mass.
  float of_softening;  ///< It comes off each neighbour's mass times P / rho².
};

struct alignas(8) GasStep {
  float longest;      ///< What the gas allows; from the start of a step, what everything allowed.
  Level first_level;  ///< The level on which the step began. Waking shortens it.
  bool lacks_neighbours;
};

/// All null when there is no gas.
struct GasFields {
  static constexpr std::size_t bytes_per_particle = 64;

  double* energy;  ///< Below zero if the last kick overshot. A sink keeps its mass here, which a float would
                   ///< round.
  float* smoothing_length;  ///< Zero until first found.
  float* density;
  GasRates* rates;
  GasFlow* flow;
  GasTension* tension;
  GasStep* step;

  /// allocate(array) points each array at its room.
  template <class Allocate>
  static GasFields from(const Allocate& allocate) {
    GasFields fields{};
    const auto each = [&](auto*&... arrays) { (allocate(arrays), ...); };
    each(fields.energy, fields.smoothing_length, fields.density, fields.rates, fields.flow, fields.tension,
         fields.step);
    return fields;
  }

  struct Row {
    double energy;
    float smoothing_length;
    float density;
    GasRates rates;
    GasFlow flow;
    GasTension tension;
    GasStep step;
  };
  static_assert(sizeof(Row) == bytes_per_particle);

  [[nodiscard]] STARLING_INLINE bool is_present() const { return energy != nullptr; }

  [[nodiscard]] STARLING_INLINE Row load(Index i) const {
    return {energy[i], smoothing_length[i], density[i], rates[i], flow[i], tension[i], step[i]};
  }

  STARLING_INLINE void store(Index i, const Row& row) const {
    energy[i] = row.energy;
    smoothing_length[i] = row.smoothing_length;
    density[i] = row.density;
    rates[i] = row.rates;
    flow[i] = row.flow;
    tension[i] = row.tension;
    step[i] = row.step;
  }
};

}  // namespace starling::sim::detail
