#include <fmt/format.h>
#include <fmt/ranges.h>

#include <stdexcept>
#include <vector>

#include "primitives/executor/cpu_executor.hpp"
#include "sim/exchange/exchange_on.hpp"

namespace starling::sim::detail {

const Field& real_field_of(const ParticleView& view, std::string_view plural) {
  std::vector<std::string_view> offered;
  for (const Field& field : fields) {
    if (!field.is_shown() || is_integer(field.element)) continue;
    const bool is_present = field.array_in(view) != nullptr;
    if (field.plural == plural && is_present) return field;
    if (field.plural == plural && field.needs == Feature::gas) throw std::invalid_argument("there is no gas");
    if (is_present) offered.push_back(field.plural);
  }
  throw std::invalid_argument(fmt::format("the device has {}, but no {}", fmt::join(offered, ", "), plural));
}

std::unique_ptr<Exchange> make_exchange([[maybe_unused]] Device device) {
#if STARLING_HAS_CUDA
  if (device == Device::gpu) return make_gpu_exchange();
#endif
  return std::make_unique<ExchangeOn<primitives::CpuExecutor>>();
}

}  // namespace starling::sim::detail
