// The parts of `starling._core`. It trusts the package around it to check shapes and to take turns.
#pragma once

#include <nanobind/nanobind.h>

namespace starling::python {

void bind_gravity(nanobind::module_& core);
void bind_substep(nanobind::module_& core);
void bind_simulation(nanobind::module_& core);

}  // namespace starling::python
