// What the gas passes read and write.
//
// A pass is a formula and no loop; the engines find its pairs. For each gas particle in a leaf an engine
// calls
//
//   Target<float> begin(particle, leaf)          with its `offset` from the leaf's centre and its reach `h`
//   Source source(particle, offset)              for each gas particle that may be in reach
//   add(Sum<Real>&, Target<Real>, Source)        which must add nothing for a source out of reach
//   bool finish(particle, Target<float>&, Sum<float>, Search&)   false to sum again with the changed target
//
// If `is_mutual`, a source's own reach counts too. Target and Sum hold nothing but `Real`s.
#pragma once

#include "sim/particles/particle_arrays.hpp"
#include "sim/periodic/images.hpp"

namespace starling::sim::detail {

/// What the density pass works out for the force pass.
struct alignas(16) GasThermodynamics {
  float pressure_term;  ///< P / rho²
  float grad_h_mass;    ///< What the change of h with position takes off each neighbour's mass.
  float sound_speed;
  float shock_share;  ///< Near 1 in compression, near 0 in shear.
};

struct GasArrays {
  ParticleArrays particles;
  TreeArrays tree;
  Vector3f* velocity;  ///< Predicted to the time of the positions.
  GasThermodynamics* thermodynamics;
  float* reach;  ///< Per node: the largest smoothing length inside, or zero with no gas.

  float gamma;
  float neighbours;
  float viscosity;
  float longest_reach;  ///< The shortest period, beyond which `images` would miss neighbours.
  Images images;
};

/// The part of space in which a leaf's targets can have neighbours.
template <class Pass>
struct Neighbourhood {
  Node centre;
  Box<float> box;
  float reach;

  [[nodiscard]] STARLING_INLINE bool touches(const GasArrays& gas, Index node, const Vector3f& shift) const {
    const float distance = Pass::is_mutual ? maximum(reach, gas.reach[node]) : reach;
    return box.gap_squared(gas.tree.box[node].moved(shift)) < distance * distance;
  }

  [[nodiscard]] STARLING_INLINE bool holds(const GasArrays& gas, Index particle,
                                           const Vector3f& offset) const {
    const float distance = Pass::is_mutual ? maximum(reach, gas.particles.smoothing_length[particle]) : reach;
    return gas.particles.is_gas(particle) &&
           box.gap_squared(Box<float>::around(offset)) < distance * distance;
  }
};

}  // namespace starling::sim::detail
