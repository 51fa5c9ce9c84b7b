// Screenshots and recordings of the picture beside the panel.
#pragma once

#include <memory>
#include <string>

#include "render/output/movie.hpp"

namespace starling::app {

/// Each function returns what to tell the user, if anything, and throws nothing.
class Recorder {
 public:
  static std::string screenshot(const std::string& name, std::span<const render::Pixel> picture,
                                render::Size size);

  std::string start(const std::string& name, render::Size size);
  /// A fault ends the recording.
  std::string add(std::span<const render::Pixel> picture);
  std::string stop();

  [[nodiscard]] bool is_recording() const { return movie_ != nullptr; }
  [[nodiscard]] render::Size size() const { return movie_->size(); }

 private:
  std::unique_ptr<render::Movie> movie_;
};

}  // namespace starling::app
