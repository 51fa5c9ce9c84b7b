// Pictures as files. Nothing here needs a display or OpenGL.
#pragma once

#include <filesystem>

#include "sim/simulation.hpp"

namespace starling::render {

/// A PNG of the current state, framed as the viewer first shows it. Throws if the file cannot be written.
void write_picture(const sim::Simulation& simulation, const std::filesystem::path& path);

}  // namespace starling::render
