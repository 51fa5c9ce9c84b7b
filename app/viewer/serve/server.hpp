// Hands frames to browsers and takes their events, over HTTP on the loopback interface. Each connection has
// its own thread, which also compresses its frames, so the viewer never waits for one.
//
// Other users of the machine can reach loopback, and so can any page in the user's browser. So every request
// must have the random token, name a loopback host, and come from no other origin.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "app/viewer/serve/event.hpp"
#include "app/viewer/session/pace.hpp"
#include "render/image.hpp"

struct MHD_Connection;
struct MHD_Daemon;

namespace starling::app {

struct Frame {
  render::Size size;
  std::vector<render::Pixel> pixels;
};

class Server {
 public:
  /// Zero takes any port that is free. Throws if it cannot listen.
  explicit Server(std::uint16_t port);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  [[nodiscard]] std::uint16_t port() const { return port_; }
  /// With the token.
  [[nodiscard]] std::string address() const;

  void publish(std::shared_ptr<const Frame> frame);
  /// Returns as soon as there are some, or after `seconds`.
  std::vector<BrowserEvent> wait_for_events(double seconds);
  /// Whether a browser has asked for a frame lately.
  [[nodiscard]] bool is_watched() const;

 private:
  struct Request;
  struct Reply;

  [[nodiscard]] std::optional<Reply> refusal(const Request& request) const;
  Reply answer(const Request& request);
  Reply next_frame(std::uint64_t after);
  Reply take_events(const std::string& body);

  std::string token_;
  std::uint16_t port_ = 0;
  mutable std::mutex mutex_;
  std::condition_variable news_;
  std::shared_ptr<const Frame> frame_;
  std::uint64_t frames_ = 0;
  std::vector<BrowserEvent> events_;
  std::optional<Clock::time_point> last_asked_;
  bool is_closing_ = false;
  MHD_Daemon* daemon_ = nullptr;
};

}  // namespace starling::app
