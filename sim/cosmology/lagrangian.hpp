// Lagrangian perturbation theory to second order (Scoccimarro 1998, MNRAS 299, 1097):
//
//   x = q - D1 grad(phi) + D2 grad(chi),   laplace(phi) = delta,
//   laplace(chi) = the sum over i < j of phi_ii phi_jj - phi_ij²
//
// Meshes hold the amplitudes of waves, so that a field is their plain sum.
#pragma once

#include "sim/cosmology/mesh.hpp"

namespace starling::sim::detail {

/// laplace(chi). The products are taken on a mesh that is half as fine again, so that they do not alias.
Mesh second_order_source(const Mesh& delta);

/// One component of -first grad(phi) + second grad(chi), in sides of the box, at points `offset` cells along
/// the diagonal from the mesh's. Complex factors give two such fields at once.
Mesh displacements(const Mesh& delta, const Mesh& source, std::complex<double> first,
                   std::complex<double> second, int axis, double offset);

}  // namespace starling::sim::detail
