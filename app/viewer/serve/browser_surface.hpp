// The viewer in a browser: its frames are drawn here and streamed, and the pointer and the keys come back.
#pragma once

#include <cstdint>
#include <memory>

#include "app/viewer/display/surface.hpp"

namespace starling::app {

/// Zero takes any port that is free. Throws if it cannot listen.
std::unique_ptr<Surface> make_browser_surface(std::uint16_t port);

}  // namespace starling::app
