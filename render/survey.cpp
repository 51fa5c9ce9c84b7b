#include "render/survey.hpp"

#include <cmath>

namespace starling::render::detail {
namespace {

/// Takes particles at even intervals of their count, each standing where the first of its stretch does.
void sample_layer(std::span<const PerLayer<Stretch>> stretches, Layer layer, std::uint64_t interval,
                  double length_unit, std::vector<sim::Vector3d>& sample) {
  std::uint64_t passed = 0;
  std::uint64_t next = 0;
  for (const PerLayer<Stretch>& parts : stretches) {
    const Stretch& part = parts[index_of(layer)];
    for (passed += part.count; next < passed; next += interval) {
      const sim::Vector3d position = length_unit * part.first_position;
      if (std::isfinite(position.x + position.y + position.z)) sample.push_back(position);
    }
  }
}

}  // namespace

PerLayer<Stretch> operator+(PerLayer<Stretch> first, const PerLayer<Stretch>& second) {
  for (std::size_t i = 0; i < layer_count; ++i)
    first[i] = {first[i].count + second[i].count, first[i].mass + second[i].mass,
                (first[i].count > 0 ? first : second)[i].first_position};
  return first;
}

Survey summarise(std::span<const PerLayer<Stretch>> stretches, double length_unit) {
  Survey survey;
  for (const Layer layer : layers) {
    LayerSurvey& total = survey.layer[index_of(layer)];
    double mass = 0;
    for (const PerLayer<Stretch>& parts : stretches) {
      total.count += parts[index_of(layer)].count;
      mass += parts[index_of(layer)].mass;
    }
    if (total.count > 0) total.mean_mass = mass / static_cast<double>(total.count);
  }

  const auto subjects =
      survey.only_dark_matter() ? std::vector{Layer::dark_matter} : std::vector{Layer::gas, Layer::stars};
  std::uint64_t count = 0;
  for (const Layer layer : subjects) count += survey.layer[index_of(layer)].count;
  constexpr std::uint64_t sample_size = 8192;
  for (const Layer layer : subjects) {
    sample_layer(stretches, layer, count / sample_size + 1, length_unit, survey.subject);
  }
  return survey;
}

}  // namespace starling::render::detail
