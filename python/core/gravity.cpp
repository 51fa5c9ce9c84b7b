#include <nanobind/stl/optional.h>

#include "python/core/arrays.hpp"
#include "python/core/bindings.hpp"
#include "python/core/without_gil.hpp"
#include "sim/execution/interruption.hpp"
#include "sim/run/gravity_solver.hpp"

namespace starling::python {
namespace {

/// Returns what `wrap` makes of the two results. If it `never_copies`, it runs while the GPU is still filling
/// them.
nb::object solve(sim::detail::GravitySolver& solver, const AnyArray& positions, const AnyArray& masses,
                 const std::optional<AnyArray>& targets, double softening, double accuracy, double constant,
                 const nb::callable& wrap, bool never_copies) {
  using sim::detail::Element;
  sim::detail::PointSet points{view_of(positions, "positions"), view_of(masses, "masses")};
  if (targets) points.targets = view_of(*targets, "targets");
  const sim::detail::ArrayView& model = targets ? points.targets : points.positions;
  const Element element = model.element == Element::float64 ? Element::float64 : Element::float32;

  std::optional<Result> accelerations;
  std::optional<Result> potentials;
  nb::object results;
  const auto wrap_once = [&] {
    if (results.is_valid()) return;
    const nb::gil_scoped_acquire held;
    results = wrap(accelerations->hand_over(), potentials->hand_over());
  };
  without_gil([&](const auto& is_interrupted) {
    const sim::detail::Interruption interruption(is_interrupted);
    accelerations.emplace(model.rows, 3, element, model.device);
    potentials.emplace(model.rows, 1, element, model.device);
    if (model.rows == 0) return;
    solver.solve({points, softening, accuracy, constant, accelerations->output(), potentials->output(), [&] {
                    if (never_copies) wrap_once();
                  }});
  });
  wrap_once();
  return results;
}

}  // namespace

void bind_gravity(nb::module_& core) {
  nb::class_<sim::detail::GravitySolver>(core, "GravitySolver")
      .def(nb::init<sim::Device>())
      .def("solve", solve, nb::arg("positions"), nb::arg("masses"), nb::arg("targets").none(),
           nb::arg("softening"), nb::arg("accuracy"), nb::arg("constant"), nb::arg("wrap"),
           nb::arg("never_copies"));
}

}  // namespace starling::python
