#include "sim/generate/models.hpp"
#include "sim/generate/populate.hpp"
#include "sim/particles/allocate.hpp"

namespace starling::sim {

Particles generate_uniform(const ModelRequest& request) {
  Particles particles = allocate_particles(request.count, WithGas::no);
  populate(particles, {.count = request.count}, request.seed, [](Random& random, std::size_t) {
    const auto coordinate = [&] { return (2 * random.uniform()) - 1; };
    return PhasePoint{.position = {coordinate(), coordinate(), coordinate()}};
  });
  return particles;
}

}  // namespace starling::sim
