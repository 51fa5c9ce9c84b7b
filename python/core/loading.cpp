#include "python/core/loading.hpp"

#include "sim/io/readers/file_part.hpp"
#include "sim/particles/allocate.hpp"
#include "sim/particles/columns.hpp"
#include "sim/scene/loading.hpp"

namespace starling::python {
namespace {

sim::ParticleFile file_of(const Fields& fields, const sim::detail::Communicator& ranks) {
  const std::size_t size = fields.at("masses").shape(0);
  sim::require_room_for(size, ranks);
  const sim::detail::Stretch own = ranks.even_slices(size).own();
  sim::ParticleFile file;
  file.format = "arrays";
  file.keys["units.G"] = {1};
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

sim::Scene load(const SceneSource& source, const Overrides& overrides,
                const sim::detail::Processors& processors) {
  std::vector<sim::detail::Assignment> keys;
  for (const auto& [key, value] : overrides) keys.push_back({key, value, "Simulation"});
  const sim::LoadOptions options = sim::LoadOptions::fitting(processors);
  if (const auto* input = std::get_if<std::string>(&source)) return load_scene_with(*input, keys, options);
  return load_scene_with(file_of(std::get<Fields>(source), processors.ranks), keys, options);
}

}  // namespace starling::python
