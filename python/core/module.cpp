#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <pthread.h>

#include "python/core/arrays.hpp"
#include "python/core/bindings.hpp"
#include "python/core/without_gil.hpp"
#include "sim/exchange/device_block.hpp"
#include "sim/io/field_table_file.hpp"
#include "sim/particles/columns.hpp"
#include "sim/scene/keys/parameters.hpp"
#include "sim/scene/scene.hpp"

namespace {

/// Messages quote users' files, whose bytes need not be UTF-8.
void raise_in_python(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](PyObject* type, const std::string& text) {
    const auto message = nanobind::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
    PyErr_SetObject(type, message.ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const std::invalid_argument& refusal) {
    raise(PyExc_ValueError, refusal.what());
  } catch (const std::runtime_error& fault) {
    raise(PyExc_RuntimeError, fault.what());
  }
}

}  // namespace

NB_MODULE(_core, core) {
  using namespace starling;
  using Potentials =
      nanobind::ndarray<const double, nanobind::ndim<3>, nanobind::c_contig, nanobind::device::cpu>;
  nanobind::register_exception_translator(raise_in_python);
  core.attr("version") = STARLING_VERSION;
  nanobind::enum_<sim::Device>(core, "Device").value("cpu", sim::Device::cpu).value("gpu", sim::Device::gpu);
  core.def(
      "choose_device", [](std::optional<sim::Device> wish) { return sim::choose_device(wish).device; },
      nanobind::arg("wish").none());
  core.def("current_gpu", sim::detail::current_gpu);
  core.def("write_field_table", [](const std::filesystem::path& path, const Potentials& potential,
                                   double extent, double scale) {
    const sim::Vector<std::size_t> points{potential.shape(0), potential.shape(1), potential.shape(2)};
    sim::detail::write_field_table(path, {sim::vector_cast<int>(points),
                                          extent,
                                          scale,
                                          {potential.data(), potential.data() + potential.size()}});
  });
  core.def("scene_keys", [] {
    std::vector<std::string> keys;
    for (const sim::Parameter& parameter : sim::parameters()) keys.emplace_back(parameter.key);
    return keys;
  });
  core.def(
      "extra_fields",
      [](bool only_inputs) {
        std::vector<std::string> names;
        for (const sim::detail::Field& field : sim::detail::fields) {
          if (is_extra(field) && (field.is_input || !only_inputs)) names.emplace_back(field.plural);
        }
        return names;
      },
      nanobind::arg("only_inputs"));
  core.def("dimension_of", [](const std::string& plural) {
    const auto* field = std::ranges::find(sim::detail::fields, plural, &sim::detail::Field::plural);
    const auto [length, mass, velocity] =
        field != sim::detail::fields.end() ? field->dimension : sim::Dimension{};
    return nanobind::make_tuple(length, mass, velocity);
  });
  nanobind::module_::import_("atexit").attr("register")(nanobind::cpp_function(python::RunningCall::end_all));
  pthread_atfork(nullptr, nullptr, python::RunningCall::forget_all);
  python::bind_gravity(core);
  python::bind_simulation(core);
  python::bind_substep(core);
}
