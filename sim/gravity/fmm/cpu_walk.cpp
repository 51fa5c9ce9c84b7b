#include "sim/gravity/fmm/cpu_walk.hpp"

#include <memory>
#include <vector>

#include "sim/execution/interruption.hpp"
#include "sim/gravity/fmm/cpu_loops.hpp"
#include "sim/gravity/fmm/mac.hpp"

namespace starling::sim::detail {
namespace {

constexpr Index smallest_task = 256;  // particles
constexpr std::size_t usual_list_size = 512;

struct Lists {
  std::vector<SourceNode> accepted;
  std::vector<SourceNode> remaining;
  std::vector<SourceNode> m2p;
};

/// Applies the MAC to the sources that the target's parent deferred. `accepted` is the M2L list. `remaining`
/// holds what an inner node defers in turn, or a leaf's near list.
Lists sort_out(const FmmArrays& gravity, Mac target, const std::vector<SourceNode>& inherited) {
  Lists lists;
  lists.accepted.reserve(usual_list_size);
  lists.remaining.reserve(usual_list_size);
  std::vector<SourceNode> candidates;
  candidates.reserve(inherited.size() + usual_list_size);
  candidates = inherited;
  const bool may_lag = gravity.tree.is_sparse();
  for (std::size_t next = 0; next < candidates.size(); ++next) {
    const SourceNode candidate = candidates[next];
    if (candidate.image != target.image()) target.face(gravity, candidate.image);
    const PresentNode source = gravity.tree.present(candidate.node, may_lag);
    switch (target.decide(gravity, candidate.node, source)) {
      case Action::m2l:
        lists.accepted.push_back(candidate);
        break;
      case Action::m2p:
        lists.m2p.push_back(candidate);
        break;
      case Action::cloud:
        lists.remaining.push_back({candidate.node | cloud_mark, candidate.image});
        break;
      case Action::p2p:
      case Action::defer:
        lists.remaining.push_back(candidate);
        break;
      case Action::open:
        for (Range children = source.children.range(); children.count > 0; --children.count) {
          candidates.push_back({children.first++, candidate.image});
        }
        break;
      case Action::ignore:
        break;
    }
  }
  return lists;
}

NodeList as_list(const std::vector<SourceNode>& nodes) {
  return {nodes.data(), static_cast<Index>(nodes.size())};
}

void descend(const FmmArrays& gravity, Index index, const std::vector<SourceNode>& inherited,
             Local<float> local, const Lineage& above, Interruption* interruption) {
  if (interruption != nullptr && interruption->has_come()) return;
  const Node& node = gravity.tree.node[index];
  Mac mac(gravity, index, gravity.tree.is_sparse());
  const Lineage lineage = mac.descend_from(above);
  Lists lists = sort_out(gravity, mac, inherited);
  gravity_loops().m2l(gravity, index, as_list(lists.accepted), local);
  if (node.is_leaf()) {
    gravity_loops().finish_leaf(gravity, index, as_list(lists.remaining), as_list(lists.m2p), local,
                                mac.allowed_p2l_error(gravity));
    return;
  }
  // A thread that waited for its children could not help with theirs, so the last to finish frees the list.
  const auto deferred = std::make_shared<const std::vector<SourceNode>>(std::move(lists.remaining));
  const Range children = node.children.range();
  for (Index child = children.first; child < children.end(); ++child) {
    if (!gravity.is_active_node(child) || !gravity.tree.is_here(child)) continue;
    const Node& below = gravity.tree.node[child];
    const Local<float> handed = l2l<expansion_order>(local, node.radius, below.seen_from(node), below.radius);
#pragma omp task shared(gravity) \
    firstprivate(deferred, lineage) if (gravity.tree.particles[child].count >= smallest_task)
    descend(gravity, child, *deferred, handed, lineage, interruption);
  }
}

}  // namespace

void find_field_on_cpu(const FmmArrays& gravity) {
  if (gravity.tree.nodes().value() == 0 || !gravity.is_active_node(0) || !gravity.tree.is_here(0)) return;
  std::vector<SourceNode> roots(gravity.images.count);
  for (Index image = 0; image < gravity.images.count; ++image) roots[image] = {0, image};
  Interruption* const interruption = Interruption::current();
#pragma omp parallel
#pragma omp single
  descend(gravity, 0, roots, {}, Lineage::of_none(), interruption);
  if (interruption != nullptr) interruption->throw_if_come();
}

}  // namespace starling::sim::detail
