// Pictures tell 64 labels apart, and materials' IDs go up to 999. Each block of IDs that is in use gets its
// own.
#pragma once

#include <string>

#include "sim/materials/catalogue.hpp"

namespace starling::render {

inline constexpr int label_of_other_materials = 63;

/// Ten labels for each block of SWIFT's IDs. Neighbours are swapped, so that iron is orange and granite blue.
STARLING_INLINE int label_of_material(int id) {
  const int firsts[] = {100, 0, 300, 400, 190, 900};
  constexpr int block = 10;
  for (int k = 0; k < 6; ++k) {
    if (id >= firsts[k] && id < firsts[k] + block) return (block * k + id - firsts[k]) ^ 1;
  }
  return label_of_other_materials;
}

inline std::string name_of_label(int label) {
  for (int id = 0;
       id <= static_cast<int>(sim::detail::largest_material_id) && label != label_of_other_materials; ++id) {
    if (label_of_material(id) == label) return sim::detail::name_of_material(id, {});
  }
  return "other";
}

}  // namespace starling::render
