// What Python reads from a run: fields, measurements, files and pictures.
#include "python/core/run.hpp"
#include "python/core/without_gil.hpp"
#include "sim/io/export.hpp"
#include "sim/io/storage/whole_file.hpp"
#include "sim/measure/parts/tracker.hpp"
#include "sim/particles/columns.hpp"
#include "sim/run/gathered_view.hpp"
#include "sim/scene/labels.hpp"

namespace starling::python {
namespace {

template <class T>
nb::object read_only(const T* data, std::initializer_list<std::size_t> shape, const nb::capsule& owner) {
  return nb::ndarray<nb::numpy, const T>(data, shape, owner).cast();
}

template <class T>
nb::object as_array(const sim::detail::Field& field, const std::vector<T>& column, const nb::capsule& owner) {
  if constexpr (std::is_same_v<T, sim::Vector3d>) {
    return read_only(reinterpret_cast<const double*>(column.data()), {column.size(), 3}, owner);
  } else if constexpr (std::is_same_v<T, sim::ParticleType>) {
    return read_only(reinterpret_cast<const std::uint8_t*>(column.data()), {column.size()}, owner);
  } else if (std::is_same_v<T, double> && is_integer(field.element)) {
    const auto whole = std::make_shared<std::vector<std::uint32_t>>(column.begin(), column.end());
    return read_only(whole->data(), {column.size()}, owner_of(whole));
  } else {
    return read_only(column.data(), {column.size()}, owner);
  }
}

}  // namespace

nb::dict Run::fields() {
  const auto particles = std::make_shared<sim::Particles>();
  without_gil([&](const auto&) { *particles = snapshot(sim::WithForces::yes); });
  const std::size_t size = particles->size();
  const nb::capsule owner = owner_of(particles);
  // Those of the gas are absent where there is none, and read as zero.
  for (const sim::detail::Field* field : sim::detail::shown_fields()) {
    if (is_extra(*field)) particles->extra.try_emplace(std::string(field->name));
  }
  nb::dict all;
  sim::detail::for_each_column(*particles, [&](const sim::detail::Field& field, auto& column) {
    column.resize(size);
    all[std::string(field.plural).c_str()] = as_array(field, column, owner);
  });
  return all;
}

std::vector<std::pair<std::string, std::vector<double>>> Run::measure(
    const std::string& what, int mesh, double linking_length, std::uint64_t least_members,
    const std::optional<std::array<double, 3>>& centre, double planet_density) {
  sim::detail::MeasureOptions options{mesh, linking_length, least_members};
  options.planet_density = planet_density;
  if (centre) options.centre = {(*centre)[0], (*centre)[1], (*centre)[2]};
  std::vector<std::pair<std::string, std::vector<double>>> columns;
  without_gil([&](const auto&) {
    const sim::detail::Measurement kind = sim::detail::measurements_named({what}).at(0);
    std::optional<std::string> refusal;
    each([&](Part& part, const Communicator& ranks) {
      const sim::Simulation& own = part.playback->simulation();
      sim::detail::Table table;
      if (sim::detail::is_tracked(kind) && !scene_.cosmology) {
        const auto tables = sim::detail::Tracker(own.processors().device)
                                .measure(own.view(), own.settings(), own.report().time);
        table = kind == sim::detail::Measurement::sinks ? tables.sinks : tables.components;
      } else {
        const sim::Particles particles = own.snapshot();
        const sim::detail::Subject subject{particles, own.settings(), scene_.cosmology.has_value(),
                                           own.processors().device};
        try {
          require_measurable(kind, subject, options);
        } catch (const std::runtime_error& fault) {  // All ranks have it at once, and so can go on.
          if (ranks.is_first()) refusal = fault.what();
          return;
        }
        table = sim::detail::measure(kind, subject, options);
      }
      if (!ranks.is_first()) return;
      for (const std::string& name : table.names) columns.emplace_back(name, table.column(name));
    });
    if (refusal) throw std::invalid_argument(*refusal);
  });
  return columns;
}

nb::object Run::on_device(const std::string& name) {
  std::optional<sim::detail::GatheredView> gathered;
  each([&](Part& part, const Communicator& ranks) {
    if (ranks.is_alone()) return;
    sim::detail::GatheredView own(part.playback->simulation(), UINT64_MAX);
    if (ranks.is_first()) gathered = std::move(own);
  });
  const sim::detail::ParticleView view = gathered ? gathered->view : simulation().view();
  const sim::detail::Field& field = real_field_of(view, name);
  const Result result(view.numbered, field.columns, sim::detail::Element::float64, view.device);
  // What several ranks have gathered is on the host.
  const auto on_host = gathered ? sim::detail::make_exchange(view.device) : nullptr;
  (gathered ? *on_host : exchange_of(parts_.front())).put_in_input_order(view, field, result.output());
  return result.hand_over();
}

std::vector<std::string> Run::save(const std::filesystem::path& path, const std::string& format) {
  sim::require_not_an_input(path, scene_.sources);
  scene_.settings = simulation().settings();
  std::vector<std::string> notes;
  without_gil([&](const auto&) {
    notes = sim::export_format_for(path, format)
                .write({path, snapshot(sim::WithForces::no),
                        sim::snapshot_labels(scene_, simulation().report().step)});
  });
  return notes;
}

nb::tuple Run::take_picture(int width, int height, const std::optional<std::filesystem::path>& path) {
  const render::Size size{width, height};
  std::vector<std::string> notes;
  const auto pixels = std::make_shared<std::vector<render::Pixel>>();
  without_gil([&](const auto&) {
    each([&](Part& part, const Communicator& ranks) {
      std::optional<render::Photographer>& photographer = part.photographer;
      if (!photographer || photographer->size() != size)
        photographer.emplace(scene_.picture, scene_.units, size);
      const sim::Simulation& own = part.playback->simulation();
      std::vector<render::Pixel> picture = photographer->take(own.view(), own.report().time);
      if (!ranks.is_first()) return;
      *pixels = std::move(picture);
      notes = photographer->take_notes();
    });
    if (!path) return;
    sim::require_not_an_input(*path, scene_.sources);
    render::write_png(*pixels, size, *path);
  });
  return nb::make_tuple(
      read_only(reinterpret_cast<const std::uint8_t*>(pixels->data()),
                {static_cast<std::size_t>(height), static_cast<std::size_t>(width), 4}, owner_of(pixels)),
      notes);
}

sim::Particles Run::snapshot(sim::WithForces forces) {
  std::vector<sim::Particles> slices(parts_.size());
  each([&](Part& part, const Communicator& ranks) {
    slices[ranks.rank()] = part.playback->simulation().snapshot(forces);
  });
  sim::Particles all = std::move(slices.front());
  all.ranks = {};
  for (sim::Particles& slice : std::span(slices).subspan(1))
    sim::detail::append_particles(std::exchange(slice, {}), all);
  return all;
}

}  // namespace starling::python
