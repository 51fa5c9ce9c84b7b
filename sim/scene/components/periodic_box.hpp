// What a scene must say about a periodic box. The solver does the wrapping.
#pragma once

#include <string>

#include "sim/scene/scene.hpp"

namespace starling::sim::detail {

/// `origin` is where the box was made periodic.
void require_size_if_periodic(const BoxSettings& box, const std::string& origin);

void note_particles_outside_box(Scene& scene);

void note_field_in_box(Scene& scene);

}  // namespace starling::sim::detail
