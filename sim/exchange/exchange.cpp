#include <stdexcept>

#include "primitives/executor/cpu_executor.hpp"
#include "sim/exchange/exchange_on.hpp"

namespace starling::sim::detail {

SortedField sorted_field(const ParticleView& view, std::string_view name) {
  const auto field = [&]<class T>(const T* values, double unit, const ParticleType* gas_only = nullptr) {
    if (values == nullptr) throw std::invalid_argument("there is no gas");
    constexpr int columns = std::is_same_v<T, Vector3d> ? 3 : 1;
    constexpr Element element = std::is_same_v<T, float> ? Element::float32 : Element::float64;
    return SortedField{
        {values, element, view.device, view.count, columns, 1}, columns, unit, view.origin, gas_only};
  };
  const InternalUnits units{view.length_unit, view.mass_unit, view.velocity_unit};
  if (name == "positions") return field(view.position, units.length);
  if (name == "velocities") return field(view.velocity, units.velocity);
  if (name == "masses") return field(view.mass, units.mass);
  if (name == "internal_energies") return field(view.internal_energy, units.specific_energy(), view.type);
  if (name == "densities") return field(view.density, units.density(), view.type);
  if (name == "smoothing_lengths") return field(view.smoothing_length, units.length, view.type);
  throw std::invalid_argument(
      "the device has positions, velocities, masses, internal_energies, densities and smoothing_lengths, but "
      "no " +
      std::string(name));
}

std::unique_ptr<Exchange> make_exchange([[maybe_unused]] Device device) {
#if STARLING_HAS_CUDA
  if (device == Device::gpu) return make_gpu_exchange();
#endif
  return std::make_unique<ExchangeOn<primitives::CpuExecutor>>();
}

}  // namespace starling::sim::detail
