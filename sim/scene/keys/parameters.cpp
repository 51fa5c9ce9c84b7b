#include "sim/scene/keys/parameters.hpp"

#include "sim/scene/keys/table/body_parameters.hpp"
#include "sim/scene/keys/table/field_parameters.hpp"
#include "sim/scene/keys/table/force_parameters.hpp"
#include "sim/scene/keys/table/input_parameters.hpp"
#include "sim/scene/keys/table/material_parameters.hpp"
#include "sim/scene/keys/table/model_parameters.hpp"
#include "sim/scene/keys/table/picture_parameters.hpp"
#include "sim/scene/keys/table/place_parameters.hpp"
#include "sim/scene/keys/table/run_parameters.hpp"
#include "sim/scene/keys/table/sink_parameters.hpp"
#include "sim/scene/keys/table/space_parameters.hpp"
#include "sim/scene/keys/table/subgrid_parameters.hpp"
#include "sim/scene/keys/table/unit_parameters.hpp"

namespace starling::sim {

std::span<const Parameter> parameters() {
  static const std::vector<Parameter> all = [] {
    using namespace detail;
    std::vector<Parameter> rows;
    for (const auto part : std::initializer_list<std::span<const Parameter>>{
             input_parameters, model_parameters, body_parameters, place_parameters, unit_parameters,
             force_parameters, subgrid_parameters, sink_parameters, run_parameters, picture_parameters,
             space_parameters, field_parameters, material_parameters})
      rows.insert(rows.end(), part.begin(), part.end());
    return rows;
  }();
  return all;
}

}  // namespace starling::sim
