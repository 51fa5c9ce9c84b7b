#include "python/core/loading.hpp"

#include "sim/io/readers/file_part.hpp"
#include "sim/particles/allocate.hpp"
#include "sim/particles/columns.hpp"
#include "sim/particles/system_scale.hpp"
#include "sim/scene/loading.hpp"

namespace starling::python {
namespace {

sim::ParticleFile file_of_arrays() {
  sim::ParticleFile file;
  file.format = "arrays";
  file.keys["units.G"] = {1};
  return file;
}

std::vector<sim::detail::Assignment> keys_of(const Overrides& overrides) {
  std::vector<sim::detail::Assignment> keys;
  for (const auto& [key, value] : overrides) keys.push_back({key, value, "Simulation"});
  return keys;
}

sim::ParticleFile file_of(const Fields& fields, const sim::detail::Communicator& ranks) {
  const std::size_t size = fields.at("masses").shape(0);
  sim::require_room_for(size, ranks);
  const sim::detail::Stretch own = ranks.even_slices(size).own();
  sim::ParticleFile file = file_of_arrays();
  sim::Particles& particles = file.particles;
  particles.ranks = ranks;
  for (const sim::detail::Field& field : sim::detail::fields) {
    if (is_extra(field) && fields.contains(std::string(field.plural)))
      particles.extra.try_emplace(std::string(field.name));
  }
  sim::detail::for_each_column(
      particles, [&]<class T>(const sim::detail::Field& field, std::vector<T>& column) {
        if (!field.is_input) return;
        const auto* first = static_cast<const T*>(fields.at(std::string(field.plural)).data());
        column.assign(first + own.first, first + own.end);
      });
  if (!sim::types_in(particles)[index_of(sim::ParticleType::gas)]) particles.internal_energy.clear();
  sim::detail::check_values(file);
  return file;
}

}  // namespace

std::vector<sim::detail::GivenField> given_fields(const NamedArrays& arrays) {
  std::vector<sim::detail::GivenField> given;
  for (const sim::detail::Field& field : sim::detail::fields) {
    if (const auto array = arrays.find(std::string(field.plural)); field.is_input && array != arrays.end())
      given.push_back({&field, view_of(array->second, array->first, is_integer(field.element))});
  }
  return given;
}

sim::Scene load_sample(std::span<const sim::detail::GivenField> columns, const Overrides& overrides,
                       sim::detail::Exchange& exchange) {
  constexpr std::uint32_t samples = 4096;
  sim::ParticleFile file = file_of_arrays();
  file.sampled_from = columns.front().values.rows;
  sim::require_room_for(file.sampled_from, {});
  sim::Particles& sample = file.particles = sample_of(columns, samples, exchange);
  if (!sim::types_in(sample)[index_of(sim::ParticleType::gas)]) sample.internal_energy.clear();
  // Among many that have no mass, the sample may miss so many that have some that they pass for a few bodies.
  const sim::detail::ColumnSums masses = exchange.survey(
      *std::ranges::find(columns, &sim::detail::field_named("mass"), &sim::detail::GivenField::field));
  if (masses.above_zero > sim::detail::few_bodies)
    std::ranges::fill(sample.mass, masses.sum / masses.above_zero);
  sim::detail::check_values(file);
  const auto check_size = [all = file.sampled_from, device = exchange.device()](sim::RunSize size,
                                                                                const sim::Scene& scene) {
    size.particles = all;
    sim::MemoryNeeds(size, scene.settings, device).require();
  };
  return load_scene_with(std::move(file), keys_of(overrides), {.check_size = check_size});
}

sim::Scene load(const SceneSource& source, const Overrides& overrides,
                const sim::detail::Processors& processors) {
  const std::vector keys = keys_of(overrides);
  const sim::LoadOptions options = sim::LoadOptions::fitting(processors);
  if (const auto* input = std::get_if<std::string>(&source)) return load_scene_with(*input, keys, options);
  return load_scene_with(file_of(std::get<Fields>(source), processors.ranks), keys, options);
}

}  // namespace starling::python
