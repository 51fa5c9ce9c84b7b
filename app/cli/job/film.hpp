// The frames of a run, on their way to a movie.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "app/batch/run_stats.hpp"
#include "app/cli/commands.hpp"
#include "render/output/movie.hpp"
#include "render/output/picture.hpp"
#include "sim/scene/scene.hpp"

namespace starling::app {

class Film {
 public:
  /// All ranks take the pictures, and the first keeps them. They share its faults.
  Film(const sim::Scene& scene, const std::filesystem::path& path, render::Size size,
       const render::Instalments& instalments = {}, const sim::detail::Communicator& ranks = {});

  /// Throws unless the movie's place is free, may be overwritten, or holds this run's own.
  static void require_place(const RunOptions& options);

  /// Goes on from `so_far`, if that is of the same movie.
  static std::unique_ptr<Film> of_run(const sim::Scene& scene, const RunOptions& options,
                                      const FilmSoFar& so_far, const sim::detail::Communicator& ranks);

  /// Removes what an earlier run kept in the folder for its movie.
  static void forget(const RunOptions& options);

  void add(const sim::detail::ParticleView& particles, double time, std::optional<double> redshift = {});
  [[nodiscard]] bool has_frame_at(double time) const { return frames_ > 0 && last_time_ == time; }
  [[nodiscard]] bool is_blank() const { return frames_ == 0; }

  /// For a checkpoint, from which a later job can then go on.
  FilmSoFar secure();

  /// Says what was written.
  std::string finish();

 private:
  render::Photographer photographer_;
  sim::detail::Communicator ranks_;
  std::unique_ptr<render::Movie> movie_;
  int frames_;
  double last_time_ = 0;
  std::uint32_t checksum_ = 0;
};

}  // namespace starling::app
