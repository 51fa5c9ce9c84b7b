#include "app/cli/stop_signal.hpp"

#include <atomic>
#include <csignal>

namespace starling::app {
namespace {

std::atomic<int> received{0};  // The handler may run on any thread.

void remember(int signal) {
  int none = 0;
  received.compare_exchange_strong(none, signal);
}

}  // namespace

void catch_stop_signals() {
  struct sigaction action{};
  action.sa_handler = remember;
  action.sa_flags = SA_RESTART;  // A write in progress goes on.
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGALRM, SIGPIPE})
    sigaction(signal, &action, nullptr);
  // nohup asks for a hang-up to be ignored.
  if (struct sigaction before{}; sigaction(SIGHUP, nullptr, &before) == 0 && before.sa_handler != SIG_IGN)
    sigaction(SIGHUP, &action, nullptr);
}

int stop_signal() { return received; }

}  // namespace starling::app
