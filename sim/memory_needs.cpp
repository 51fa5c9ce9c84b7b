#include "sim/memory_needs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <stdexcept>

#include "sim/host/memory_limit.hpp"
#include "sim/particles/field_table.hpp"

namespace starling::sim {
namespace {

// All of these are fitted to what bench/memory.py measures.
constexpr double program_bytes = 20e6;
constexpr double gpu_driver_bytes_on_host = 130e6;
constexpr double gpu_context_bytes = 560e6;

using detail::Feature;
using detail::FeatureSet;
using detail::Field;

/// The GPU's interaction lists start with the first figure, and grow if they must.
double list_bytes(RunSize size, const Settings& settings) {
  // An expanding box may have larger errors where its forces cancel, and so has shorter lists.
  const double usual = settings.cosmology.expands() ? 70
                       : !settings.box.is_open()    ? 305
                       : size.has_galaxies          ? 50
                       : size.has_gas               ? 34
                                                    : 21;
  return std::max(21.0, usual * std::pow(1e-3 / settings.gravity.accuracy, 0.35));
}

/// The far images' kernel and cells, and their partial sums, which stop growing at 65,000 particles.
double far_image_bytes(RunSize size) {
  const auto particles = static_cast<double>(size.particles + 1);
  return (5e6 + std::min(108 * particles, 7.1e6)) / particles;
}

FeatureSet features_of(RunSize size, const Settings& settings) {
  return FeatureSet{}
      .with(Feature::motion)
      .with(Feature::gas, size.has_gas)
      .with(Feature::components, size.has_components)
      .with(Feature::stored_ids, size.has_stored_ids)
      .suited_to(settings);
}

/// Sums bytes_of(field) over the fields that the run has.
template <class BytesOf>
double sum_over_fields(FeatureSet features, const BytesOf& bytes_of) {
  double sum = 0;
  for (const Field& field : detail::fields) sum += features.has(field.needs) ? bytes_of(field) : 0;
  return sum;
}

double all_field_bytes(FeatureSet features) { return sum_over_fields(features, std::mem_fn(&Field::bytes)); }

/// Scratch memory serves the sort and the forces in turn, so the larger of the two counts.
double solver_bytes(RunSize size, const Settings& settings, Device device) {
  constexpr double tree_shape = 5;
  constexpr double key_and_record = 72;
  constexpr double bodies_and_nodes = 47;
  const FeatureSet features = features_of(size, settings);
  const bool has_fmm = settings.gravity.is_mutual() && settings.gravity.method == GravityMethod::tree;
  const double sorting = key_and_record + sum_over_fields(features, [](const Field& field) {
                           return field.life == detail::Life::lasting ? field.bytes() : 0;
                         });
  const double forces = has_fmm && device == Device::gpu ? bodies_and_nodes + list_bytes(size, settings) : 0;
  return all_field_bytes(features) + tree_shape + std::max(sorting, forces) +
         (has_fmm && !settings.box.is_open() ? far_image_bytes(size) : 0);
}

/// The input's masses, a saved state, and the particles that are unpacked from it for a snapshot.
double output_bytes(FeatureSet features) {
  const double unpacked = sum_over_fields(features.with(Feature::stored_ids), [](const Field& field) {
    return !field.is_shown() ? 0 : field.name == "type" ? 1 : field.columns * sizeof(double);
  });
  return sizeof(double) + all_field_bytes(features) + unpacked;
}

void require_bytes(double particles, double each, double available, std::string_view place) {
  if (particles * each <= available) return;
  throw std::runtime_error(
      fmt::format("{:.0f} particles need about {:.3g} GB of memory; {} has {:.3g} GB, enough for {:.2g}",
                  particles, particles * each / 1e9, place, available / 1e9, 0.95 * available / each));
}

}  // namespace

MemoryNeeds::MemoryNeeds(RunSize size, const Settings& settings, const detail::Processors& processors)
    : ranks_(processors.ranks),
      particles_(static_cast<double>(size.particles)),
      on_host_(output_bytes(features_of(size, settings))) {
  const double with_imports = settings.box.is_open() ? 1.3 : 1.6;
  const double solver =
      (ranks_.is_alone() ? 1 : with_imports) * solver_bytes(size, settings, processors.device);
  // A snapshot's slots go to the ranks that write them.
  if (!ranks_.is_alone()) on_host_ += all_field_bytes(features_of(size, settings));
  if (processors.device == Device::gpu) {
    on_gpu_ = solver / ranks_.size();
  } else {
    on_host_ += solver;
  }
  on_host_ *= ranks_.share_of_host();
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
  ranks_.agree_on([&] {
    const double host = host_memory_limit();
    const double gpu = on_gpu_ > 0 ? free_gpu_bytes() : 0;
    // The tighter of the two names the size that fits.
    if (on_gpu_ > 0 && gpu / on_gpu_ < host / on_host_) require_bytes(particles_, on_gpu_, gpu, "the GPU");
    require_bytes(particles_, on_host_, host, "this machine");
  });
}

}  // namespace starling::sim
