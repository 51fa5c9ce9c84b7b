// A scene's keys while the user edits them. An edit brings the keys that depend on it into line.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "app/viewer/session/status.hpp"
#include "sim/scene/keys/assignment.hpp"

namespace starling::app {

/// Components are named as in `component_names`, and keys as the table has them.
class Draft {
 public:
  explicit Draft(const sim::Scene& scene);

  [[nodiscard]] std::vector<std::string> components() const;
  /// With the values of the component, or for no name those of the whole scene too.
  [[nodiscard]] sim::SceneConfig config_of(const std::string& component) const;
  /// `table` is "field.NAME.". A preset's values are there too.
  [[nodiscard]] sim::SceneConfig config_of_field(const std::string& table) const;
  /// Those that hold one number or vector, in full.
  [[nodiscard]] std::vector<std::string> keys_of_field(const sim::ExternalField& field) const;
  [[nodiscard]] bool gives(const std::string& component, std::string_view key) const;
  /// Null for a file.
  [[nodiscard]] const sim::Model* model_of(const std::string& component) const;

  void set(const std::string& component, std::string_view key, const std::vector<double>& numbers);
  void set_model(const std::string& component, const sim::Model& model);
  /// Or else it stays where it is put.
  void set_orbiting(const std::string& component, bool orbits);
  /// A satellite of the others.
  void add_component(double mass, std::uint64_t count);
  void remove_component(const std::string& component);

  [[nodiscard]] const std::vector<sim::detail::Assignment>& keys() const { return keys_; }
  /// None while the keys contradict each other.
  [[nodiscard]] std::vector<std::vector<sim::Vector3d>> orbits(std::span<const sim::Body> first_bodies) const;

  /// The number so far.
  [[nodiscard]] std::uint64_t edits() const { return edits_; }

  double length = 1;  ///< One that suits the scene, for whatever needs one to begin with.

 private:
  void put(const std::string& component, sim::detail::Assignment assignment);
  template <class Condition>
  void erase(const std::string& component, const Condition& is_unwanted);
  void mend_orbit(const std::string& component);
  void give_field_a_size(std::string_view table);

  std::vector<sim::detail::Assignment> keys_;
  sim::Settings settings_;
  bool is_galactic_;
  double duration_;
  std::uint64_t edits_ = 0;
};

}  // namespace starling::app
