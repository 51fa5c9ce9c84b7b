#include "app/viewer/panel/picture_tab.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/viewer/panel/widgets.hpp"
#include "sim/host/words.hpp"

namespace starling::app {
namespace {

/// In the words of the table of keys, where it has some. Otherwise the ends are in the scene's own units.
std::string_view unit_of_scale(sim::GasQuantity quantity) {
  if (quantity == sim::GasQuantity::speed) return "velocity";
  const sim::detail::Field* field = sim::detail::field_shown_by(quantity);
  const auto known = std::ranges::find_if(sim::parameters(), [&](const sim::Parameter& parameter) {
    const std::optional<sim::Measure> measure = parameter.measure();
    return field != nullptr && measure && !measure->is_cgs && measure->dimension == field->dimension;
  });
  if (known != sim::parameters().end()) return known->unit;
  return field != nullptr && field->dimension == sim::Dimension{} && quantity != sim::GasQuantity::temperature
             ? ""
             : "scene units";
}

/// Gas may have formed sinks or stars since the census.
unsigned types_present(const Census& census) {
  unsigned types = census.has_gas() ? sim::detail::only_sinks | sim::detail::only_stars : 0;
  for (std::size_t type = 0; type < sim::particle_types; ++type)
    types |= census.counts[type] > 0 || !census.knows_types ? 1U << type : 0;
  return types;
}

}  // namespace

void show_picture_tab(const SessionStatus& status, Viewport& viewport, Controls& controls) {
  constexpr std::string_view table = "picture.";
  const std::optional<render::ColourScale> scale = viewport.colour_scale();
  const bool has_range = scale && scale->labels == 0;
  sim::PictureSettings& picture = viewport.rig.settings;
  const bool is_manual = picture.high > picture.low;
  sim::SceneConfig config;
  config.picture = picture;
  controls.offers = [types = types_present(status.census)](const sim::Parameter& parameter, int choice) {
    if (parameter.key == "picture.coloured")
      return (types_named_by(static_cast<sim::detail::Coloured>(choice)) & types) != 0;
    return parameter.key != "picture.quantity" || choice == 0 ||
           (sim::detail::types_that_have(static_cast<sim::GasQuantity>(choice)) & types) != 0;
  };
  if (const widgets::Rows rows("picture"); rows) {
    if (viewport.haloes.is_offered()) {
      widgets::label("mark haloes", widgets::Beside::frame);
      ImGui::Checkbox("##haloes", &viewport.haloes.is_wanted);
      widgets::tooltip(fmt::format("Rings the {} largest, where their mean density is 200 times the box's.",
                                   HaloRings::most));
    }
    for (sim::Parameter parameter : sim::parameters()) {
      if (!parameter.key.starts_with(table)) continue;
      const std::string_view name = parameter.key.substr(table.size());
      const auto is_among = [&](std::string_view names) { return sim::detail::is_listed(name, names); };
      if (is_among(" tilt azimuth zoom centre width follow ") ||
          (is_among(" gas slice opaque ") && !status.census.has_gas()) ||
          (name == "cut_away" && !picture.opaque) ||
          (is_among(" colours logarithmic low high ") && !has_range))
        continue;
      if (!is_among(" low high ")) {
        controls.show(parameter, 0, in_words(name), config);
      } else if (is_manual) {
        parameter.unit = unit_of_scale(scale->of_points.value_or(picture.shown()));
        controls.show(parameter, 0, in_words(name), config, scale->high / 100);
      }
    }
  }
  if (has_range && ImGui::Button(is_manual ? "Make the range automatic" : "Hold this range")) {
    config.picture.low = is_manual ? 0 : std::max(scale->low, 0.0);
    config.picture.high = is_manual ? 0 : scale->high;
  }
  if (config.picture.shown() != picture.shown() || config.picture.coloured != picture.coloured)
    config.picture.low = config.picture.high = 0;  // they were of something else
  // A scene with such a pair would be refused.
  if (config.picture.quantity != sim::GasQuantity::column &&
      (types_named_by(config.picture.coloured) & sim::detail::types_that_have(config.picture.quantity)) ==
          0) {
    if (config.picture.coloured != picture.coloured) {
      config.picture.quantity = sim::GasQuantity::speed;
    } else {
      config.picture.coloured = sim::detail::Coloured::automatic;
    }
  }
  if (!scale && picture.quantity != sim::GasQuantity::column)
    widgets::hint("Nothing that is drawn has that quantity.");
  widgets::warning(controls.refusal());
  picture = config.picture;
}

}  // namespace starling::app
