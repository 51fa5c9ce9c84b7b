#include <fmt/format.h>
#include <fmt/ranges.h>

#include <stdexcept>
#include <vector>

#include "primitives/executor/cpu_executor.hpp"
#include "sim/exchange/device_block.hpp"
#include "sim/exchange/exchange_on.hpp"
#include "sim/particles/columns.hpp"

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

ArrayView Exchange::on_device(ArrayView array, primitives::Buffer<std::byte>& staging) {
  if (array.device == device() || array.rows == 0) return array;
  if (array.device == Device::gpu)
    throw std::invalid_argument("an array on a GPU needs a simulation on that GPU");
  const std::size_t bytes =
      bytes_of(array.element) * ((array.rows - 1) * array.row_stride + 2 * array.column_stride + 1);
  if (staging.size() < bytes) staging = {memory(), bytes};
  memory().upload(staging.data(), array.data, bytes);
  array.data = staging.data();
  array.device = device();
  return array;
}

StagedColumns Exchange::on_device(std::span<const GivenField> columns) {
  wait_for_all_streams(device());
  StagedColumns staged;
  for (const auto& [field, values] : columns)
    staged.columns.push_back({field, on_device(values, staged.copies.emplace_back())});
  return staged;
}

ColumnSums check_given(const GivenField& given, Exchange& exchange) {
  const ColumnSums sums = exchange.survey(given);
  if (sums.first_bad == no_point) return sums;
  const Field& field = *given.field;
  throw std::invalid_argument(fmt::format(
      "{}[{}] is {}", field.plural, sums.first_bad,
      is_integer(field.element) ? fmt::format("no whole number from 0 to {:.0f}", ColumnRule::of(field).most)
      : field.columns > 1       ? "not finite"
                                : "negative or not finite"));
}

Particles sample_of(std::span<const GivenField> columns, Index size, Exchange& exchange) {
  const std::size_t count = columns.front().values.rows;
  std::vector<Index> rows;
  for (std::size_t row = 0; row < count; row += (count / size) | 1U) rows.push_back(static_cast<Index>(row));
  Particles sample;
  for (const GivenField& given : columns) {
    if (is_extra(*given.field)) sample.extra.try_emplace(std::string(given.field->name));
    for (const Index first : check_given(given, exchange).first_of_type) {
      if (given.field->name == "type" && first != no_point && std::ranges::count(rows, first) == 0)
        rows.push_back(first);
    }
  }
  sample.type.resize(rows.size());
  sample.velocity.resize(rows.size());
  sample.id.assign(rows.begin(), rows.end());
  for_each_column(sample, [&]<class T>(const Field& field, std::vector<T>& column) {
    const auto given = std::ranges::find(columns, &field, &GivenField::field);
    if (given == columns.end()) return;
    const primitives::Buffer<double> copy(exchange.memory(), rows.size() * field.columns);
    exchange.copy_rows(*given, rows, copy.data());
    const std::vector<double> numbers = copy.download();
    column.resize(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if constexpr (std::is_same_v<T, Vector3d>) {
        column[i] = {numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]};
      } else {
        column[i] = static_cast<T>(numbers[i]);
      }
    }
  });
  return sample;
}

std::unique_ptr<Exchange> make_exchange([[maybe_unused]] Device device) {
#if STARLING_HAS_CUDA
  if (device == Device::gpu) return make_gpu_exchange();
#endif
  return std::make_unique<ExchangeOn<primitives::CpuExecutor>>();
}

}  // namespace starling::sim::detail
