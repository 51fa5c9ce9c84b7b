#include "sim/measure/measure.hpp"

#include <algorithm>

#include "sim/measure/parts/tracker.hpp"
#include "sim/measure/spheres.hpp"
#include "sim/particles/types.hpp"

namespace starling::sim::detail {
namespace {

/// A sample that gives only types has empty bounds, and passes.
bool spans_no_volume(const Subject& subject) {
  const Box<double> bounds = bounds_in(PeriodicBox::from(subject.settings.box), subject.particles);
  const auto [x, y, z] = bounds.high - bounds.low;
  return x * y * z == 0;
}

}  // namespace

std::vector<double> Table::column(std::string_view name) const {
  const auto place = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
  std::vector<double> values;
  values.reserve(rows.size());
  for (const std::vector<double>& row : rows) values.push_back(row.at(place));
  return values;
}

void require_measurable(Measurement kind, const Subject& subject, const MeasureOptions& options) {
  const BoxSettings& box = subject.settings.box;
  const Particles& particles = subject.particles;
  if (is_tracked(kind)) {
    if (subject.is_comoving)
      throw std::runtime_error(
          "components and sinks are measured in static space; in a cosmic box, measure haloes, and leave "
          "output.track_every at 0");
    const auto tags = particles.extra.find("component");
    if (particles.ranks.any(
            tags != particles.extra.end() &&
            std::ranges::any_of(tags->second, [](double tag) { return tag >= most_measured_components; })))
      throw std::runtime_error("at most " + std::to_string(most_measured_components) +
                               " components can be measured");
    return;
  }
  if (!particles.ranks.any(std::ranges::any_of(particles.mass, [](double mass) { return mass > 0; })))
    throw std::runtime_error("the particles have no mass to measure");
  if (kind == Measurement::spectrum && (box.periodic != std::array{true, true, true} ||
                                        box.size != Vector3d{box.size.x, box.size.x, box.size.x}))
    throw std::runtime_error("a spectrum needs a periodic cube: set box.size and box.periodic=true");
  if (kind == Measurement::remnants && (!box.is_open() || subject.settings.gravity.constant == 0))
    throw std::runtime_error(
        "remnants are bound by gravity in open space: they need G above 0, and no periodic box");
  if (!(options.planet_density >= 0) || (options.planet_density > 0 && subject.settings.units.length == 0))
    throw std::runtime_error("a planet's density must be above zero, and needs the scene to have units");
  if (kind == Measurement::haloes && !types_in(particles)[index_of(ParticleType::halo)])
    throw std::runtime_error("haloes are made of dark matter, of the type halo, and here is none");
  if (kind == Measurement::haloes && spans_no_volume(subject))
    throw std::runtime_error("the particles span no volume, so they have no mean spacing to link by");
  if (kind == Measurement::spectrum && options.mesh != 0 && (options.mesh < 8 || options.mesh > 1024))
    throw std::runtime_error("the mesh must have from 8 to 1024 cells a side");
  if (kind == Measurement::profile && options.centre && !std::isfinite(dot(*options.centre, *options.centre)))
    throw std::runtime_error("the centre must be finite");
}

Table measure(Measurement kind, const Subject& subject, const MeasureOptions& options) {
  if (kind == Measurement::haloes) return find_haloes(subject, options).table;
  if (kind == Measurement::remnants) return measure_remnants(subject, options);
  if (is_tracked(kind)) {
    require_measurable(kind, subject);
    const Tracker::Tables tables = Tracker(subject.device).measure(subject);
    return kind == Measurement::sinks ? tables.sinks : tables.components;
  }
  return kind == Measurement::spectrum ? measure_spectrum(subject, options)
                                       : measure_profile(subject, options);
}

}  // namespace starling::sim::detail
