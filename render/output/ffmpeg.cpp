#include "render/output/ffmpeg.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <iterator>
#include <sstream>
#include <stdexcept>
#include <utility>
#include <vector>

namespace starling::render {

Ffmpeg::Ffmpeg(const std::string& options, const std::filesystem::path& output,
               const std::filesystem::path& folder) {
  std::istringstream line("ffmpeg -loglevel error -xerror -y " + options);
  std::vector<std::string> words(std::istream_iterator<std::string>(line), {});
  // So that no name is taken for an option or a protocol.
  words.push_back("file:" + std::filesystem::absolute(output).string());
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });

  // A socket and not a pipe, because MSG_NOSIGNAL then avoids SIGPIPE if ffmpeg has died.
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::runtime_error(std::strerror(errno));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
  if (!folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  // In its own process group, ffmpeg does not receive Ctrl-C, and so can finish the file.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int fault = posix_spawnp(&process_, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[0]);
  if (fault != 0) {
    close(ends[1]);
    throw std::runtime_error(fmt::format(
        "cannot start ffmpeg ({}); install it, or name a folder to get PNG frames", std::strerror(fault)));
  }
  socket_ = ends[1];
}

void Ffmpeg::feed(std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) throw std::runtime_error("ffmpeg stopped taking frames");
    bytes = bytes.subspan(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
  }
}

void Ffmpeg::finish() {
  if (!end()) throw std::runtime_error("ffmpeg could not write it");
}

bool Ffmpeg::end() {
  if (socket_ < 0) return true;
  close(std::exchange(socket_, -1));
  int status = 0;
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

}  // namespace starling::render
