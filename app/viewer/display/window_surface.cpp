#include "app/viewer/display/window_surface.hpp"

#include <fmt/format.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include <algorithm>
#include <cstdio>
#include <optional>
#include <stdexcept>

#include "app/viewer/display/gui.hpp"
#include "app/viewer/display/screen.hpp"
#include "app/viewer/display/window.hpp"

#if STARLING_HAS_CUDA
#include "app/viewer/display/interop.hpp"
#endif

namespace starling::app {
namespace {

class WindowSurface final : public Surface {
 public:
  explicit WindowSurface(sim::Device device) : device_(device) {
    // The back end passes events on to the window's own callbacks.
    if (!ImGui_ImplGlfw_InitForOpenGL(window_.handle(), true) ||
        !ImGui_ImplOpenGL3_Init("#version 330 core")) {
      throw std::runtime_error(
          "Dear ImGui cannot use this display's OpenGL; --serve, `starling run` and `starling render` work "
          "without");
    }
#if STARLING_HAS_CUDA
    if (device != sim::Device::gpu) return;
    try {
      interop_.emplace();
      route_ = "CUDA interop";
    } catch (const std::runtime_error& obstacle) {
      route_ = std::string("upload (") + obstacle.what() + ")";
    }
#endif
  }

  ~WindowSurface() override {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
  }

  void open() override {
    fmt::print(stderr, "Pictures reach OpenGL by {}\n", route_);
    window_.show();
  }
  void set_title(const std::string& title) override { window_.set_title(title); }
  [[nodiscard]] bool is_closed() const override { return window_.closed(); }
  [[nodiscard]] bool is_seen() const override { return !window_.minimised(); }
  Input wait_for_input(double seconds) override { return window_.wait_for_input(seconds); }

  void load(render::Renderer& renderer, const render::Image<const render::Pixel>& picture,
            const render::Strip& caption) override {
    screen_.load_caption(caption.pixels.data(), caption.size);
#if STARLING_HAS_CUDA
    if (interop_) {
      screen_.load(interop_->share(picture), picture.size);
      return;
    }
#endif
    screen_.load(device_ == sim::Device::cpu ? picture.cells : renderer.download().data(), picture.size);
  }

  void begin_frame() override {
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    ImGui::NewFrame();
  }

  void present(const Placement& placement) override {
    screen_.draw(window_.panel_pixels(), area(), placement);
    ImGui::Render();
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
    gl::check("draw the panel");
    window_.present();
  }

  [[nodiscard]] render::Size area() const override {
    const render::Size pixels = window_.pixels();
    return {std::max(1, pixels.width - window_.panel_pixels()), std::max(1, pixels.height)};
  }
  [[nodiscard]] float scale() const override { return window_.scale(); }
  [[nodiscard]] std::string route() const override { return route_; }

 private:
  sim::Device device_;
  Window window_{"Starling"};  // before the rest, which need its context until they are gone
  Gui gui_{window_.scale()};
  Screen screen_;
#if STARLING_HAS_CUDA
  std::optional<Interop> interop_;
#endif
  std::string route_ = "upload (the simulation is on the CPU)";
};

}  // namespace

std::unique_ptr<Surface> make_window_surface(sim::Device device) {
  return std::make_unique<WindowSurface>(device);
}

}  // namespace starling::app
