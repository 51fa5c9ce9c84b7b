#include "render/renderer.hpp"

#include "primitives/executor/cpu_executor.hpp"
#include "render/held_particles.hpp"
#include "render/pipeline.hpp"

namespace starling::render {

std::unique_ptr<Renderer> make_renderer(const sim::detail::ParticleView& particles) {
#if STARLING_HAS_CUDA
  if (particles.device == sim::Device::gpu) return detail::make_gpu_renderer(particles);
#endif
  return std::make_unique<detail::Pipeline<primitives::CpuExecutor>>(particles);
}

std::unique_ptr<ParticleCopy> make_particle_copy([[maybe_unused]] sim::Device device) {
#if STARLING_HAS_CUDA
  if (device == sim::Device::gpu) return detail::make_gpu_particle_copy();
#endif
  return std::make_unique<HeldParticles<primitives::CpuExecutor>>();
}

}  // namespace starling::render
