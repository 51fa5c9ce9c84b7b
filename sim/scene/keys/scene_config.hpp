// Everything that scene keys can set: what a scene says before any particle is read or made.
#pragma once

#include <cstdint>
#include <string>

#include "sim/generate/models.hpp"
#include "sim/generate/tools/orbit.hpp"
#include "sim/scene/picture_settings.hpp"
#include "sim/settings.hpp"
#include "sim/units/units.hpp"

namespace starling::sim {

enum class OrbitCentre : std::uint8_t { components, external };

enum class Equilibrium : std::uint8_t { automatic, alone, joint };

enum class FieldPreset : std::uint8_t { none, milky_way, milky_way_and_lmc };

/// Of one `[field.NAME]`.
struct FieldKeys : ExternalField {
  std::string file;
  double m200 = 0;
  double concentration = 0;
};

/// Of one `[material.NAME]`.
struct MaterialKeys : Material {
  std::string file;
};

struct Impact {
  double angle = 45;  ///< Degrees
  double speed = 1;
  double time = 0;
};

/// Each part is meant only when its key is given.
struct Place {
  PhasePoint centre;
  Vector3d rotation{};  ///< Degrees about x, then y, then z.
  Orbit orbit;
  OrbitCentre around = OrbitCentre::components;
  double sink_radius = 0;
  double look_back = 0;
  Impact impact = {};
};

/// Of one `[keyframe.N]`. Each part is meant only when its key is given.
struct KeyFrameKeys {
  double time = 0;
  Vector3d centre{};
  double width = 0;
  double tilt = 0;
  double azimuth = 0;
};

/// What the viewer tells of a scene.
struct About {
  std::string shows;
  std::string to_try;
  std::string knobs;
};

struct SceneConfig {
  // Each component of a scene has its own of these.
  std::string input_file;
  std::string input_columns;
  std::uint64_t skip_rows = 0;
  double molecular_weight = 0;
  double temperature = 0;
  double redshift = 0;
  bool has_peculiar_velocities = false;
  bool drops_massless_gas = false;
  std::string model;
  ModelRequest request;
  Equilibrium equilibrium = Equilibrium::automatic;
  Place place;

  Settings settings;
  double end_time = 0;         ///< Meant only when its key is given.
  std::uint64_t end_step = 0;  ///< Likewise.
  bool comoving = false;       ///< Likewise.
  FieldPreset preset = FieldPreset::none;
  FieldKeys field;
  About about;
  PictureSettings picture;
  std::string follow;
  KeyFrameKeys key_frame;
  OutputSettings output;
  Units units;  ///< Each is meant only when its key is given.
  MaterialKeys material = {};
  std::string tables_folder = {};
};

}  // namespace starling::sim
