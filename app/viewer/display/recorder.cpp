#include "app/viewer/display/recorder.hpp"

#include <stdexcept>
#include <utility>

#include "app/viewer/session/output_name.hpp"
#include "render/output/picture.hpp"

namespace starling::app {

std::string Recorder::screenshot(const std::string& name, std::span<const render::Pixel> picture,
                                 render::Size size) try {
  const std::filesystem::path path = unused_output(name, ".png");
  std::filesystem::create_directories(path.parent_path());
  render::write_png(picture, size, path);
  return "Saved " + path.string();
} catch (const std::runtime_error& fault) {
  return fault.what();
}

std::string Recorder::start(const std::string& name, render::Size size) {
  std::string obstacle;
  for (const char* ending : {".mp4", "-frames"}) {  // without ffmpeg, PNG files
    try {
      movie_ = std::make_unique<render::Movie>(unused_output(name, ending), size);
      return "Recording to " + movie_->path().string();
    } catch (const std::runtime_error& fault) {
      obstacle = fault.what();
    }
  }
  return obstacle;
}

std::string Recorder::add(std::span<const render::Pixel> picture) try {
  movie_->add(picture);
  return "";
} catch (const std::runtime_error& fault) {
  movie_.reset();
  return fault.what();
}

std::string Recorder::stop() try {
  const std::unique_ptr<render::Movie> movie = std::move(movie_);
  movie->finish();
  return fmt::format("Saved {} frames in {}", movie->frames(), movie->path().string());
} catch (const std::runtime_error& fault) {
  return fault.what();
}

}  // namespace starling::app
