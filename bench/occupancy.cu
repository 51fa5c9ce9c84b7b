// The solver's heaviest kernels with static shared memory, so that the compiler reports all that they use.
// occupancy.py reads that report.
#include "primitives/executor/cuda_executor.cuh"
#include "sim/gravity/multipole_method.hpp"
#include "sim/sph/hydrodynamics.hpp"

namespace starling::bench {

template <class Kernel, unsigned threads>
__global__ void __launch_bounds__(threads, simt::resident_blocks<Kernel>())
    occupancy_of(const __grid_constant__ Kernel kernel) {
  __shared__ simt::SharedHere<Kernel> shared;
  kernel(simt::CudaContext{}, shared);
}

template <class... Kernels>
void launch_each() {
  (occupancy_of<Kernels, Kernels::threads><<<1, Kernels::threads>>>(Kernels{}), ...);
}

/// Never called.
void instantiate() {
  using namespace sim::detail;
  launch_each<UpsweepKernel<MomentVisitor>, FarFieldKernel, NearFieldKernel<1>,
              NeighbourKernel<DensityPass, false>, NeighbourKernel<ForcePass<ForceKind::plain>, false>>();
}

}  // namespace starling::bench
