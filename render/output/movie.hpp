// Frames on their way to an MP4 file, through ffmpeg, or to a folder of PNG files.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <span>

#include "render/image.hpp"
#include "sim/io/storage/whole_file.hpp"

namespace starling::render {

bool names_a_video(const std::filesystem::path& path);

/// Errors are thrown with a one-line message that names the path.
class Movie {
 public:
  /// A path that does not end in .mp4 is a folder, whose earlier frames are removed.
  Movie(std::filesystem::path path, Size size);
  Movie(const Movie&) = delete;
  Movie& operator=(const Movie&) = delete;
  /// Finishes the movie with the frames so far, and ignores any error.
  ~Movie();

  /// Throws if `path` cannot hold a movie, or holds one already and `overwrite` is not set.
  static void require_place(const std::filesystem::path& path, bool overwrite);

  void add(std::span<const Pixel> frame);
  /// Waits until the file is whole.
  void finish();

  [[nodiscard]] Size size() const { return size_; }
  [[nodiscard]] int frames() const { return frames_; }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  void start_encoder(const std::filesystem::path& file);

  std::filesystem::path path_;
  Size size_;
  int frames_ = 0;
  std::optional<sim::UnfinishedFile> video_;
  pid_t encoder_ = 0;
  int socket_ = -1;
};

}  // namespace starling::render
