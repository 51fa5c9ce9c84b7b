#include "sim/generate/models.hpp"
#include "sim/generate/tools/populate.hpp"
#include "sim/particles/allocate.hpp"

namespace starling::sim {

Particles generate_uniform(const ModelRequest& request) {
  Particles particles = allocate_particles(request.count, WithGas::no, request.ranks);
  const Vector3d size = request.box.is_open() ? Vector3d{} : request.box.size;
  populate(particles, {.count = request.count}, request.seed, [&](Random& random, std::size_t) {
    const auto along = [&](double side) {
      return side > 0 ? side * random.uniform() : (2 * random.uniform()) - 1;
    };
    return PhasePoint{.position = {along(size.x), along(size.y), along(size.z)}};
  });
  return particles;
}

}  // namespace starling::sim
