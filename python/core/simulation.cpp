// Starts a run, and binds it.
#include <stdexcept>
#include <utility>

#include "python/core/bindings.hpp"
#include "python/core/run.hpp"
#include "python/core/without_gil.hpp"
#include "sim/execution/interruption.hpp"

namespace starling::python {
namespace {

template <class Start>
std::unique_ptr<Run> start_with(unsigned gpus, const Start& start) {
  std::unique_ptr<Run> run;
  without_gil([&](const auto& is_interrupted) {
    const sim::detail::Interruption interruption(is_interrupted);
    try {
      run = std::make_unique<Run>(gpus);
      start(*run);
    } catch (const std::runtime_error& error) {
      throw std::invalid_argument(error.what());
    }
  });
  return run;
}

nb::tuple diagnostics_of(const Run& run) {
  const sim::StepReport& now = run.simulation().report();
  const auto triple = [](const sim::Vector3d& vector) {
    return nb::make_tuple(vector.x, vector.y, vector.z);
  };
  return nb::make_tuple(now.step, now.time, now.kinetic, now.potential, now.thermal, now.total_energy(),
                        triple(now.momentum), triple(now.angular_momentum));
}

std::optional<std::array<double, 3>> units_of(const Run& run) {
  const sim::Units& units = run.scene().units;
  return run.scene().has_units ? std::optional(std::array{units.length, units.mass, units.velocity})
                               : std::nullopt;
}

}  // namespace

std::unique_ptr<Run> Run::start(const SceneSource& source, const Overrides& overrides, sim::Device device,
                                unsigned gpus) {
  return start_with(gpus, [&](Run& run) {
    run.crew_.each([&](const Communicator& ranks) {
      sim::Scene scene = load(source, overrides, {device, ranks});
      run.parts_[ranks.rank()].playback =
          std::make_unique<sim::Playback>(scene.particles, scene.settings, scene.changes, device);
      scene.particles = {};
      if (ranks.is_first()) run.scene_ = std::move(scene);
    });
  });
}

std::unique_ptr<Run> Run::start_in_place(const NamedArrays& arrays, const Overrides& overrides,
                                         sim::Device device) {
  const std::vector<sim::detail::GivenField> given = given_fields(arrays);
  return start_with(1, [&](Run& run) {
    const auto exchange = sim::detail::make_exchange(device);
    const sim::detail::StagedColumns staged = exchange->on_device(given);
    run.scene_ = load_sample(staged.columns, overrides, *exchange);
    const sim::detail::GivenParticles particles{staged.columns, std::exchange(run.scene_.particles, {})};
    run.parts_.front().playback =
        std::make_unique<sim::Playback>(sim::Simulation(particles, run.scene_.settings, device));
  });
}

const sim::Simulation& Run::simulation() const {
  if (!parts_.front().playback->has_simulation())
    throw std::runtime_error("the simulation was lost when it failed to start afresh");
  return parts_.front().playback->simulation();
}

void Run::each(const Work& work) {
  std::ignore = simulation();
  std::string refusal;
  try {
    crew_.each([&](const Communicator& ranks) {
      try {
        work(parts_[ranks.rank()], ranks);
      } catch (const sim::Playback::Refusal& fault) {
        if (ranks.is_first()) refusal = fault.what();
      } catch (const std::invalid_argument& fault) {
        if (ranks.is_first()) refusal = fault.what();
      }
    });
  } catch (...) {
    if (!raised_) throw;
  }
  must_stop_ = false;
  lacks_forces_ |= raised_ != nullptr;
  if (raised_) std::rethrow_exception(std::exchange(raised_, {}));
  if (!refusal.empty()) throw std::invalid_argument(refusal);
}

sim::detail::Exchange& Run::exchange_of(Part& part) {
  if (!part.exchange)
    part.exchange = sim::detail::make_exchange(part.playback->simulation().processors().device);
  return *part.exchange;
}

void bind_simulation(nb::module_& core) {
  nb::class_<Run>(core, "Run")
      .def_static("start", Run::start)
      .def_static("start_in_place", Run::start_in_place)
      .def_prop_ro("notes", [](const Run& run) { return run.scene().notes; })
      .def_prop_ro("constant", [](const Run& run) { return run.scene().settings.gravity.constant; })
      .def_prop_ro("units", units_of)
      .def_prop_ro("numbered", [](const Run& run) { return run.simulation().particles_numbered(); })
      .def_prop_ro("max_step", [](const Run& run) { return run.simulation().settings().time.max_step; })
      .def("diagnostics", diagnostics_of)
      .def("step", &Run::step)
      .def("run", &Run::run, nb::arg("until").none(), nb::arg("folder").none(), nb::arg("overwrite"))
      .def("fields", &Run::fields)
      .def("on_device", &Run::on_device)
      .def("measure", &Run::measure, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg("centre").none(),
           nb::arg())
      .def("save", &Run::save)
      .def("render", &Run::take_picture, nb::arg("width"), nb::arg("height"), nb::arg("path").none())
      .def("origins", &Run::origins)
      .def("assign", &Run::assign)
      .def("change", &Run::change)
      .def("add", &Run::add)
      .def("remove", &Run::remove)
      .def("set_callback", &Run::set_callback, nb::arg("callback").none());
}

}  // namespace starling::python
