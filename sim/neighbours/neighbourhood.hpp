// The part of space in which some targets can have neighbours, and the periodic images that reach into it. A
// smoothing length may be longer than the box, and a particle its own neighbour.
#pragma once

#include "sim/neighbours/neighbour_pass.hpp"
#include "sim/tree/coasting.hpp"
#include "sim/tree/search.hpp"

namespace starling::sim::detail {

template <bool is_symmetric>
struct Neighbourhood {
  CentredBox box;  ///< Around the targets, relative to their leaf's centre.
  float reach_squared;

  /// `shift` is the node's centre, relative to the leaf's.
  [[nodiscard]] STARLING_INLINE bool touches(const NeighbourSearch& search, Index node, const Vector3f& shift,
                                             float blur, bool may_lag) const {
    const bool has_sources = search.has_sources == nullptr || search.has_sources[node];
    const Box<float> other = search.tree.box[node].moved(shift - box.middle);
    return Box<float>{-box.half_sides, box.half_sides}.gap_squared(may_lag ? other.grown(blur) : other) <
           (has_sources ? reach_squared_with(search, node, may_lag) : 0);
  }

  [[nodiscard]] STARLING_INLINE float reach_squared_with(const NeighbourSearch& search, Index node,
                                                         bool may_lag) const {
    if (!is_symmetric) return reach_squared;
    return maximum(reach_squared, (may_lag ? search.most_swelling : 1) * search.reach_squared[node]);
  }

  [[nodiscard]] STARLING_INLINE bool holds(const SourcePlace& place) const {
    return box.gap_squared(place.offset) <
           (is_symmetric ? maximum(reach_squared, place.reach_squared) : reach_squared);
  }
};

class ImagesInReach {
 public:
  template <bool is_symmetric>
  STARLING_INLINE ImagesInReach(const NeighbourSearch& search, Index leaf,
                                const Neighbourhood<is_symmetric>& around, bool may_lag) {
    if (search.box.is_open()) return;
    const float reach_squared = around.reach_squared_with(search, 0, may_lag);
    const float reach = reach_squared * inverse_sqrt(reach_squared);
    const Box<float> all = search.tree.box[0].moved(search.tree.node[0].seen_from(search.tree.node[leaf]));
    const Box<float> own{around.box.middle - around.box.half_sides,
                         around.box.middle + around.box.half_sides};
    const Box<float> shifts = Box<float>{own.low - all.high, own.high - all.low}.grown(reach);
    const auto along = [](float low, float high, double period, int& first, int& count)
                           STARLING_INLINE_LAMBDA {
                             constexpr float rounding = 1e-4F;
                             if (period == 0) return;
                             const float inverse = quotient(1.0F, static_cast<float>(period));
                             first = static_cast<int>(std::ceil(low * inverse - rounding));
                             count = static_cast<int>(std::floor(high * inverse + rounding)) - first + 1;
                           };
    along(shifts.low.x, shifts.high.x, search.box.period.x, first_.x, count_.x);
    along(shifts.low.y, shifts.high.y, search.box.period.y, first_.y, count_.y);
    along(shifts.low.z, shifts.high.z, search.box.period.z, first_.z, count_.z);
  }

  [[nodiscard]] STARLING_INLINE int size() const { return count_.x * count_.y * count_.z; }

  /// The leaf, moved by minus one image's shift, so that the tree stands where that image does.
  [[nodiscard]] STARLING_INLINE Node facing(const NeighbourSearch& search, Index leaf, int image) const {
    Node node = search.tree.node[leaf];
    if (size() == 1 && first_ == Vector<int>{}) return node;
    const Vector<int> copy =
        first_ + Vector<int>{image % count_.x, image / count_.x % count_.y, image / count_.x / count_.y};
    node.set_centre(node.centre() - product(vector_cast<double>(copy), search.box.period));
    return node;
  }

 private:
  Vector<int> first_{};
  Vector<int> count_{1, 1, 1};
};

/// One thread's walk. Calls visit(near, shift) for the leaves that touch the neighbourhood, in a fixed order.
/// The shift is the centre of `near`, relative to that of `leaf`.
template <bool is_symmetric, class Visit>
STARLING_INLINE void walk_neighbourhood(const NeighbourSearch& search, Index leaf,
                                        const Neighbourhood<is_symmetric>& around, const Visit& visit) {
  const TreeArrays& tree = search.tree;
  const bool may_lag = tree.is_sparse();
  const ImagesInReach images(search, leaf, around, may_lag);
  for (int image = 0; image < images.size(); ++image) {
    const Node centre = images.facing(search, leaf, image);
    Vector3f shift{};
    LoneSearcher::walk(
        tree,
        [&](Index node) STARLING_INLINE_LAMBDA {
          const PresentNode now = tree.present(node, may_lag);
          shift = now.seen_from(centre);
          return around.touches(search, node, shift, now.blur, may_lag);
        },
        [&](Index node) STARLING_INLINE_LAMBDA {
          visit(node, shift);
          return true;
        });
  }
}

}  // namespace starling::sim::detail
