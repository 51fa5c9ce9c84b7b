// Scenes as Python gives them.
#pragma once

#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "python/core/arrays.hpp"
#include "sim/exchange/exchange.hpp"
#include "sim/scene/scene.hpp"

namespace starling::python {

/// Every field, each with the same number of rows and in the type that `Particles` has for it.
using Fields = std::map<std::string, nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>>;
using SceneSource = std::variant<std::string, Fields>;
using Overrides = std::vector<std::pair<std::string, std::string>>;

/// Some inputs, by their names in Python, wherever they lie.
using NamedArrays = std::map<std::string, AnyArray>;

std::vector<sim::detail::GivenField> given_fields(const NamedArrays& arrays);

/// The scene of these particles, but with only a sample of them. Needs no GIL.
sim::Scene load_sample(std::span<const sim::detail::GivenField> columns, const Overrides& overrides,
                       sim::detail::Exchange& exchange);

/// Needs no GIL.
sim::Scene load(const SceneSource& source, const Overrides& overrides,
                const sim::detail::Processors& processors);

}  // namespace starling::python
