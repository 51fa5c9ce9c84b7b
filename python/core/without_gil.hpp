// Long work lets other Python threads run, and still hears Ctrl-C.
#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <exception>

namespace starling::python {

/// `work` gets a function to ask, on its own thread, whether a signal's handler has raised an exception. It
/// should then return or throw, and that exception follows.
template <class Work>
void without_gil(const Work& work) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds patience(50);
  Clock::time_point next_look = Clock::now() + patience;
  std::exception_ptr raised;
  const auto is_interrupted = [&] {
    if (!raised && Clock::now() >= next_look) {
      const nanobind::gil_scoped_acquire held;
      if (PyErr_CheckSignals() != 0) raised = std::make_exception_ptr(nanobind::python_error());
      next_look = Clock::now() + patience;
    }
    return raised != nullptr;
  };
  try {
    const nanobind::gil_scoped_release released;
    work(is_interrupted);
  } catch (...) {
    if (!raised) throw;
  }
  if (raised) std::rethrow_exception(raised);
}

}  // namespace starling::python
