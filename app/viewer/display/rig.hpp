// The viewer's camera, as the pointer steers it, or as it follows something or a path of key frames.
#pragma once

#include <cstdint>
#include <optional>

#include "app/viewer/display/gestures.hpp"
#include "render/director.hpp"

namespace starling::app {

class Rig {
 public:
  /// Returns whether the camera moved, which takes it off its path.
  bool steer(const Input& input);
  void fit() { wants_fit_ = true; }
  /// Unless what is to be seen is about as large as at the last fit.
  void fit_if_resized() { may_want_fit_ = true; }
  /// The camera jumps to it, and then moves with it, so it can still be panned.
  void follow(const sim::detail::Followed& followed);
  /// Takes the view that these ask for.
  void open(const sim::PictureSettings& picture);

  /// Brings the camera up to date. `revision` tells whether the particles have changed.
  void aim(render::Renderer& renderer, const sim::detail::ParticleView& particles, std::uint64_t revision,
           double time, render::Size area);
  [[nodiscard]] bool is_aimed() const {
    return !wants_fit_ && !may_want_fit_ && !wants_opening_ && aimed_with_ == settings;
  }

  [[nodiscard]] const render::Camera& camera() const { return camera_; }
  /// The same view, as wide, in a picture of another shape.
  [[nodiscard]] render::Camera camera_for(render::Size size) const {
    return view().camera(anchor_, size, settings);
  }
  [[nodiscard]] render::View view() const { return render::View::of(camera_, anchor_, area_); }
  void set_view(const render::View& view);

  /// Puts the present view at this time, in place of any that is there.
  void add_key_frame(double time);
  /// With the present view in them, for a scene file.
  [[nodiscard]] sim::PictureSettings settings_with_view() const;

  sim::PictureSettings settings;  ///< Its view is the opening one; the camera has the present one.
  bool is_on_path = false;

 private:
  render::Camera camera_;
  render::Size area_{1, 1};
  render::View first_view_;
  render::Tracker tracker_;
  sim::Vector3d anchor_{};  ///< Where the thing followed last was.
  std::optional<std::uint64_t> tracked_revision_;
  sim::PictureSettings aimed_with_;
  double fitted_distance_ = 0;
  bool wants_opening_ = false;
  bool wants_fit_ = false;
  bool may_want_fit_ = false;
  bool wants_jump_ = false;
};

}  // namespace starling::app
