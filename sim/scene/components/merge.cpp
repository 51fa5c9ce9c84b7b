#include "sim/scene/components/merge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "sim/particles/columns.hpp"

namespace starling::sim::detail {
namespace {

bool can_be_continued(std::vector<std::uint64_t> ids) {
  std::ranges::sort(ids);
  return std::ranges::adjacent_find(ids) == ids.end() && ids.back() <= UINT64_MAX - most_particles;
}

void number_components(std::vector<Component>& components, Scene& scene, bool are_samples) {
  std::uint64_t last = 0;
  std::string ranges;
  for (Component& component : components) {
    std::vector<std::uint64_t>& ids = component.content.particles.id;
    const bool keeps_own =
        &component == components.data() && component.model == nullptr && can_be_continued(ids);
    if (!keeps_own) {
      std::iota(ids.begin(), ids.end(), last + 1);
    }
    last = std::max(std::ranges::max(ids), are_samples && component.model != nullptr
                                               ? last + component.model->count(component.config.request)
                                               : 0);
    ranges += fmt::format("{}{} has {} to {}", ranges.empty() ? "" : ", ", component.label(),
                          std::ranges::min(ids), last);
  }
  scene.notes.push_back("of the IDs, " + ranges);
}

}  // namespace

void add_component(Particles more, Particles& all) {
  std::vector<double>& tags = all.extra["component"];
  tags.resize(all.size());
  more.extra["component"].assign(more.size(), tags.empty() ? 0 : std::ranges::max(tags) + 1);
  append_particles(more, all);
}

void merge_components(std::vector<Component> components, Scene& scene, bool are_samples) {
  if (components.size() > 1) {
    number_components(components, scene, are_samples);
  }
  scene.particles = std::move(components.front().content.particles);
  if (!components.front().name.empty()) {
    scene.particles.time = 0;
  }
  if (components.size() > 1) scene.particles.extra.erase("component");
  for (std::size_t i = 1; i < components.size(); ++i) {
    add_component(std::move(components[i].content.particles), scene.particles);
  }
}

}  // namespace starling::sim::detail
