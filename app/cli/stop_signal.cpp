#include "app/cli/stop_signal.hpp"

#include <atomic>
#include <csignal>

namespace starling::app {
namespace {

std::atomic<int> received{0};  // The handler may run on any thread.

void remember(int signal) { received = signal; }

}  // namespace

void catch_stop_signals() {
  struct sigaction action{};
  action.sa_handler = remember;
  action.sa_flags = SA_RESTART;  // A write in progress goes on.
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

int stop_signal() { return received; }

}  // namespace starling::app
