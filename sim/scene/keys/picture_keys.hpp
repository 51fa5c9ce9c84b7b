// Between a scene's `picture` and `keyframe` keys and its `PictureSettings`.
#pragma once

#include <string>
#include <vector>

#include "sim/io/file_labels.hpp"
#include "sim/scene/change.hpp"
#include "sim/scene/picture_settings.hpp"

namespace starling::sim::detail {

/// The assignments must be valid, and in the scene's units. `components` has their names, in order.
PictureSettings read_picture_keys(const std::vector<Assignment>& assignments,
                                  const std::vector<std::string>& components);

/// As files store them.
SceneKeys picture_keys(const PictureSettings& picture);

/// As `picture.follow` takes it.
std::string spell(const Followed& followed);

/// The same from the numbers that a file stores.
std::string spell_stored_follow(const std::vector<double>& numbers);

}  // namespace starling::sim::detail
