#include "app/cli/job/film.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <fstream>
#include <sstream>

#include "app/cli/announce.hpp"
#include "sim/io/storage/file_error.hpp"

namespace starling::app {
namespace {

std::filesystem::path movie_folder(const RunOptions& options) { return options.folder / ".movie"; }

/// Tells a later job that the movie is this run's own, even if there is no checkpoint yet.
std::filesystem::path movie_label(const RunOptions& options) { return movie_folder(options) / "label.txt"; }

std::string describe_movie(const RunOptions& options) {
  return fmt::format("--size {}x{} --movie {}", options.size.width, options.size.height,
                     options.movie.lexically_normal().string());
}

std::string earlier_movie(const RunOptions& options) {
  std::ostringstream text;
  text << std::ifstream(movie_label(options)).rdbuf();
  return options.earlier == EarlierRun::resume ? text.str() : "";
}

}  // namespace

Film::Film(const sim::Scene& scene, const std::filesystem::path& path, render::Size size,
           const render::Instalments& instalments, const sim::detail::Communicator& ranks)
    : photographer_(scene.picture, scene.units, size), ranks_(ranks), frames_(instalments.frames_so_far) {
  ranks.on_first([&] {
    movie_ = std::make_unique<render::Movie>(path, size, instalments);
    frames_ = movie_->frames();
  });
  frames_ = ranks.of_first(frames_);
}

void Film::require_place(const RunOptions& options) {
  const std::string earlier = earlier_movie(options);
  const bool is_own = earlier == describe_movie(options);
  if (!is_own && !earlier.empty() && std::filesystem::exists(options.movie)) {
    throw std::runtime_error(fmt::format("{}: exists; go on with the run's own {}, or name a new movie",
                                         options.movie.string(), earlier));
  }
  render::Movie::require_place(options.movie, is_own || options.earlier == EarlierRun::overwrite);
}

std::unique_ptr<Film> Film::of_run(const sim::Scene& scene, const RunOptions& options,
                                   const FilmSoFar& so_far, const sim::detail::Communicator& ranks) {
  const std::string description = describe_movie(options);
  const auto checksum = static_cast<std::uint32_t>(
      crc32_z(0, reinterpret_cast<const Bytef*>(description.data()), description.size()));
  const bool goes_on = ranks.of_first(so_far.checksum == checksum && earlier_movie(options) == description);
  const bool is_new_folder = !std::filesystem::exists(options.folder);
  std::unique_ptr<Film> film;
  try {
    film = std::make_unique<Film>(scene, options.movie, options.size,
                                  render::Instalments{movie_folder(options), goes_on ? so_far.frames : 0},
                                  ranks);
  } catch (const std::runtime_error&) {
    std::error_code not_empty;
    if (ranks.is_first() && std::filesystem::remove(movie_folder(options), not_empty) && is_new_folder)
      std::filesystem::remove(options.folder, not_empty);
    throw;
  }
  ranks.on_first([&] {
    sim::naming_file(options.folder, [&] { std::filesystem::create_directories(movie_folder(options)); });
    sim::write_whole_stream(movie_label(options), [&](std::ostream& file) { file << description; });
  });
  film->checksum_ = checksum;
  film->last_time_ = so_far.last_time;
  if (goes_on) film->photographer_.recall(so_far.camera);
  return film;
}

void Film::forget(const RunOptions& options) {
  sim::naming_file(options.folder, [&] { std::filesystem::remove_all(movie_folder(options)); });
}

void Film::add(const sim::detail::ParticleView& particles, double time, std::optional<double> redshift) {
  std::vector<render::Pixel> picture;
  try {
    picture = photographer_.take(particles, time, redshift);
  } catch (const std::exception&) {
    ranks_.abandon_for_current_fault();
    throw;
  }
  ranks_.on_first([&] { movie_->add(picture); });
  ++frames_;
  last_time_ = time;
  print_notes(photographer_.take_notes());
}

FilmSoFar Film::secure() {
  ranks_.on_first([&] { movie_->secure(); });
  return {checksum_, frames_, last_time_, photographer_.memory()};
}

std::string Film::finish() {
  ranks_.on_first([&] { movie_->finish(); });
  return fmt::format("{} frame{} in {}", frames_, frames_ == 1 ? "" : "s",
                     movie_ ? movie_->path().string() : "");
}

}  // namespace starling::app
