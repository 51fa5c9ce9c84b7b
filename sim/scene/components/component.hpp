// One source of a scene's particles: a file or a model, and where it goes. The top-level `input`, `generate`
// and `place` keys make a component with no name, which comes first.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "sim/io/particle_file.hpp"
#include "sim/scene/keys/assignment.hpp"

namespace starling::sim::detail {

/// Its functions take keys as the parameter table has them, such as "generate.mass".
struct Component {
  std::string name;
  std::vector<Assignment> assignments;  ///< At least one.
  SceneConfig config;
  const Model* model = nullptr;       ///< Null for a file.
  ParticleFile content;               ///< A model fills in only the particles.
  PerType<double> softening{};        ///< What suits it alone.
  Communicator ranks;                 ///< That read or make it.
  std::vector<Part> parts;            ///< Of a model that is made once the softening is known.
  Structure structure;                ///< Of a planet or a star that a model makes.
  std::set<std::uint64_t> materials;  ///< Of a file, but for the ideal gas.
  bool takes_a_share = false;         ///< Of the scene's count, having none of its own.

  /// Of its particles, made or not.
  [[nodiscard]] TypeSet types() const;

  [[nodiscard]] bool gives(std::string_view key) const;

  /// Its name, or else its file or model.
  [[nodiscard]] std::string label() const;

  /// Opens with the name, if it has one.
  [[nodiscard]] std::string note(const std::string& text) const;

  /// Throws "ORIGIN: KEY `cause`", with the key as the user would write it.
  [[noreturn]] void refuse(std::string_view key, const std::string& cause) const;
};

/// At least one, in the order of their first keys, each with exactly one file or model. `users` must be
/// valid.
std::vector<Component> find_components(const std::vector<Assignment>& users, const std::string& input);

/// By their numbers; the one with no name has an empty one. A snapshot brings those of its run.
std::vector<std::string> component_names(const std::vector<Component>& components);
/// From valid keys alone.
std::vector<std::string> component_names(const std::vector<Assignment>& users);

}  // namespace starling::sim::detail
