// Reads the quantity that colours a picture, particle by particle.
#pragma once

#include "render/material_labels.hpp"
#include "sim/particles/particle_view.hpp"
#include "sim/scene/gas_quantities.hpp"

namespace starling::render {

using sim::GasQuantity;

struct QuantityReader {
  GasQuantity quantity;
  sim::detail::FieldReader field;
  const sim::Vector3d* velocity;
  const float* density;  ///< By which the field is divided, or null.
  double unit;           ///< Turns the values into the user's units.
  double offset = 0;
  bool is_material = false;

  static QuantityReader of(const sim::detail::ParticleView& particles, GasQuantity quantity) {
    // Only materials and gas that cools know their temperatures. Other gas shows P / rho.
    const bool is_pressure_ratio = quantity == GasQuantity::temperature && particles.temperature == nullptr;
    const sim::detail::Field* field =
        sim::detail::field_shown_by(is_pressure_ratio ? GasQuantity::pressure : quantity);
    QuantityReader reader{quantity,
                          {},
                          particles.velocity,
                          is_pressure_ratio ? particles.density : nullptr,
                          std::abs(particles.units.velocity) * particles.units.stretch(-1)};
    if (field == nullptr) return reader;
    reader.field = particles.reader_of(*field);
    reader.is_material = field->name == "material";
    if (field->name == "id" && !reader.field.exists()) {
      reader.field = particles.reader_of(sim::detail::field_named("origin"));
      reader.offset = static_cast<double>(particles.id_offset);
    }
    reader.unit = is_pressure_ratio ? particles.units.specific_energy() * particles.units.stretch(-2)
                                    : reader.field.unit;
    return reader;
  }

  /// In the back end's units. A field that the run does not use is zero.
  STARLING_INLINE float operator()(Index i) const {
    if (quantity == GasQuantity::column) return 0;
    if (quantity == GasQuantity::speed) return length(sim::vector_cast<float>(velocity[i]));
    const auto value = static_cast<float>(field.exists() ? offset + field.in_internal_units(i) : 0);
    return density != nullptr ? value / density[i] : value;
  }

  /// Of a quantity whose values are labels.
  [[nodiscard]] STARLING_INLINE int label(Index i) const {
    const auto value = static_cast<int>(sim::minimum((*this)(i), 1e6F));
    return is_material ? label_of_material(value) : value;
  }
};

}  // namespace starling::render
