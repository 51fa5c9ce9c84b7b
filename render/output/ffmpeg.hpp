// The ffmpeg program at work on one file.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>

namespace starling::render {

/// Its faults name no file.
class Ffmpeg {
 public:
  /// `options` are split at spaces. It works in `folder`, if that is given.
  Ffmpeg(const std::string& options, const std::filesystem::path& output,
         const std::filesystem::path& folder = {});
  Ffmpeg(const Ffmpeg&) = delete;
  Ffmpeg& operator=(const Ffmpeg&) = delete;
  ~Ffmpeg() { end(); }

  void feed(std::span<const std::byte> bytes) const;
  /// Waits until the file is whole.
  void finish();

 private:
  /// Whether it ended well.
  bool end();

  pid_t process_ = 0;
  int socket_ = -1;
};

}  // namespace starling::render
