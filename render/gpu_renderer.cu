#include "primitives/executor/cuda_executor.cuh"
#include "render/held_particles.hpp"
#include "render/pipeline.hpp"

namespace starling::render::detail {

std::unique_ptr<Renderer> make_gpu_renderer(const sim::detail::ParticleView& particles) {
  return std::make_unique<Pipeline<primitives::CudaExecutor>>(particles);
}

std::unique_ptr<ParticleCopy> make_gpu_particle_copy() {
  return std::make_unique<HeldParticles<primitives::CudaExecutor>>();
}

}  // namespace starling::render::detail
