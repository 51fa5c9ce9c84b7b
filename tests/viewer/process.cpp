#include "tests/viewer/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>

namespace starling::tests {
namespace {

std::vector<std::string> changed_environment(const std::vector<std::string>& changes) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  for (const std::string& change : changes) {
    const std::string prefix = change.substr(0, change.find('=')) + "=";
    std::erase_if(entries, [&](const std::string& entry) { return entry.starts_with(prefix); });
    if (change.starts_with(prefix)) entries.push_back(change);
  }
  return entries;
}

std::vector<char*> null_terminated(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t word = 0; word < words.size(); ++word) pointers[word] = words[word].data();
  return pointers;
}

}  // namespace

bool eventually(const std::function<bool()>& condition) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 90s;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(10ms);
  }
  return true;
}

Process::Process(std::vector<std::string> command, const std::vector<std::string>& environment) {
  std::vector<std::string> variables = changed_environment(environment);
  const std::string output_file = files_ / "output";
  const std::string error_file = files_ / "errors";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output_file.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, error_file.c_str(), O_WRONLY | O_CREAT, 0600);
  const int fault = posix_spawnp(&id_, command.front().c_str(), &actions, nullptr,
                                 null_terminated(command).data(), null_terminated(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (fault != 0) throw std::runtime_error("cannot start " + command.front() + ": " + std::strerror(fault));
}

Process::~Process() {
  if (!running()) return;
  kill(id_, SIGTERM);  // lets an X server remove its socket
  if (exit_code()) return;
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

bool Process::running() {
  if (int status = 0; !exit_code_ && waitpid(id_, &status, WNOHANG) == id_) {
    exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  }
  return !exit_code_;
}

std::optional<int> Process::exit_code() {
  eventually([&] { return !running(); });
  return exit_code_;
}

}  // namespace starling::tests
