#include "sim/memory_needs.hpp"

#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

#include "sim/particles/host_memory.hpp"

namespace starling::sim {
namespace {

// All of these are fitted to what bench/memory.py measures.
constexpr double program_bytes = 20e6;
constexpr double gpu_driver_bytes_on_host = 130e6;
constexpr double gpu_context_bytes = 560e6;

/// Of the GPU's interaction lists, beyond what the particles' dead arrays can hold.
double list_bytes(RunSize size, const Settings& settings) {
  const double usual = !settings.box.is_open() ? 328 : size.has_galaxies ? 96 : size.has_gas ? 58 : 44;
  return std::max(usual * std::pow(1e-3 / settings.gravity.accuracy, 0.35) - 44, 0.0);
}

/// The kernel of the far images and their partial sums, which stop growing at half a million particles.
double far_image_bytes(RunSize size) {
  const auto particles = static_cast<double>(size.particles + 1);
  return (4e6 + std::min(54 * particles, 28e6)) / particles;
}

double solver_bytes(RunSize size, const Settings& settings, Device device) {
  const bool has_tree = settings.gravity.is_mutual() && settings.gravity.method == GravityMethod::tree;
  return 156 + (has_tree && device == Device::gpu ? list_bytes(size, settings) : 0) +
         (has_tree && !settings.box.is_open() ? far_image_bytes(size) : 0) + (size.has_gas ? 128 : 0) +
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
  const auto size = [&](double each, double fixed) {
    const double bytes = particles_ * each + fixed;
    return bytes < 1e9 ? fmt::format("{:.0f} MB", std::ceil(bytes / 1e6))
                       : fmt::format("{:.2f} GB", bytes / 1e9);
  };
  if (on_gpu_ == 0) return size(on_host_, program_bytes);
  return fmt::format("{} on the GPU and {} on the host", size(on_gpu_, gpu_context_bytes),
                     size(on_host_, program_bytes + gpu_driver_bytes_on_host));
}

void MemoryNeeds::require() const {
  const double host = host_memory_limit();
  const double gpu = on_gpu_ > 0 ? free_gpu_bytes() : 0;
  // The tighter of the two names the size that fits.
  if (on_gpu_ > 0 && gpu / on_gpu_ < host / on_host_) require_bytes(particles_, on_gpu_, gpu, "the GPU");
  require_bytes(particles_, on_host_, host, "this machine");
}

}  // namespace starling::sim
