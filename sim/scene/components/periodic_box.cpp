#include "sim/scene/components/periodic_box.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "sim/particles/slices.hpp"

namespace starling::sim::detail {
namespace {

bool is_outside(const Vector3d& point, const BoxSettings& box) {
  const auto beyond = [](double coordinate, double side) { return coordinate < 0 || coordinate >= side; };
  return (box.periodic[0] && beyond(point.x, box.size.x)) ||
         (box.periodic[1] && beyond(point.y, box.size.y)) || (box.periodic[2] && beyond(point.z, box.size.z));
}

}  // namespace

void require_size_if_periodic(const BoxSettings& box, const std::string& origin) {
  if (is_outside({}, box)) {
    throw std::runtime_error(origin + ": box.periodic needs a box.size above 0 on each periodic axis");
  }
}

void note_field_in_box(Scene& scene) {
  if (scene.settings.box.is_open() || !scene.settings.external.has_wells()) return;
  scene.notes.emplace_back(
      "the external field has no periodic images, so it jumps at the faces of the box, and so does the "
      "energy of what crosses them; keep the particles away from those, or set box.periodic=false");
}

void note_particles_outside_box(Scene& scene) {
  const auto outside =
      scene.particles.ranks.sum(std::ranges::count_if(scene.particles.position, [&](const Vector3d& point) {
        return is_outside(point, scene.settings.box);
      }));
  if (outside > 0) {
    scene.notes.push_back(
        fmt::format("{} of {} particles lie outside the periodic box, and are wrapped into it", outside,
                    total_count(scene.particles)));
  }
}

}  // namespace starling::sim::detail
