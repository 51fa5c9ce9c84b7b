// A simulation as Python holds it, on one or several ranks. Calls must take turns.
#pragma once

#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/unique_ptr.h>

#include <atomic>

#include "app/batch/run_stats.hpp"
#include "python/core/loading.hpp"
#include "render/output/picture.hpp"
#include "sim/exchange/exchange.hpp"
#include "sim/run/crew.hpp"
#include "sim/scene/replay/playback.hpp"

namespace starling::python {

using sim::detail::Communicator;

class Run {
 public:
  explicit Run(unsigned gpus) : crew_(sim::detail::Crew::of_gpus(gpus)), parts_(gpus) {}

  static std::unique_ptr<Run> start(const SceneSource& source, const Overrides& overrides, sim::Device device,
                                    unsigned gpus);
  /// Only a sample of the rows comes to the host, so no key may change the particles.
  static std::unique_ptr<Run> start_in_place(const NamedArrays& arrays, const Overrides& overrides,
                                             sim::Device device);

  [[nodiscard]] const sim::Scene& scene() const { return scene_; }
  /// The first rank's.
  [[nodiscard]] const sim::Simulation& simulation() const;

  // In advancing.cpp
  void step(std::uint64_t steps);
  void run(const std::optional<std::string>& until, const std::optional<std::filesystem::path>& folder,
           bool overwrites);

  // In reading.cpp
  [[nodiscard]] nb::dict fields();
  [[nodiscard]] std::vector<std::pair<std::string, std::vector<double>>> measure(
      const std::string& what, int mesh, double linking_length, std::uint64_t least_members,
      const std::optional<std::array<double, 3>>& centre, double planet_density);
  [[nodiscard]] nb::object on_device(const std::string& name);
  std::vector<std::string> save(const std::filesystem::path& path, const std::string& format);
  /// Returns the pixels and the notes.
  [[nodiscard]] nb::tuple take_picture(int width, int height,
                                       const std::optional<std::filesystem::path>& path);

  // In steering.cpp
  /// Those that sinks have not swallowed, in order.
  [[nodiscard]] std::vector<std::uint64_t> origins();
  void assign(const NamedArrays& arrays);
  /// Live keys, or those of the built-in scene that they `add`.
  void change(const Overrides& keys);
  void add(const Fields& more, const Overrides& overrides, bool keeps_ids, bool keeps_components);
  /// The rows must rise.
  void remove(const std::vector<std::uint64_t>& rows);
  /// It gets a `Substep`, and returns whether to stop.
  void set_callback(std::optional<nb::callable> callback);

 private:
  /// What one rank has.
  struct Part {
    std::unique_ptr<sim::Playback> playback;
    std::optional<render::Photographer> photographer;
    std::unique_ptr<sim::detail::Exchange> exchange;
  };

  /// The last that was written, which another call may go on with.
  struct Folder {
    std::filesystem::path path;
    std::string identity;
    app::RunStats stats;
  };

  using Work = std::function<void(Part&, const Communicator&)>;
  using Interrupted = std::function<bool()>;

  /// A refusal, which all ranks must make at once, leaves them able to go on. So does a callback's exception.
  void each(const Work& work);
  [[nodiscard]] static sim::detail::Exchange& exchange_of(Part& part);
  /// Of all ranks.
  [[nodiscard]] sim::Particles snapshot(sim::WithForces forces);
  [[nodiscard]] sim::Limit limit_for(const std::optional<std::string>& until);
  void turn_round();
  void run_to(const sim::Limit& limit, const std::optional<std::filesystem::path>& folder, bool overwrites);
  void renew_forces();
  /// Returns false if it was stopped.
  bool advance(Part& part, const sim::Limit& limit, const Interrupted& is_interrupted,
               const sim::StepListener& listener = {});
  void advance_in_folder(Part& part, sim::Limit limit, const Interrupted& is_interrupted,
                         const Folder& folder, bool overwrites);
  void call_back(Part& part, const sim::detail::ActiveParticles& active);

  sim::detail::Crew crew_;
  sim::Scene scene_;
  std::vector<Part> parts_;
  Folder folder_;
  nb::callable callback_;
  std::exception_ptr raised_;  ///< By the callback, which the GIL guards.
  std::atomic<bool> must_stop_ = false;
  bool lacks_forces_ = false;  ///< Those of a callback that raised.
};

}  // namespace starling::python
