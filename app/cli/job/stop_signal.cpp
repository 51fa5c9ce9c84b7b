#include "app/cli/job/stop_signal.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>

namespace starling::app {
namespace {

std::atomic<int> received{0};  // The handler may run on any thread.

std::atomic<std::int64_t> received_at{0};  // in milliseconds

void remember(int signal) {
  timespec clock{};
  clock_gettime(CLOCK_MONOTONIC, &clock);  // which a handler may call
  const std::int64_t now = clock.tv_sec * 1000 + clock.tv_nsec / 1'000'000;
  if (std::int64_t never = 0; received_at.compare_exchange_strong(never, now)) received = signal;
  // `timeout` and launchers deliver one signal twice, but faster than a finger can. Files get their names
  // only once they are whole, so quitting damages none.
  constexpr std::int64_t echo = 100;
  if (signal == SIGINT && now - received_at > echo) _exit(128 + SIGINT);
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
