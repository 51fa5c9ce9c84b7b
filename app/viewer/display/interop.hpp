// Hands pictures from CUDA to OpenGL without leaving the GPU. Needs the window's context to be current.
#pragma once

#include <memory>

#include "app/viewer/display/gl.hpp"
#include "primitives/memory/cuda_memory.hpp"
#include "render/image.hpp"

namespace starling::app {

class Interop {
 public:
  /// Throws, saying why, if this display cannot share memory with the current GPU.
  Interop();

  /// Copies a finished picture from the GPU's memory into the pixel buffer that it returns.
  const gl::Object& share(const render::Image<const render::Pixel>& picture);

 private:
  void resize(render::Size size);

  simt::CudaMemory queue_;
  gl::Object buffer_ = gl::make_buffer();
  std::unique_ptr<cudaGraphicsResource, decltype(&cudaGraphicsUnregisterResource)> registration_{
      nullptr, cudaGraphicsUnregisterResource};
  render::Size size_;
};

}  // namespace starling::app
