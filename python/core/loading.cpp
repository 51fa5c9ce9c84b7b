#include "python/core/loading.hpp"

#include "sim/io/file_part.hpp"
#include "sim/particles/allocate.hpp"

namespace starling::python {
namespace {

sim::ParticleFile file_of(const Fields& fields) {
  const std::size_t size = fields.at("masses").shape(0);
  sim::require_room_for(size);
  const auto take = [&]<class T>(const char* name, std::vector<T>& field) {
    const auto* first = static_cast<const T*>(fields.at(name).data());
    field.assign(first, first + size);
  };
  sim::ParticleFile file;
  file.format = "arrays";
  file.keys["units.G"] = {1};
  sim::Particles& particles = file.particles;
  take("types", particles.type);
  take("ids", particles.id);
  take("masses", particles.mass);
  take("positions", particles.position);
  take("velocities", particles.velocity);
  if (sim::types_in(particles)[index_of(sim::ParticleType::gas)])
    take("internal_energies", particles.internal_energy);
  sim::detail::check_values(file);
  return file;
}

}  // namespace

sim::Scene load(const SceneSource& source, const Overrides& overrides, sim::Device device) {
  std::vector<sim::detail::Assignment> keys;
  for (const auto& [key, value] : overrides) keys.push_back({key, value, "Simulation"});
  const sim::LoadOptions options = sim::LoadOptions::fitting(device);
  if (const auto* input = std::get_if<std::string>(&source)) return load_scene_with(*input, keys, options);
  return load_scene_with(file_of(std::get<Fields>(source)), keys, options);
}

}  // namespace starling::python
