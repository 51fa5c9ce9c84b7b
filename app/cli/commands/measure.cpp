#include <fmt/format.h>

#include "app/batch/measurement_files.hpp"
#include "app/cli/announce.hpp"
#include "app/cli/commands.hpp"
#include "app/plot/plot.hpp"
#include "sim/io/storage/file_error.hpp"
#include "sim/io/storage/whole_file.hpp"
#include "sim/measure/catalogue.hpp"
#include "sim/scene/labels.hpp"

namespace starling::app {

void measure(const SceneOptions& scene_options, const MeasureCommand& options) {
  using sim::detail::Measurement;
  const Measurement kind = sim::detail::measurements_named({options.kind}).at(0);
  const std::string extension = sim::detail::lower_case(options.path.extension().string());
  const bool is_catalogue = kind == Measurement::haloes && extension == ".hdf5";
  if (!is_catalogue && extension != ".csv")
    throw std::runtime_error(options.path.string() +
                             ": --out takes a .csv file, or for haloes an .hdf5 file");

  const sim::Device device = sim::choose_device(scene_options.device).device;
  sim::Scene scene = sim::load_scene(scene_options.input, scene_options.overrides,
                                     {.only_to_show = true, .device = device, .only_to_measure = true});
  const std::filesystem::path plot = plot_beside(options.path);
  std::vector outputs{options.path, plot};
  if (is_catalogue)
    std::ranges::copy(sim::detail::catalogue_files(options.path), std::back_inserter(outputs));
  for (const std::filesystem::path& output : outputs) {
    sim::require_not_an_input(output, scene.sources);
    sim::require_place_for(output, options.overwrite || (output == plot && is_own_plot(plot)));
  }

  const sim::detail::Subject subject{scene.particles, scene.settings, scene.cosmology.has_value(), device};
  const sim::detail::Haloes found = sim::naming_file(scene_options.input, [&] {
    return is_catalogue ? find_haloes(subject, options.how)
                        : sim::detail::Haloes{measure(kind, subject, options.how), {}, {}};
  });
  if (is_catalogue) {
    write_catalogue(options.path, found, std::move(scene.particles), sim::snapshot_labels(scene));
  } else {
    write_csv(options.path, found.table);
  }
  write_plot(plot, kind, found.table);
  std::erase_if(scene.notes,
                [](const std::string& note) { return note.find("gravity.softening") != std::string::npos; });
  print_notes(scene.notes);
  fmt::print("{}; in {} and {}\n", found.table.summary, options.path.string(), plot.string());
}

}  // namespace starling::app
