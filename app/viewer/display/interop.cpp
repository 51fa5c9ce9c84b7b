#include "app/viewer/display/interop.hpp"

#include <cuda_gl_interop.h>

#include <algorithm>
#include <array>
#include <span>
#include <stdexcept>

namespace starling::app {
namespace {

using simt::check_cuda;

bool display_is_on_current_gpu() {
  std::array<int, 16> devices{};
  unsigned count = 0;
  if (cudaGLGetDevices(&count, devices.data(), devices.size(), cudaGLDeviceListAll) != cudaSuccess) {
    cudaGetLastError();  // expected from another maker's OpenGL; the next launch must not be blamed for it
    return false;
  }
  int current = 0;
  check_cuda(cudaGetDevice(&current), "name itself");
  const auto listed = std::span(devices).first(std::min<std::size_t>(count, devices.size()));
  return std::ranges::find(listed, current) != listed.end();
}

std::size_t bytes_of(render::Size size) { return size.cells() * sizeof(render::Pixel); }

}  // namespace

Interop::Interop() {
  if (!display_is_on_current_gpu()) throw std::runtime_error("the display is not on the simulation's GPU");
  resize({1, 1});  // some drivers list the GPU and then refuse to share
}

const gl::Object& Interop::share(const render::Image<const render::Pixel>& picture) {
  if (picture.size != size_) resize(picture.size);
  // Mapping orders the stream after OpenGL's earlier work, and unmapping orders OpenGL's later work after it.
  cudaGraphicsResource* resource = registration_.get();
  check_cuda(cudaGraphicsMapResources(1, &resource, queue_.stream()), "map an OpenGL buffer");
  void* shared = nullptr;
  std::size_t room = 0;
  check_cuda(cudaGraphicsResourceGetMappedPointer(&shared, &room, resource), "find an OpenGL buffer");
  check_cuda(
      cudaMemcpyAsync(shared, picture.cells, bytes_of(size_), cudaMemcpyDeviceToDevice, queue_.stream()),
      "fill an OpenGL buffer");
  check_cuda(cudaGraphicsUnmapResources(1, &resource, queue_.stream()), "unmap an OpenGL buffer");
  queue_.wait();  // the renderer may now reuse its picture
  return buffer_;
}

void Interop::resize(render::Size size) {
  // A registered buffer must keep its storage.
  if (registration_) {
    check_cuda(cudaGraphicsUnregisterResource(registration_.release()), "release an OpenGL buffer");
  }
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer_.name());
  glBufferData(GL_PIXEL_UNPACK_BUFFER, static_cast<GLsizeiptr>(bytes_of(size)), nullptr, GL_DYNAMIC_COPY);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
  gl::check("allocate a pixel buffer");

  cudaGraphicsResource* resource = nullptr;
  check_cuda(cudaGraphicsGLRegisterBuffer(&resource, buffer_.name(), cudaGraphicsRegisterFlagsWriteDiscard),
             "share a buffer with OpenGL");
  registration_.reset(resource);
  size_ = size;
}

}  // namespace starling::app
