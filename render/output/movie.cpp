#include "render/output/movie.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <map>
#include <stdexcept>
#include <utility>
#include <vector>

#include "render/output/picture.hpp"
#include "sim/host/words.hpp"
#include "sim/io/storage/file_error.hpp"

namespace starling::render {
namespace {

namespace fs = std::filesystem;

constexpr int frames_a_second = 30;

/// The files such as frame_00012.png, by their numbers.
std::map<std::uint64_t, fs::path> numbered_files(const fs::path& folder, std::string_view prefix,
                                                 std::string_view extension) {
  std::map<std::uint64_t, fs::path> files;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    const std::string stem = entry.path().stem().string();
    if (entry.path().extension() != extension || !stem.starts_with(prefix) || stem.size() < prefix.size() + 5)
      continue;
    if (const auto number = sim::detail::whole_number(std::string_view(stem).substr(prefix.size())))
      files[*number] = entry.path();
  }
  return files;
}

auto frames_in(const fs::path& folder) { return numbered_files(folder, "frame_", ".png"); }

/// Each has the number of its first frame.
auto parts_in(const fs::path& folder) { return numbered_files(folder, "part_", ".mp4"); }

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

Movie::Movie(fs::path path, Size size, const Instalments& instalments)
    : path_(std::move(path)),
      size_(size),
      parts_(names_a_video(path_) ? instalments.folder : ""),
      frames_(instalments.frames_so_far) {
  sim::naming_file(path_, [&] {
    keep_earlier_frames();
    fs::create_directories(names_a_video(path_) ? fs::absolute(path_).parent_path() : path_);
    if (!parts_.empty()) fs::create_directories(parts_);
    if (names_a_video(path_)) begin_file();  // so that a lack of ffmpeg shows at once
  });
}

Movie::~Movie() {
  try {
    finish();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): an earlier fault is on its way out
  }
}

void Movie::keep_earlier_frames() const {
  const auto files = parts_.empty() ? frames_in(path_) : parts_in(parts_);
  const auto later = files.lower_bound(frames_);
  if (frames_ > 0 && (parts_.empty() ? std::distance(files.begin(), later) != frames_ : !files.contains(0))) {
    throw std::runtime_error(
        fmt::format("its first {} frames are no longer all in {}; name another --movie for the rest", frames_,
                    (parts_.empty() ? path_ : parts_).string()));
  }
  for (auto file = later; file != files.end(); ++file) fs::remove(file->second);
  if (parts_.empty() || !fs::exists(parts_)) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(parts_)) {
    if (!sim::final_name_of(entry.path()).empty()) fs::remove(entry.path());
  }
}

void Movie::begin_file() {
  // yuv420p needs an even width and height. Players assume BT.709 for untagged HD video, so the frames are
  // both converted to BT.709 and tagged as such.
  const std::string options = fmt::format(
      "-f rawvideo -pixel_format rgba -video_size {}x{} -framerate {} -i "
      "pipe:0 -vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p -colorspace "
      "bt709 -color_primaries bt709 -color_trc bt709 -color_range tv -c:v h264 -crf 18 -f mp4",
      size_.width, size_.height, frames_a_second);
  encoder_.emplace(
      options,
      file_.emplace(parts_.empty() ? path_ : parts_ / fmt::format("part_{:05}.mp4", frames_)).hidden());
}

void Movie::end_file() {
  if (std::exchange(frames_in_file_, 0) > 0) {
    encoder_->finish();
    file_->finish();
  }
  encoder_.reset();
  file_.reset();
}

void Movie::add(std::span<const Pixel> frame) {
  is_over_ = true;  // if this fails
  if (names_a_video(path_)) {
    sim::naming_file(path_, [&] {
      if (!encoder_) begin_file();
      encoder_->feed(std::as_bytes(frame));
    });
    ++frames_in_file_;
  } else {
    write_png(frame, size_, path_ / fmt::format("frame_{:05}.png", frames_));
  }
  ++frames_;
  is_over_ = false;
}

void Movie::secure() {
  if (parts_.empty() || frames_in_file_ == 0) return;
  is_over_ = true;  // if this fails
  sim::naming_file(path_, [&] { end_file(); });
  is_over_ = false;
}

void Movie::join_parts() const {
  sim::write_whole_stream(parts_ / "parts.txt", [&](std::ostream& list) {
    const auto parts = parts_in(parts_);
    for (auto part = parts.begin(); part != parts.end(); ++part) {
      // A file gives its own duration only to the millisecond, which would make the pace uneven.
      const std::uint64_t end = std::next(part) != parts.end() ? std::next(part)->first : frames_;
      list << fmt::format("file {}\nduration {:.6f}\n", part->second.filename().string(),
                          static_cast<double>(end - part->first) / frames_a_second);
    }
  });
  const sim::UnfinishedFile joined(path_);
  Ffmpeg("-nostdin -f concat -i parts.txt -c copy -f mp4", joined.hidden(), parts_).finish();
  joined.finish();
}

void Movie::finish() {
  if (std::exchange(is_over_, true)) return;
  sim::naming_file(path_, [&] {
    end_file();
    if (!parts_.empty() && frames_ > 0) join_parts();
  });
}

}  // namespace starling::render
