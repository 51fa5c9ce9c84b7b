// Keeps a run's materials in its back end's memory.
#pragma once

#include "primitives/memory/buffer.hpp"
#include "sim/materials/catalogue.hpp"
#include "sim/sph/material_set.hpp"

namespace starling::sim::detail {

class UploadedMaterials {
 public:
  /// `settings` are in the solver's units. Tables are sent again only if they have changed.
  void configure(const Settings& settings, primitives::Memory& memory) {
    if (settings.gas.eos != EquationOfState::materials) return;
    if (substances_.size() == 0 || settings.materials != own_ || settings.gas.gamma != gamma_) {
      own_ = settings.materials;
      gamma_ = settings.gas.gamma;
      const Substances all(own_, gamma_);
      numbers_ = {memory, std::span(all.numbers())};
      const std::vector<Substance<float>> substances = all.reading<float>(numbers_.data());
      substances_ = {memory, std::span(substances)};
    }
    set_ = {substances_.data(), static_cast<Index>(substances_.size()),
            static_cast<float>(in_si(dimension::density, settings.units)),
            static_cast<float>(in_si(dimension::velocity, settings.units))};
  }

  [[nodiscard]] const MaterialSet& set() const { return set_; }

 private:
  std::vector<Material> own_;
  double gamma_ = 0;
  primitives::Buffer<float> numbers_;
  primitives::Buffer<Substance<float>> substances_;
  MaterialSet set_;
};

}  // namespace starling::sim::detail
