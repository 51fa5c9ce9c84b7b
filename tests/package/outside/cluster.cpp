#include <cmath>
#include <iostream>
#include <starling/sim.hpp>

int main() try {
  using namespace starling::sim;
  const Scene scene = load_scene("plummer", {"generate.count=1000"});
  Simulation simulation(scene.particles, scene.settings, choose_device(std::nullopt).device);
  const double energy = simulation.report().total_energy();
  simulation.advance({.time = 0.5});
  write_snapshot("cluster.hdf5", simulation.snapshot(), snapshot_labels(scene));
  return std::abs(simulation.report().total_energy() / energy - 1) < 1e-3 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
