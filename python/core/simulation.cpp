#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include <cmath>
#include <stdexcept>

#include "python/core/arrays.hpp"
#include "python/core/bindings.hpp"
#include "python/core/loading.hpp"
#include "python/core/without_gil.hpp"
#include "render/output/picture.hpp"
#include "sim/exchange/exchange.hpp"
#include "sim/execution/interruption.hpp"
#include "sim/io/export.hpp"
#include "sim/io/storage/whole_file.hpp"
#include "sim/measure/measure.hpp"
#include "sim/particles/columns.hpp"
#include "sim/run/crew.hpp"
#include "sim/run/gathered_view.hpp"
#include "sim/scene/labels.hpp"
#include "sim/scene/loading.hpp"
#include "sim/scene/replay/playback.hpp"
#include "sim/units/quantity.hpp"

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

using sim::detail::Communicator;

class Run {
 public:
  explicit Run(unsigned gpus) : crew_(sim::detail::Crew::of_gpus(gpus)), parts_(gpus) {}

  static std::unique_ptr<Run> start(const SceneSource& source, const Overrides& overrides, sim::Device device,
                                    unsigned gpus) {
    std::unique_ptr<Run> run;
    without_gil([&](const auto& is_interrupted) {
      const sim::detail::Interruption interruption(is_interrupted);
      try {
        run = std::make_unique<Run>(gpus);
        run->each([&](Part& part, const Communicator& ranks) {
          sim::Scene scene = load(source, overrides, {device, ranks});
          part.playback =
              std::make_unique<sim::Playback>(scene.particles, scene.settings, scene.changes, device);
          scene.particles = {};
          if (ranks.is_first()) run->scene_ = std::move(scene);
        });
      } catch (const std::runtime_error& error) {
        throw std::invalid_argument(error.what());
      }
    });
    return run;
  }

  [[nodiscard]] const sim::Scene& scene() const { return scene_; }
  /// The first rank's.
  [[nodiscard]] const sim::Simulation& simulation() const { return parts_.front().playback->simulation(); }

  void step(std::uint64_t steps) { advance({.steps = steps}); }

  void run(const std::optional<std::string>& until) {
    const sim::StepReport& now = simulation().report();
    if (!until && scene_.end_step) return step(*scene_.end_step - std::min(*scene_.end_step, now.step));
    if (!until && !scene_.end_time)
      throw std::invalid_argument("the scene has no time.end, so run needs `until`");
    const auto end = until ? sim::detail::Until::parse(*until) : sim::detail::Until{{*scene_.end_time}};
    if (!end || !std::isfinite(end->time.number))
      throw std::invalid_argument("until must be a time such as 2.5, \"2 Gyr\" or \"z=0\", not " +
                                  until.value_or(""));
    if (end->time.unit && !scene_.has_units &&
        PyErr_WarnEx(PyExc_UserWarning, sim::detail::note_on_made_up_units(scene_).c_str(), 2) != 0)
      throw nb::python_error();
    if (end->in(scene_) < now.time) throw std::invalid_argument("the simulation is already past that time");
    advance({.time = end->in(scene_)});
  }

  [[nodiscard]] nb::dict fields() {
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

  [[nodiscard]] std::vector<std::pair<std::string, std::vector<double>>> measure(
      const std::string& what, int mesh, double linking_length, std::uint64_t least_members,
      const std::optional<std::array<double, 3>>& centre) {
    sim::detail::MeasureOptions options{mesh, linking_length, least_members};
    if (centre) options.centre = {(*centre)[0], (*centre)[1], (*centre)[2]};
    std::vector<std::pair<std::string, std::vector<double>>> columns;
    without_gil([&](const auto&) {
      const sim::detail::Measurement kind = sim::detail::measurements_named({what}).at(0);
      std::exception_ptr refusal;
      each([&](Part& part, const Communicator& ranks) {
        const sim::Simulation& own = part.playback->simulation();
        const sim::Particles particles = own.snapshot();
        const sim::detail::Subject subject{particles, own.settings(), scene_.cosmology.has_value(),
                                           own.processors().device};
        try {
          require_measurable(kind, subject, options);
        } catch (const std::runtime_error&) {  // All ranks have it at once, and so can go on.
          if (ranks.is_first()) refusal = std::current_exception();
          return;
        }
        const sim::detail::Table table = sim::detail::measure(kind, subject, options);
        if (!ranks.is_first()) return;
        for (const std::string& name : table.names) columns.emplace_back(name, table.column(name));
      });
      if (refusal) std::rethrow_exception(refusal);
    });
    return columns;
  }

  [[nodiscard]] nb::object on_device(const std::string& name) {
    std::optional<sim::detail::GatheredView> gathered;
    each([&](Part& part, const Communicator& ranks) {
      if (ranks.is_alone()) return;
      sim::detail::GatheredView own(part.playback->simulation(), UINT64_MAX);
      if (ranks.is_first()) gathered = std::move(own);
    });
    const sim::detail::ParticleView view = gathered ? gathered->view : simulation().view();
    const sim::detail::Field& field = real_field_of(view, name);
    if (!exchange_) exchange_ = sim::detail::make_exchange(view.device);
    const Result result(view.numbered, field.columns, sim::detail::Element::float64, view.device);
    exchange_->put_in_input_order(view, field, result.output());
    return result.hand_over();
  }

  std::vector<std::string> save(const std::filesystem::path& path, const std::string& format) {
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

  /// And what there is to say of it.
  [[nodiscard]] nb::tuple take_picture(int width, int height,
                                       const std::optional<std::filesystem::path>& path) {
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

 private:
  /// What one rank has.
  struct Part {
    std::unique_ptr<sim::Playback> playback;
    std::optional<render::Photographer> photographer;
  };

  void each(const std::function<void(Part&, const Communicator&)>& work) {
    crew_.each([&](const Communicator& ranks) { work(parts_[ranks.rank()], ranks); });
  }

  /// Of all ranks.
  [[nodiscard]] sim::Particles snapshot(sim::WithForces forces) {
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

  void advance(const sim::Limit& limit) {
    without_gil([&](const auto& is_interrupted) {
      each([&](Part& part, const Communicator& ranks) {
        const auto goes_on = [&](const auto& /*news*/) {
          return !ranks.of_first(ranks.is_first() && is_interrupted());
        };
        part.playback->advance(limit, goes_on, goes_on);
        part.playback->end_paused_step();
      });
    });
  }

  sim::detail::Crew crew_;
  sim::Scene scene_;
  std::vector<Part> parts_;
  std::unique_ptr<sim::detail::Exchange> exchange_;
};

nb::tuple diagnostics_of(const Run& run) {
  const sim::StepReport& now = run.simulation().report();
  const auto triple = [](const sim::Vector3d& vector) {
    return nb::make_tuple(vector.x, vector.y, vector.z);
  };
  return nb::make_tuple(now.step, now.time, now.kinetic, now.potential, now.thermal, now.total_energy(),
                        triple(now.momentum), triple(now.angular_momentum));
}

}  // namespace

void bind_simulation(nb::module_& core) {
  nb::class_<Run>(core, "Run")
      .def_static("start", Run::start)
      .def_prop_ro("notes", [](const Run& run) { return run.scene().notes; })
      .def_prop_ro("constant", [](const Run& run) { return run.scene().settings.gravity.constant; })
      .def("diagnostics", diagnostics_of)
      .def("step", &Run::step)
      .def("run", &Run::run, nb::arg("until").none())
      .def("fields", &Run::fields)
      .def("on_device", &Run::on_device)
      .def("measure", &Run::measure, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg("centre").none())
      .def("save", &Run::save)
      .def("render", &Run::take_picture, nb::arg("width"), nb::arg("height"), nb::arg("path").none());
}

}  // namespace starling::python
