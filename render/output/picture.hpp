// Pictures as files. Nothing here needs a display or OpenGL.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "render/director.hpp"
#include "render/output/caption.hpp"

namespace starling::render {

/// Writes all of the file, or throws and writes none.
void write_png(std::span<const Pixel> pixels, Size size, const std::filesystem::path& path);

/// What a caption says beside the camera.
struct Occasion {
  double time = 0;
  sim::Units units;
  std::optional<double> redshift = {};
};

/// A picture on the host, with its caption.
std::vector<Pixel> photograph(Renderer& renderer, const sim::detail::ParticleView& particles,
                              const Camera& camera, Size size, const sim::PictureSettings& settings,
                              const Occasion& occasion);

/// Takes the viewer's pictures with no viewer. The first decides what the picture keys leave open.
class Photographer {
 public:
  Photographer(sim::PictureSettings settings, const sim::Units& units, Size size)
      : settings_(std::move(settings)), units_(units), size_(size) {}

  std::vector<Pixel> take(const sim::detail::ParticleView& particles, double time,
                          std::optional<double> redshift = {});

  /// What has gone wrong since the last call. Each kind of fault is told once.
  std::vector<std::string> take_notes() { return std::exchange(notes_, {}); }

  /// What another needs in order to go on with the same camera.
  [[nodiscard]] std::vector<double> memory() const;
  void recall(const std::vector<double>& memory);

  [[nodiscard]] Size size() const { return size_; }

 private:
  void look_for_faults(double time, bool has_lost_track);

  sim::PictureSettings settings_;
  sim::Units units_;
  Size size_;
  std::unique_ptr<Renderer> renderer_;
  Tracker tracker_;
  std::optional<View> first_view_;
  sim::Vector3d anchor_{};
  double most_seen_ = 0;
  bool has_told_of_emptiness_ = false;
  bool has_told_of_loss_ = false;
  std::vector<std::string> notes_;
};

}  // namespace starling::render
