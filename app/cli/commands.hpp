// The commands. Results go to stdout; notes and progress go to stderr. A fault throws one line for the user,
// and a fault in the input does so before anything is printed or created.
#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "app/batch/output_folder.hpp"
#include "app/cli/job/ending.hpp"
#include "app/cli/launch/launch.hpp"
#include "app/validate/problems.hpp"
#include "app/viewer/viewer.hpp"
#include "render/image.hpp"
#include "sim/device.hpp"
#include "sim/measure/measure.hpp"

namespace starling::app {

/// What to simulate, and where.
struct SceneOptions {
  std::string input;
  std::vector<std::string> overrides;
  std::optional<sim::Device> device;
};

inline constexpr render::Size usual_picture{1920, 1080};

struct RunOptions {
  std::filesystem::path folder;
  EndOptions end;
  EarlierRun earlier = EarlierRun::refuse;
  double most_wall_seconds = std::numeric_limits<double>::infinity();
  std::filesystem::path movie;  ///< Empty for none.
  double frame_interval = 0;    ///< Zero takes a frame with each snapshot.
  render::Size size = usual_picture;
  std::optional<std::uint16_t> port;  ///< On which browsers may look on. Zero takes any that is free.
  unsigned gpus = 1;
  Launch launch;
};

struct RenderOptions {
  std::filesystem::path path;
  EndOptions end;
  bool overwrite = false;
  std::optional<int> frames;
  render::Size size = usual_picture;
};

struct ConvertOptions {
  std::filesystem::path path;
  std::string format;  ///< Empty to go by the path's extension.
  bool in_double = false;
  bool unit_gravity = false;  ///< Multiplies the masses by G, which then is 1.
  bool overwrite = false;
};

struct ForcesOptions {
  std::filesystem::path snapshot;  ///< Empty for none.
  bool overwrite = false;
};

struct MeasureCommand {
  std::string kind;
  std::filesystem::path path;
  sim::detail::MeasureOptions how;
  bool overwrite = false;
};

struct ValidateOptions {
  std::vector<std::string> names;  ///< Empty for all.
  std::optional<ProblemSize> size;
  std::filesystem::path folder = "starling-output";
  bool overwrite = false;
};

enum class Output : bool { text, json };

/// EX_TEMPFAIL of sysexits.h: try again.
inline constexpr int out_of_wall_time = 75;

/// Returns the exit status, which is 128 plus the signal's number if one stopped the run.
int run(const SceneOptions& scene_options, const RunOptions& options);

/// Likewise.
int render_pictures(const SceneOptions& scene_options, const RenderOptions& options);

void dry_run(const SceneOptions& scene_options, const RunOptions& options);

void info(const SceneOptions& options, Output output);

void convert(const SceneOptions& scene_options, const ConvertOptions& options);

void measure(const SceneOptions& scene_options, const MeasureCommand& options);

/// Lists the built-in scenes, or prints the one that is named.
void print_scenes(const std::string& name);

void forces(const SceneOptions& scene_options, const ForcesOptions& options, Output output);

/// Returns the exit status, which is 1 if a check failed.
int validate(const SceneOptions& scene_options, const ValidateOptions& options, Output output);

/// An empty input means the galaxy collision.
void view(const SceneOptions& options, ViewerOptions viewer = {});

/// Shows the galaxy collision: in a window if there is a display, and otherwise as a picture.
void demonstrate(const SceneOptions& options);

}  // namespace starling::app
