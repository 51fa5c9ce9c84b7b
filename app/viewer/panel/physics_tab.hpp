// The panel's tab for the scene and its physics, made from the table of keys. A live key acts at once. Any
// other makes the scene anew as soon as its widget is let go.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/viewer/panel/controls.hpp"
#include "app/viewer/panel/scales.hpp"
#include "app/viewer/session/draft.hpp"
#include "app/viewer/session/runner.hpp"

namespace starling::app {

class PhysicsTab {
 public:
  void show(Runner& runner, const Viewport& viewport);

  /// Where the components will go, while that is worth showing: as the user edits, and before the first step.
  [[nodiscard]] std::vector<std::vector<sim::Vector3d>> orbits(const SessionStatus& status) const;

 private:
  void show_knobs(const sim::About& about);
  void show_component(const std::string& name, bool is_first);
  void show_model(const std::string& name, const sim::Model& model);
  void show_table(std::string_view table);
  void show_field(const sim::ExternalField& field);
  void show_field_key(const std::string& key, const std::string& label);
  void show_tolerances();
  void show_key(const std::string& component, const sim::Parameter& parameter, const std::string& label);
  void show_live_key(const sim::Parameter& parameter, const std::string& label);
  [[nodiscard]] bool matters(const sim::Parameter& parameter) const;

  Runner* runner_ = nullptr;
  SceneScales scales_{};
  Controls controls_;
  std::optional<Draft> draft_;
  std::uint64_t scenes_ = 0;
  std::uint64_t edition_ = 0;
  bool is_edited_ = false;  ///< Since the session was last asked to make the scene.
  bool was_asked_ = false;  ///< And has not made it.
  std::vector<std::vector<sim::Vector3d>> orbits_;
  Clock::time_point edited_at_;
};

}  // namespace starling::app
