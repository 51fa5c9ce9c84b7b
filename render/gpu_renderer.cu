#include "primitives/executor/cuda_executor.cuh"
#include "render/pipeline.hpp"

namespace starling::render::detail {

std::unique_ptr<Renderer> make_gpu_renderer(const sim::detail::ParticleView& particles) {
  return std::make_unique<Pipeline<primitives::CudaExecutor>>(particles);
}

}  // namespace starling::render::detail
