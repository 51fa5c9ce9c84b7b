#include "app/cli/command_line.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "app/cli/commands.hpp"
#include "sim/host/words.hpp"
#include "sim/io/export.hpp"
#include "sim/scene/keys/reference.hpp"
#include "sim/scene/scene.hpp"

namespace starling::app {
namespace {

constexpr int usage_error = 2;

/// CLI11 would read 010 as octal, and refuse 1e3.
CLI::Validator in_decimal() {
  return {[](std::string& text) {
            const std::optional<sim::Quantity> value = sim::parse_quantity(text);
            if (value && !value->unit && value->number == std::floor(value->number) &&
                std::abs(value->number) < 0x1p53)
              text = fmt::format("{:.0f}", value->number);
            return std::string();
          },
          ""};
}

void add_device(CLI::App& command, SceneOptions& options) {
  const auto choose = [&options](const std::string& name) {
    options.device =
        name == "auto" ? std::nullopt : std::optional(name == "gpu" ? sim::Device::gpu : sim::Device::cpu);
  };
  command
      .add_option_function<std::string>("--device", choose,
                                        "Where to compute; auto takes a GPU if there is one")
      ->check(CLI::IsMember({"auto", "cpu", "gpu"}));
}

void add_overrides(CLI::App& command, SceneOptions& options) {
  // One at a time and as plain text, or CLI11 would swallow INPUT and split a list in brackets.
  command.add_option("--set", "Overrides a scene key; may be repeated")
      ->type_name("KEY=VALUE")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->each([&options](const std::string& text) { options.overrides.push_back(text); });
}

/// Returns the INPUT option.
CLI::Option* add_scene(CLI::App& command, SceneOptions& options) {
  std::string help = "A TOML scene, a particle file, or one of:";
  for (const std::string& name : sim::built_in_scene_names()) {
    help += " " + name;
  }
  add_overrides(command, options);
  add_device(command, options);
  return command.add_option("INPUT", options.input, help);
}

void add_validate_options(CLI::App& command, ValidateOptions& options) {
  std::vector<std::string> names;
  for (const Problem& problem : problems()) {
    names.emplace_back(problem.name);
  }
  const auto set_size = [&options](const std::string& name) {
    options.size = name == "small" ? ProblemSize::small : ProblemSize::full;
  };
  command.add_option("NAME", options.names, "The problems to run; all by default")
      ->transform(CLI::IsMember(names, CLI::ignore_case));
  command
      .add_option_function<std::string>("--size", set_size, "Full on a GPU and small on the CPU by default")
      ->check(CLI::IsMember({"small", "full"}));
  command.add_option("--out", options.folder, "The folder for the plots")->type_name("DIR");
  command.add_flag("--overwrite", options.overwrite, "Replaces other files that have the plots' names");
}

void add_end_options(CLI::App& command, EndOptions& options) {
  const auto set_steps = [&options](std::int64_t steps) { options.steps = steps; };
  const auto set_until = [&options](const std::string& text) {
    options.until = sim::detail::Until::parse(text);
    if (!options.until)
      throw CLI::ValidationError("--until", "expected a time such as 2.5, \"2 Gyr\" or z=0, not " + text);
  };
  CLI::Option* until = command
                           .add_option_function<std::string>(
                               "--until", set_until,
                               "Stops at this time, in place of time.end; a negative one may run backwards")
                           ->type_name("TIME");
  command.add_option_function<std::int64_t>("--steps", set_steps, "Stops after this many steps")
      ->transform(in_decimal())
      ->check(CLI::Range(std::int64_t{0}, std::numeric_limits<std::int64_t>::max()).description(""))
      ->excludes(until);
}

CLI::Option* add_picture_size(CLI::App& command, render::Size& size) {
  const auto set_size = [&size](const std::pair<int, int>& sides) { size = {sides.first, sides.second}; };
  return command
      .add_option_function<std::pair<int, int>>("--size", set_size,
                                                "Of each picture, in pixels; 1920x1080 by default")
      ->delimiter('x')
      ->type_name("WxH")
      ->transform(in_decimal())
      ->check(CLI::Range(1, 8192).description(""));
}

void add_serve(CLI::App& command, std::optional<std::uint16_t>& port, const std::string& help) {
  command
      .add_option_function<std::uint16_t>(
          "--serve", [&port](std::uint16_t number) { port = number; }, help)
      ->expected(0, 1)
      ->default_str("0")
      ->type_name("[PORT]")
      ->transform(in_decimal())
      ->check([](const std::string& text) {
        const bool is_port = sim::detail::whole_number(text).value_or(~0U) <= 65535;
        return is_port || text.empty()
                   ? ""
                   : "expected a port up to 65535, not " + text + "; an INPUT goes before --serve";
      });
}

void add_view_options(CLI::App& command, ViewerOptions& options) {
  add_serve(command, options.port, "Shows it in a browser, with no display; on any free port by default");
  command
      .add_option("--history", options.history_gigabytes,
                  "The memory for going back in time; by default an eighth of the machine's, up to 4")
      ->type_name("GB")
      ->check(CLI::Range(0.0, 1e6).description(""));
}

void add_job_options(CLI::App& command, RunOptions& options) {
  const auto set_wall_time = [&options](const std::string& text) {
    const std::optional<double> seconds = parse_wall_seconds(text);
    if (!seconds)
      throw CLI::ValidationError("--max-wall-time",
                                 "expected a time such as 3600, 12h or 1:30:00, not " + text);
    options.most_wall_seconds = *seconds;
  };
  command
      .add_option_function<std::string>("--max-wall-time", set_wall_time,
                                        "Writes a checkpoint and exits with 75 after this long")
      ->type_name("TIME");
  CLI::Option* overwrite = command.add_flag_callback(
      "--overwrite", [&options] { options.earlier = EarlierRun::overwrite; },
      "Replaces an earlier run in the folder");
  command
      .add_flag_callback(
          "--resume", [&options] { options.earlier = EarlierRun::resume; },
          "Goes on from the folder's checkpoint, or starts if there is none")
      ->excludes(overwrite);
}

void add_run_options(CLI::App& command, RunOptions& options) {
  CLI::Option* out =
      command.add_option("--out", options.folder, "The folder for snapshots, checkpoints and diagnostics")
          ->type_name("DIR");
  CLI::Option* dry =
      command.add_flag("--dry-run")
          ->description("Prints the whole scene and the memory that it needs, and writes nothing");
  command.callback([out, dry] {
    if (out->empty() && dry->empty()) throw CLI::RequiredError("--out");
  });
  add_end_options(command, options.end);
  add_job_options(command, options);
  command.add_option("--gpus", options.gpus, "Shares the run among this many GPUs of this machine")
      ->transform(in_decimal())
      ->check(CLI::Range(1, 64).description(""));
  add_serve(command, options.port, "Lets a browser look on; on any free port by default");
  CLI::Option* movie =
      command.add_option("--movie", options.movie, "An .mp4 file, or a folder, for frames taken on the way")
          ->type_name("PATH");
  command
      .add_option("--frame-interval", options.frame_interval,
                  "The time between frames; by default there is one for each snapshot")
      ->check([](const std::string& text) {
        const std::optional<sim::Quantity> interval = sim::parse_quantity(text);
        return interval && !interval->unit && interval->number > 0
                   ? ""
                   : "expected a plain number above zero, in the scene's unit of time";
      })
      ->needs(movie);
  add_picture_size(command, options.size)->needs(movie);
}

void add_render_options(CLI::App& command, RenderOptions& options) {
  command
      .add_option("--out", options.path, "A .png file for one picture; an .mp4 file or a folder for a movie")
      ->type_name("PATH")
      ->required();
  add_end_options(command, options.end);
  command
      .add_option("--frames", options.frames, "Of a movie; by default 300, or one for each snapshot of a run")
      ->transform(in_decimal())
      ->check(CLI::Range(2, 1'000'000).description(""));
  add_picture_size(command, options.size);
  command.add_flag("--overwrite", options.overwrite, "Replaces earlier pictures");
}

void add_convert_options(CLI::App& command, ConvertOptions& options) {
  std::vector<std::string> names;
  for (const sim::ExportFormat& format : sim::export_formats()) names.emplace_back(format.name);
  command.add_option("OUTPUT", options.path, "The file to write")->required();
  command.add_option("--format", options.format, "By default the output's extension tells")
      ->transform(CLI::IsMember(names, CLI::ignore_case));
  command.add_flag("--double", options.in_double, "Writes a GADGET binary file in double precision");
  command.add_flag("--unit-gravity", options.unit_gravity,
                   "Multiplies the masses by G, for codes that take G = 1");
  command.add_flag("--overwrite", options.overwrite, "Replaces an earlier file");
}

void add_measure_options(CLI::App& command, MeasureCommand& options, SceneOptions& scene) {
  command.add_option("WHAT", options.kind, "spectrum, haloes, profile, components, sinks or remnants")
      ->required()
      ->transform(CLI::IsMember({"spectrum", "haloes", "halos", "profile", "components", "sinks", "remnants"},
                                CLI::ignore_case)
                      .description(""));
  add_scene(command, scene)->required();
  command
      .add_option("--out", options.path,
                  "A .csv file, or an .hdf5 catalogue of haloes; a plot goes beside it")
      ->type_name("FILE")
      ->required();
  command
      .add_option("--mesh", options.how.mesh,
                  "A spectrum's cells a side; by default twice the particles', up to 512")
      ->transform(in_decimal())
      ->check(CLI::Range(8, 1024).description(""));
  command.add_option("--linking-length", options.how.linking_length, "In mean spacings; 0.2 by default")
      ->check(CLI::Range(1e-4, 2.0).description(""));
  command.add_option("--least-members", options.how.least_members, "Of a halo or a remnant; 20 by default")
      ->transform(in_decimal())
      ->check(CLI::Range(1, 1 << 29).description(""));
  command
      .add_option_function<std::array<double, 3>>(
          "--centre", [&options](const std::array<double, 3>& x) { options.how.centre = {x[0], x[1], x[2]}; },
          "Of a profile; by default the densest place")
      ->delimiter(',')
      ->type_name("X,Y,Z");
  command
      .add_option("--planet-density", options.how.planet_density,
                  "In kg/m^3, for where a remnant's disc begins; 5500 by default")
      ->check(CLI::Range(1e-3, 1e20).description(""));
  command.add_flag("--overwrite", options.overwrite, "Replaces earlier files");
}

}  // namespace

int run_command_line(int argc, const char* const* argv, const Launch& launch) {
  SceneOptions scene;
  ViewerOptions view_options;
  RunOptions run_options;
  RenderOptions render_options;
  ConvertOptions convert_options;
  ValidateOptions validate_options;
  ForcesOptions forces_options;
  MeasureCommand measure_options;
  bool json = false;
  run_options.launch = launch;

  CLI::App program("Starling simulates gravity and gas. With no command it shows two galaxies colliding.",
                   "starling");
  program.set_version_flag("--version", "starling " STARLING_VERSION);
  program.require_subcommand(0, 1);
  program.failure_message([](const CLI::App*, const CLI::Error& error) {
    return "starling: " + std::string(error.what()) + " (see --help)\n";
  });
  add_device(program, scene);

  CLI::App& view_command = *program.add_subcommand("view", "Runs a scene in a window or a browser");
  add_scene(view_command, scene);
  add_view_options(view_command, view_options);

  CLI::App& run_command = *program.add_subcommand("run", "Runs a scene and writes snapshots and diagnostics");
  add_scene(run_command, scene)->required();
  add_run_options(run_command, run_options);

  CLI::App& render_command = *program.add_subcommand(
      "render", "Makes a picture or a movie of a scene, a snapshot or a run's folder, with no display");
  add_scene(render_command, scene)->required();
  add_render_options(render_command, render_options);

  CLI::App& info_command = *program.add_subcommand("info", "Prints the counts and totals of a particle file");
  info_command.add_option("FILE", scene.input, "A GADGET, HDF5, Tipsy or text file")->required();
  add_overrides(info_command, scene);
  info_command.add_flag("--json", json, "Prints JSON");

  CLI::App& convert_command = *program.add_subcommand("convert", "Writes particles in another format");
  add_scene(convert_command, scene)->required();
  add_convert_options(convert_command, convert_options);

  CLI::App& measure_command = *program.add_subcommand(
      "measure", "Finds a snapshot's power spectrum, haloes, radial profile, components, sinks or remnants");
  add_measure_options(measure_command, measure_options, scene);

  CLI::App& scenes_command = *program.add_subcommand("scenes", "Lists the built-in scenes, or prints one");
  CLI::Option* scene_name = scenes_command.add_option("NAME", scene.input, "The scene to print");
  scenes_command.add_flag("--keys")->description("Prints the table of all scene keys")->excludes(scene_name);

  CLI::App& forces_command = *program.add_subcommand("forces", "Measures the error and the cost of gravity");
  add_scene(forces_command, scene)->required();
  forces_command
      .add_option("--out", forces_options.snapshot, "A snapshot to write, with Acceleration and Potential")
      ->type_name("FILE");
  forces_command.add_flag("--overwrite", forces_options.overwrite, "Replaces an earlier file");
  forces_command.add_flag("--json", json, "Prints JSON");

  CLI::App& validate_command =
      *program.add_subcommand("validate", "Runs gas problems beside their known answers");
  add_validate_options(validate_command, validate_options);
  add_overrides(validate_command, scene);
  add_device(validate_command, scene);
  validate_command.add_flag("--json", json, "Prints JSON");

  try {
    program.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (!launch.ranks.is_first()) return usage_error;
    return program.exit(error) == 0 ? EXIT_SUCCESS : usage_error;  // --help and --version arrive here too.
  }

  const Output output = json ? Output::json : Output::text;
  if (run_command.parsed() && run_command.count("--dry-run") == 0) {
    return run(scene, run_options);
  }
  if (render_command.parsed()) {
    return render_pictures(scene, render_options);
  }
  if (validate_command.parsed()) {
    return validate(scene, validate_options, output);
  }
  if (run_command.parsed()) {
    dry_run(scene, run_options);
  } else if (convert_command.parsed()) {
    convert(scene, convert_options);
  } else if (measure_command.parsed()) {
    measure(scene, measure_options);
  } else if (scenes_command.count("--keys") > 0) {
    fmt::print("{}", sim::key_reference());
  } else if (scenes_command.parsed()) {
    print_scenes(scene.input);
  } else if (info_command.parsed()) {
    info(scene, output);
  } else if (forces_command.parsed()) {
    forces(scene, forces_options, output);
  } else if (view_command.parsed()) {
    view(scene, view_options);
  } else {
    demonstrate(scene);
  }
  return EXIT_SUCCESS;
}

}  // namespace starling::app
