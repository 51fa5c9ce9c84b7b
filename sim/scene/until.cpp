// The end of a run, as users write it.
#include <stdexcept>

#include "sim/host/words.hpp"
#include "sim/scene/loading.hpp"

namespace starling::sim::detail {

std::optional<Until> Until::parse(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) {
    const std::optional<Quantity> time = parse_quantity(text);
    return time && time->can_be(dimension::time) ? std::optional(Until{*time}) : std::nullopt;
  }
  const std::optional<Quantity> z = parse_quantity(trim(text.substr(equals + 1)));
  if (lower_case(trim(text.substr(0, equals))) != "z" || !z || z->unit || z->number <= -1)
    return std::nullopt;
  return Until{{1 / (1 + z->number)}, true};
}

double Until::in(const Scene& scene) const {
  if (is_redshift && !scene.cosmology)
    throw std::runtime_error(scene.name + " does not expand, so it has no redshift to stop at");
  if (time.unit && scene.cosmology)
    throw std::runtime_error("in an expanding universe, stop at a scale factor or at a redshift such as z=0");
  return time.in(scene.units);
}

}  // namespace starling::sim::detail
