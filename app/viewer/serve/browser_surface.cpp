#include "app/viewer/serve/browser_surface.hpp"

#include <imgui.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>

#include "app/cli/log.hpp"
#include "app/viewer/display/gui.hpp"
#include "app/viewer/display/layout.hpp"
#include "app/viewer/serve/raster.hpp"
#include "app/viewer/serve/server.hpp"
#include "sim/host/words.hpp"

namespace starling::app {
namespace {

/// Those that edit text, by the names that browsers give them.
constexpr std::array<std::pair<std::string_view, decltype(ImGuiKey_Tab)>, 12> editing_keys{
    {{"Tab", ImGuiKey_Tab},
     {"ArrowLeft", ImGuiKey_LeftArrow},
     {"ArrowRight", ImGuiKey_RightArrow},
     {"ArrowUp", ImGuiKey_UpArrow},
     {"ArrowDown", ImGuiKey_DownArrow},
     {"Home", ImGuiKey_Home},
     {"End", ImGuiKey_End},
     {"Delete", ImGuiKey_Delete},
     {"Backspace", ImGuiKey_Backspace},
     {"Enter", ImGuiKey_Enter},
     {"Escape", ImGuiKey_Escape},
     {"a", ImGuiKey_A}}};

void tell_imgui(const BrowserEvent& event) {
  using Kind = BrowserEvent::Kind;
  ImGuiIO& io = ImGui::GetIO();
  const auto x = static_cast<float>(event.x);
  const auto y = static_cast<float>(event.y);
  const auto* const key =
      std::ranges::find_if(editing_keys, [&](const auto& known) { return known.first == event.text; });
  const bool is_key = event.kind == Kind::key && key != editing_keys.end();
  const bool is_left_button = event.kind == Kind::button && event.x == 0;
  if (event.kind == Kind::text) io.AddInputCharactersUTF8(event.text.c_str());
#if IMGUI_VERSION_NUM < 18700  // Debian 12's, which has no queue of events
  if (event.kind == Kind::pointer) io.MousePos = {x, y};
  if (event.kind == Kind::wheel) io.MouseWheel += x;
  if (is_left_button) io.MouseDown[0] = event.is_down;
  if (!is_key) return;
  io.KeyCtrl = event.has_control;
  io.KeyShift = event.has_shift;
  io.KeysDown[io.KeyMap[key->second] = key->second] = event.is_down;
#else
  if (event.kind == Kind::pointer) io.AddMousePosEvent(x, y);
  if (event.kind == Kind::wheel) io.AddMouseWheelEvent(0, x);
  if (is_left_button) io.AddMouseButtonEvent(0, event.is_down);
  if (!is_key) return;
  io.AddKeyEvent(ImGuiMod_Ctrl, event.has_control);
  io.AddKeyEvent(ImGuiMod_Shift, event.has_shift);
  io.AddKeyEvent(key->second, event.is_down);
#endif
}

class BrowserSurface final : public Surface {
 public:
  explicit BrowserSurface(std::uint16_t port) : server_(port) {
    ImGuiIO& io = ImGui::GetIO();
    io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
    io.KeyRepeatDelay = 1e9F;  // the browser repeats keys itself
    ImGui::GetStyle().AntiAliasedLinesUseTex = false;
    unsigned char* coverages = nullptr;
    io.Fonts->GetTexDataAsAlpha8(&coverages, &font_.size.width, &font_.size.height);
    font_.cells = coverages;
  }

  void open() override {
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    print_log("Open {0}\nFrom another machine, first: ssh -N -L {1}:127.0.0.1:{1} {2}\n", server_.address(),
              server_.port(), host.data());
  }
  void set_title(const std::string& /*title*/) override {}
  [[nodiscard]] bool is_closed() const override { return false; }
  [[nodiscard]] bool is_seen() const override { return server_.is_watched(); }

  Input wait_for_input(double seconds) override {
    if (events_.empty()) std::ranges::move(server_.wait_for_events(seconds), std::back_inserter(events_));
    // Dear ImGui must see the pointer arrive, and each press and release, in a frame of its own.
    for (bool is_first = true; !events_.empty(); is_first = false) {
      const bool is_switch = events_.front().kind == BrowserEvent::Kind::button ||
                             events_.front().kind == BrowserEvent::Kind::key;
      if (is_switch && !is_first) break;
      obey(events_.front());
      events_.pop_front();
      if (is_switch) break;
    }
    return gestures_.take();
  }

  void load(render::Renderer& renderer, const render::Image<const render::Pixel>& picture,
            const render::Strip& caption) override {
    picture_ = {picture.size, renderer.download()};
    caption_ = caption;
  }

  void begin_frame() override {
    ImGuiIO& io = ImGui::GetIO();
    io.DisplaySize = {static_cast<float>(size_.width), static_cast<float>(size_.height)};
    io.DeltaTime = static_cast<float>(std::max(seconds_since(std::exchange(begun_at_, Clock::now())), 1e-4));
    ImGui::NewFrame();
  }

  void present(const Placement& placement) override {
    ImGui::Render();
    const std::shared_ptr<Frame> frame = idle_frame();
    const render::Image<render::Pixel> canvas{frame->pixels.data(), size_};
    draw_picture({picture_.pixels.data(), picture_.size}, caption_, placement, layout::panel_width, canvas);
    draw_widgets(*ImGui::GetDrawData(), font_, canvas);
    if (published_ && published_->size == size_ &&
        std::memcmp(published_->pixels.data(), canvas.cells, size_.cells() * sizeof(render::Pixel)) == 0)
      return;
    server_.publish(published_ = frame);
  }

  [[nodiscard]] render::Size area() const override {
    return {size_.width - layout::panel_width, size_.height};
  }
  [[nodiscard]] float scale() const override { return 1; }
  [[nodiscard]] std::string route() const override { return "JPEG, over HTTP"; }

 private:
  void obey(const BrowserEvent& event) {
    using Kind = BrowserEvent::Kind;
    constexpr int longest_side = 4096;
    constexpr double most_notches = 10;
    tell_imgui(event);
    Input& input = gestures_.note();
    gestures_.set_picture(layout::panel_width, size_.height);
    if (event.kind == Kind::pointer) gestures_.move_to(event.x, event.y);
    if (event.kind == Kind::button)
      event.is_down ? gestures_.press(event.x == 0 && !event.has_shift) : gestures_.release();
    if (event.kind == Kind::wheel) gestures_.scroll(std::clamp(event.x, -most_notches, most_notches));
    if (event.kind == Kind::text && event.text.size() == 1)
      input.keys.push_back(sim::detail::lower_case(event.text).front());
    if (event.kind == Kind::size) {
      size_ = {std::clamp(static_cast<int>(event.x), 2 * layout::panel_width, longest_side),
               std::clamp(static_cast<int>(event.y), layout::panel_width, longest_side)};
    }
  }

  /// One that no browser is being sent. Fresh memory would cost more than drawing in it.
  std::shared_ptr<Frame> idle_frame() {
    const auto idle = std::ranges::find(frames_, 1, &std::shared_ptr<Frame>::use_count);
    const std::shared_ptr<Frame> frame =
        idle != frames_.end() ? *idle : frames_.emplace_back(std::make_shared<Frame>());
    std::atomic_thread_fence(std::memory_order_acquire);  // use_count does not order the last reader's work
    frame->size = size_;
    frame->pixels.resize(size_.cells());
    return frame;
  }

  Server server_;
  Gui gui_{1};
  render::Image<const std::uint8_t> font_;
  render::Size size_{layout::window_width, layout::window_height};
  std::deque<BrowserEvent> events_;
  Gestures gestures_;
  Frame picture_;
  render::Strip caption_;
  std::vector<std::shared_ptr<Frame>> frames_;
  std::shared_ptr<const Frame> published_;
  Clock::time_point begun_at_ = Clock::now();
};

}  // namespace

std::unique_ptr<Surface> make_browser_surface(std::uint16_t port) {
  return std::make_unique<BrowserSurface>(port);
}

}  // namespace starling::app
