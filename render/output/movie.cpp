#include "render/output/movie.hpp"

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

#include "render/output/picture.hpp"
#include "sim/host/words.hpp"
#include "sim/io/storage/file_error.hpp"

namespace starling::render {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> frames_in(const fs::path& folder) {
  std::vector<fs::path> frames;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    const std::string stem = entry.path().stem().string();
    if (entry.path().extension() == ".png" && stem.size() > 10 && stem.starts_with("frame_") &&
        stem.find_first_not_of("0123456789", 6) == std::string::npos)
      frames.push_back(entry.path());
  }
  return frames;
}

}  // namespace

bool names_a_video(const fs::path& path) { return strcasecmp(path.extension().c_str(), ".mp4") == 0; }

void Movie::require_place(const fs::path& path, bool overwrite) {
  sim::naming_file(path, [&] {
    const bool is_video = names_a_video(path);
    if (fs::exists(path) && !(is_video ? fs::is_regular_file(path) : fs::is_directory(path)))
      throw std::runtime_error(is_video ? "exists, and is not an ordinary file" : "exists, and is no folder");
    if (!overwrite && (is_video ? fs::exists(path) : !frames_in(path).empty()))
      throw std::runtime_error("holds an earlier movie; choose another name, or add --overwrite");
    if (!fs::exists(path) &&
        sim::detail::is_listed(sim::detail::lower_case(path.extension().string()),
                               " .png .jpg .jpeg .gif .bmp .tif .tiff .webp .svg .pdf .eps .fits .avi .mov "
                               ".mkv .webm .mpg .mpeg .m4v .wmv ")) {
      throw std::runtime_error("one picture is a .png file, and a movie is an .mp4 file or a folder");
    }
  });
}

Movie::Movie(fs::path path, Size size) : path_(std::move(path)), size_(size) {
  sim::naming_file(path_, [&] {
    fs::create_directories(names_a_video(path_) ? fs::absolute(path_).parent_path() : path_);
    for (const fs::path& frame : frames_in(path_)) fs::remove(frame);
    if (names_a_video(path_)) start_encoder(video_.emplace(path_).hidden());
  });
}

Movie::~Movie() {
  try {
    finish();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): an earlier fault is on its way out
  }
}

void Movie::start_encoder(const fs::path& file) {
  // yuv420p needs an even width and height. Players assume BT.709 for untagged HD video, so the frames are
  // both converted to BT.709 and tagged as such.
  std::istringstream options(fmt::format(
      "ffmpeg -loglevel error -xerror -y -f rawvideo -pixel_format rgba -video_size {}x{} -framerate 30 -i "
      "pipe:0 -vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p -colorspace "
      "bt709 -color_primaries bt709 -color_trc bt709 -color_range tv -c:v h264 -crf 18 -f mp4",
      size_.width, size_.height));
  std::vector<std::string> words(std::istream_iterator<std::string>(options), {});
  words.push_back("file:" + file.string());  // so that no name is taken for an option or a protocol
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });

  // A socket and not a pipe, because MSG_NOSIGNAL then avoids SIGPIPE if ffmpeg has died.
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::runtime_error(std::strerror(errno));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
  // In its own process group, ffmpeg does not receive Ctrl-C, and so can finish the file.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int fault = posix_spawnp(&encoder_, arguments[0], &actions, &attributes, arguments.data(), environ);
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

void Movie::add(std::span<const Pixel> frame) {
  if (!names_a_video(path_)) write_png(frame, size_, path_ / fmt::format("frame_{:05}.png", frames_));
  for (std::span<const std::byte> rest = std::as_bytes(frame); socket_ >= 0 && !rest.empty();) {
    const ssize_t sent = send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR)
      throw std::runtime_error(path_.string() + ": ffmpeg stopped taking frames");
    rest = rest.subspan(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
  }
  ++frames_;
}

void Movie::finish() {
  if (socket_ < 0) return;
  close(std::exchange(socket_, -1));
  int status = 0;
  while (waitpid(encoder_, &status, 0) < 0 && errno == EINTR) {
  }
  sim::naming_file(path_, [&] {
    if (status != 0) throw std::runtime_error("ffmpeg could not write it");
    if (video_ && frames_ > 0) video_->finish();
  });
}

}  // namespace starling::render
