// Which particles show the picture's quantity, and how.
#pragma once

#include "render/survey.hpp"
#include "sim/scene/gas_quantities.hpp"

namespace starling::render {

using sim::detail::TypeMask;

inline TypeMask types_in(Layer layer) {
  if (layer == Layer::stars) return types_named_by(sim::detail::Coloured::stars);
  return layer == Layer::gas ? sim::detail::only_gas : sim::detail::only_halo;
}

/// Either the gas shows the quantity, spread over its kernels, or the tinted types do, as points.
struct Colouring {
  TypeMask drawn = 0;
  TypeMask tinted = 0;
  sim::GasQuantity tint = sim::GasQuantity::speed;
  bool gas_shows_quantity = true;
  sim::PictureSettings of_gas;

  Colouring(const sim::PictureSettings& settings, const Survey& survey) : of_gas(settings) {
    using sim::detail::only_gas;
    using sim::detail::only_halo;
    const PerLayer<bool> is_wanted{settings.dark_matter, settings.gas, settings.stars};
    for (const Layer layer : layers) {
      if (is_wanted[index_of(layer)] && survey.layer[index_of(layer)].count > 0) drawn |= types_in(layer);
    }
    const bool is_automatic = settings.coloured == sim::detail::Coloured::automatic;
    if (settings.quantity != sim::GasQuantity::column) {
      tint = settings.quantity;
    } else if (is_automatic || settings.coloured == sim::detail::Coloured::gas) {
      return;
    }

    const bool is_label = sim::detail::is_a_label(tint);
    tinted = drawn & types_named_by(settings.coloured) & sim::detail::types_that_have(tint);
    if (is_automatic && tinted != only_halo) tinted &= ~only_halo;  // it would outshine the rest
    if (!is_label && (is_automatic ? (tinted & only_gas) != 0 : tinted == only_gas)) {
      tinted = 0;
      of_gas.quantity = tint;
      return;
    }
    // Only one thing has the colour bar.
    gas_shows_quantity = false;
    of_gas = {.slice = settings.slice, .colours = sim::ColourMap::grey};
  }
};

}  // namespace starling::render
