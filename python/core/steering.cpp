// What Python does to a run: sets fields and keys, adds and removes particles, and adds to the forces.
#include <algorithm>

#include "python/core/bindings.hpp"
#include "python/core/run.hpp"
#include "python/core/without_gil.hpp"
#include "sim/exchange/device_block.hpp"
#include "sim/particles/columns.hpp"
#include "sim/particles/slices.hpp"
#include "sim/particles/unpack.hpp"

namespace starling::python {
namespace {

using sim::detail::Element;

/// What a callback gets. It is of no use once that has returned.
struct Substep {
  const sim::detail::ActiveParticles* particles;
  sim::detail::Exchange* exchange;

  [[nodiscard]] const sim::detail::ActiveParticles& active() const {
    if (particles == nullptr) throw std::runtime_error("that substep is over");
    return *particles;
  }

  [[nodiscard]] nb::object field(const std::string& name, bool is_for_host) const {
    const auto* field = std::ranges::find(sim::detail::fields, name, &sim::detail::Field::plural);
    if (name == "rows") field = &sim::detail::field_named("origin");
    if (field == sim::detail::fields.end() || name.empty())
      throw nb::attribute_error(("a substep has no " + name).c_str());
    const Element element = is_integer(field->element) ? Element::uint64 : Element::float64;
    const Result result(active().count, field->columns, element, exchange->device());
    exchange->gather(active(), *field, result.output());
    if (!is_for_host || exchange->device() == sim::Device::cpu) return result.hand_over();
    const Result copy(active().count, field->columns, element, sim::Device::cpu);
    exchange->memory().download(copy.output().data, result.output().data,
                                bytes_of(element) * field->columns * active().count);
    return copy.hand_over();
  }

  void add(const AnyArray& values, bool heats) const {
    const std::string name = heats ? "the heating" : "the accelerations";
    if (heats && !(active().dynamics.evolves_energy() && active().dynamics.particles().heating != nullptr))
      throw std::invalid_argument("only ideal gas can be heated, and here is none");
    primitives::Buffer<std::byte> staging;
    sim::detail::wait_for_all_streams(exchange->device());
    if (!exchange->add(active(), heats ? sim::detail::Addition::heating : sim::detail::Addition::acceleration,
                       exchange->on_device(view_of(values, name), staging)))
      throw std::invalid_argument(name + " must be finite");
  }
};

}  // namespace

std::vector<std::uint64_t> Run::origins() {
  std::vector<std::uint64_t> all;
  each([&](Part& part, const Communicator& ranks) {
    const sim::detail::SavedState saved = part.playback->simulation().save();
    std::vector<std::uint64_t> own;
    for (std::size_t slot = 0; const std::uint64_t origin : origins_in(saved)) {
      if (saved.array<sim::ParticleType>("type")[slot++] != sim::detail::removed_type) own.push_back(origin);
    }
    own = ranks.joined_on_first(own);
    if (ranks.is_first()) all = std::move(own);
  });
  std::ranges::sort(all);
  return all;
}

void Run::assign(const NamedArrays& arrays) {
  const std::vector<sim::detail::GivenField> given = given_fields(arrays);
  without_gil([&](const auto&) {
    each([&](Part& part, const Communicator& /*ranks*/) { part.playback->simulation().assign(given); });
  });
}

void Run::change(const Overrides& keys) {
  std::vector<sim::detail::Assignment> table{{"change.1.step", "0", "Simulation"}};
  for (const auto& [key, value] : keys) table.push_back({"change.1." + key, value, "Simulation"});
  sim::Change change;
  try {
    change = sim::detail::take_changes(table).front();
    sim::detail::convert_quantities(change.keys, scene_.units);
  } catch (const std::runtime_error& fault) {
    throw std::invalid_argument(fault.what());
  }
  without_gil([&](const auto&) {
    each([&](Part& part, const Communicator& /*ranks*/) { part.playback->apply(change); });
  });
  change.step = simulation().report().step;
  scene_.changes.insert(std::ranges::upper_bound(scene_.changes, change.step, {}, &sim::Change::step),
                        change);
}

void Run::add(const Fields& more, const Overrides& overrides, bool keeps_ids, bool keeps_components) {
  without_gil([&](const auto&) {
    each([&](Part& part, const Communicator& /*ranks*/) {
      const sim::Simulation& own = part.playback->simulation();
      sim::Scene added;
      try {
        added = load(more, overrides, own.processors());
      } catch (const std::runtime_error& fault) {
        throw std::invalid_argument(fault.what());
      }
      part.playback->add(std::move(added), own.settings(), {keeps_ids, keeps_components});
    });
  });
}

void Run::remove(const std::vector<std::uint64_t>& rows) {
  without_gil([&](const auto&) {
    each([&](Part& part, const Communicator& /*ranks*/) {
      sim::Particles particles = part.playback->simulation().snapshot();
      const sim::detail::Stretch own = sim::detail::slices_of(particles).own();
      std::vector<std::size_t> places;
      for (const std::uint64_t row : rows) {
        if (row >= own.first && row < own.end) places.push_back(row - own.first);
      }
      sim::detail::erase_particles(particles, places);
      part.playback->restart(particles, sim::Settings(part.playback->simulation().settings()));
    });
  });
}

void Run::call_back(Part& part, const sim::detail::ActiveParticles& active) {
  const nb::gil_scoped_acquire held;
  if (raised_ || active.count == 0) return;
  nb::object substep;
  try {
    substep = nb::cast(Substep{&active, part.exchange.get()});
    if (nb::cast<bool>(callback_(substep))) must_stop_ = true;
  } catch (...) {
    raised_ = std::current_exception();
    must_stop_ = true;
  }
  if (substep.is_valid()) nb::inst_ptr<Substep>(substep)->particles = nullptr;
}

void Run::set_callback(std::optional<nb::callable> callback) {
  const bool has_one = callback.has_value();
  if (has_one) callback_ = std::move(*callback);
  without_gil([&](const auto&) {
    each([&](Part& part, const Communicator& /*ranks*/) {
      std::ignore = exchange_of(part);
      part.playback->set_callback(
          has_one ? [this, &part](const sim::detail::ActiveParticles& active) { call_back(part, active); }
                  : sim::detail::ForceCallback{});
    });
  });
}

void bind_substep(nb::module_& core) {
  nb::class_<Substep>(core, "Substep")
      .def_prop_ro("time", [](const Substep& substep) { return substep.active().time(); })
      .def_prop_ro("count", [](const Substep& substep) { return substep.active().count; })
      .def("field", &Substep::field)
      .def("add", &Substep::add);
}

}  // namespace starling::python
