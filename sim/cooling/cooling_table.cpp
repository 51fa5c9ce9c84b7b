#include "sim/cooling/cooling_table.hpp"

#include <algorithm>
#include <utility>

#include "sim/cooling/metals.hpp"

namespace starling::sim::detail {
namespace {

Background background_of(const CoolingSettings& settings) {
  if (settings.background_table) return settings.background_table->at(settings.redshift);
  return settings.background == CoolingSettings::built_in ? BackgroundTable::built_in().at(settings.redshift)
                                                          : Background{};
}

float logarithm_of(double rate) {
  return static_cast<float>(std::log(std::max(rate / CoolingTable::rate_unit, 1e-30)));
}

}  // namespace

std::vector<CoolingCell> CoolingTable::cells_for(const CoolingSettings& settings) {
  // Rates follow from the temperature, so they are found on a finer axis of that, and then sorted in.
  constexpr Axis kelvins{-ln_10, 200 / ln_10, 2201};
  std::vector<PrimordialGas> primordial;
  std::vector<FittedMetals> fitted;
  for (int place = 0; place < kelvins.size; ++place) {
    primordial.emplace_back(kelvins.value(place));
    fitted.emplace_back(kelvins.value(place));
  }
  const Background background = background_of(settings);

  std::vector<CoolingCell> cells(static_cast<std::size_t>(densities().size) * thetas().size);
#pragma omp parallel for schedule(dynamic)
  for (int row = 0; row < densities().size; ++row) {
    const double hydrogen = densities().value(row);
    int warmer = 0;
    IonBalance below{};
    IonBalance above = primordial.front().at(hydrogen, background);
    for (int column = 0; column < thetas().size; ++column) {
      const double theta = thetas().value(column);
      while (kelvins.value(warmer) < theta * above.weight)
        below = std::exchange(above, primordial.at(++warmer).at(hydrogen, background));
      const double first = kelvins.value(warmer - 1) / below.weight;
      const double share = std::log(theta / first) / std::log(kelvins.value(warmer) / above.weight / first);
      const auto mean = [&](double a, double b) { return static_cast<float>(std::lerp(a, b, share)); };
      const float weight = mean(below.weight, above.weight);
      const double metals =
          settings.kind != Cooling::metals ? 0
          : settings.metal_table
              ? settings.metal_table->net_cooling(hydrogen, settings.redshift, theta * weight)
              : std::lerp(fitted[warmer - 1].cooling(hydrogen), fitted[warmer].cooling(hydrogen), share);
      cells[static_cast<std::size_t>(row) * thetas().size + column] = {
          mean(logarithm_of(below.cooling), logarithm_of(above.cooling)),
          mean(logarithm_of(below.heating), logarithm_of(above.heating)),
          static_cast<float>(metals / rate_unit), weight};
    }
  }
  return cells;
}

}  // namespace starling::sim::detail
