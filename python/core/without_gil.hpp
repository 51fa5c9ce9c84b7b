// Long work lets other Python threads run, and still hears Ctrl-C.
#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <exception>
#include <thread>

namespace starling::python {

/// An interpreter that is shutting down kills any thread that asks for the GIL, which aborts the process from
/// inside C++. So it first waits for the calls under way, and they raise SystemExit. All of this needs the
/// GIL.
class RunningCall {
 public:
  RunningCall() {
    if (must_end()) throw nanobind::python_error();
    ++calls;
  }
  RunningCall(const RunningCall&) = delete;
  RunningCall& operator=(const RunningCall&) = delete;
  ~RunningCall() { --calls; }

  /// Sets the exception if so.
  static bool must_end() {
    if (exiting_thread == std::thread::id{} || exiting_thread == std::this_thread::get_id()) return false;
    PyErr_SetNone(PyExc_SystemExit);
    return true;
  }

  static void end_all() {
    exiting_thread = std::this_thread::get_id();
    while (calls > 0) {
      const nanobind::gil_scoped_release released;
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  }

  /// After a fork, the threads that made the calls do not exist in the child.
  static void forget_all() { calls = 0; }

 private:
  static inline int calls = 0;
  static inline std::thread::id exiting_thread;
};

/// `work` gets a function to ask, on its own thread, whether a signal's handler has raised an exception. It
/// should then return or throw, and that exception follows.
template <class Work>
void without_gil(const Work& work) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds patience(50);
  Clock::time_point next_look = Clock::now() + patience;
  const RunningCall call;
  std::exception_ptr raised;
  const auto is_interrupted = [&] {
    if (!raised && Clock::now() >= next_look) {
      const nanobind::gil_scoped_acquire held;
      if (RunningCall::must_end() || PyErr_CheckSignals() != 0)
        raised = std::make_exception_ptr(nanobind::python_error());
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
