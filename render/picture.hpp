// Pictures as files. Nothing here needs a display or OpenGL.
#pragma once

#include <filesystem>
#include <span>

#include "render/image.hpp"
#include "sim/simulation.hpp"

namespace starling::render {

/// Throws if the file cannot be written.
void write_png(std::span<const Pixel> pixels, Size size, const std::filesystem::path& path);

/// A PNG of the particles, seen from the viewer's opening angle and framed on their bulk.
void write_picture(const sim::ParticleView& particles, const std::filesystem::path& path);

inline void write_picture(const sim::Simulation& simulation, const std::filesystem::path& path) {
  write_picture(simulation.view(), path);
}

}  // namespace starling::render
