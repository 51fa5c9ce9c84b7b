// Frames on their way to an MP4 file, through ffmpeg, or to a folder of PNG files.
#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "render/image.hpp"
#include "render/output/ffmpeg.hpp"
#include "sim/io/storage/whole_file.hpp"

namespace starling::render {

bool names_a_video(const std::filesystem::path& path);

/// An MP4 file cannot be added to. So one that must survive its job is made in parts, which are joined at the
/// end.
struct Instalments {
  std::filesystem::path folder;
  int frames_so_far = 0;
};

/// Errors are thrown with a one-line message that names the path.
class Movie {
 public:
  /// A path that does not end in .mp4 is a folder. Earlier frames are removed, but for those so far.
  Movie(std::filesystem::path path, Size size, const Instalments& instalments = {});
  Movie(const Movie&) = delete;
  Movie& operator=(const Movie&) = delete;
  /// Finishes the movie with the frames so far, and ignores any error.
  ~Movie();

  /// Throws if `path` cannot hold a movie, or holds one already and `overwrite` is not set.
  static void require_place(const std::filesystem::path& path, bool overwrite);

  void add(std::span<const Pixel> frame);
  /// With instalments, a later job can go on from here.
  void secure();
  /// Waits until the file is whole.
  void finish();

  [[nodiscard]] Size size() const { return size_; }
  [[nodiscard]] int frames() const { return frames_; }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  void keep_earlier_frames() const;
  void begin_file();
  void end_file();
  void join_parts() const;

  std::filesystem::path path_;
  Size size_;
  std::filesystem::path parts_;  ///< Empty if there are none.
  int frames_;
  int frames_in_file_ = 0;
  bool is_over_ = false;
  std::optional<sim::UnfinishedFile> file_;
  std::optional<Ffmpeg> encoder_;
};

}  // namespace starling::render
