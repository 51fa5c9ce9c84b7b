#include "sim/memory_needs.hpp"

#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

#include "sim/particles/host_memory.hpp"

namespace starling::sim {
namespace {

// Fitted to the bytes per particle in docs/performance.md.
double solver_bytes(RunSize size, const Settings& settings, Device device) {
  const bool keeps_lists =
      device == Device::gpu && settings.gravity.is_mutual() && settings.gravity.method == GravityMethod::tree;
  const double longer_lists = keeps_lists ? 44 * (std::pow(1e-3 / settings.gravity.accuracy, 0.35) - 1) : 0;
  return 156 + std::max(longer_lists, 0.0) + (size.has_gas ? 128 : 0) +
         (settings.external.is_present() ? 20 : 0);
}

/// A saved state, and the particles unpacked from it for a snapshot.
double output_bytes(RunSize size) { return size.has_gas ? 160 + 93 : 96 + 65; }

void require_bytes(double particles, double each, double available, std::string_view place) {
  if (particles * each <= available) return;
  throw std::runtime_error(
      fmt::format("{:.0f} particles need about {:.3g} GB of memory; {} has {:.3g} GB, enough for {:.2g}",
                  particles, particles * each / 1e9, place, available / 1e9, 0.95 * available / each));
}

}  // namespace

MemoryNeeds::MemoryNeeds(RunSize size, const Settings& settings, Device device)
    : particles_(static_cast<double>(size.particles)), on_host_(output_bytes(size)) {
  (device == Device::gpu ? on_gpu_ : on_host_) += solver_bytes(size, settings, device);
}

std::string MemoryNeeds::describe() const {
  const auto size = [&](double each) {
    const double bytes = particles_ * each;
    return bytes < 1e9 ? fmt::format("{:.0f} MB", std::ceil(bytes / 1e6))
                       : fmt::format("{:.1f} GB", bytes / 1e9);
  };
  return on_gpu_ > 0 ? fmt::format("{} on the GPU and {} on the host", size(on_gpu_), size(on_host_))
                     : size(on_host_);
}

void MemoryNeeds::require() const {
  const double host = host_memory_limit();
  const double gpu = on_gpu_ > 0 ? free_gpu_bytes() : 0;
  // The tighter of the two names the size that fits.
  if (on_gpu_ > 0 && gpu / on_gpu_ < host / on_host_) require_bytes(particles_, on_gpu_, gpu, "the GPU");
  require_bytes(particles_, on_host_, host, "this machine");
}

}  // namespace starling::sim
