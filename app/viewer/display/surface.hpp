// Where the viewer is shown and steered: a window, or a browser. It has Dear ImGui's context.
#pragma once

#include <string>

#include "app/viewer/display/gestures.hpp"
#include "render/output/caption.hpp"

namespace starling::app {

/// How a picture is moved and magnified about its centre, in its own widths and heights.
struct Placement {
  float right = 0;
  float down = 0;
  float scale = 1;

  bool operator==(const Placement&) const = default;
};

/// Where a picture that has been moved leaves a gap.
inline constexpr render::Pixel night_sky{2, 2, 5, 255};

class Surface {
 public:
  virtual ~Surface() = default;

  /// Shows the window, or prints the address.
  virtual void open() = 0;
  virtual void set_title(const std::string& title) = 0;
  [[nodiscard]] virtual bool is_closed() const = 0;
  [[nodiscard]] virtual bool is_seen() const = 0;

  /// Returns as soon as something happens, or after `seconds`.
  virtual Input wait_for_input(double seconds) = 0;

  /// The renderer's last picture.
  virtual void load(render::Renderer& renderer, const render::Image<const render::Pixel>& picture,
                    const render::Strip& caption) = 0;

  /// Widgets go between these two.
  virtual void begin_frame() = 0;
  virtual void present(const Placement& placement) = 0;

  /// Of the picture beside the panel, in pixels.
  [[nodiscard]] virtual render::Size area() const = 0;
  /// Dear ImGui's coordinates per pixel of the layout. Above 1 on a dense display.
  [[nodiscard]] virtual float scale() const = 0;
  /// How pictures get there.
  [[nodiscard]] virtual std::string route() const = 0;
};

}  // namespace starling::app
