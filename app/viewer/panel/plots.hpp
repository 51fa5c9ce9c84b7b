// The graphs of the panel, in the units that people say.
#pragma once

#include <vector>

#include "app/plot/plot.hpp"
#include "app/viewer/session/status.hpp"
#include "render/renderer.hpp"

namespace starling::app {

std::vector<Graph> drift_graphs(const SessionStatus& status);

/// The rotation curve, the density and the dispersion about a point, as far as there are particles for them.
std::vector<Graph> profile_graphs(const SessionStatus& status, std::vector<render::ParticleFacts> sample,
                                  const sim::Vector3d& centre, double reach);

Graph star_formation_history(const SessionStatus& status);

/// Temperature against density.
Graph phase_diagram(const SessionStatus& status, const std::vector<render::ParticleFacts>& sample);

Graph level_graph(const std::vector<render::ParticleFacts>& sample);

}  // namespace starling::app
