// The tree against a plain recursive build, and against what tree_arrays.hpp promises.
#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "sim/tree/keys.hpp"
#include "tests/sim/engines.hpp"

namespace starling::tests {
namespace {

using namespace sim::detail;
using KeyPair = std::pair<Key, Key>;
using Stretch = std::pair<Index, Index>;

/// A host copy of a back end's tree and particles.
struct TreeCopy {
  explicit TreeCopy(const Driver& driver) {
    const auto copy = [&]<class T>(const T* array, std::size_t size) {
      std::vector<T> host(size);
      if (size > 0) driver.backend().memory().download(host.data(), array, size * sizeof(T));
      return host;
    };
    const TreeArrays& tree = driver.backend().tree();
    const ParticleArrays& particles = driver.backend().particles();
    const Index nodes = driver.report().nodes;
    node = copy(tree.node, nodes);
    range = copy(tree.particles, nodes);
    parent = copy(tree.parent, nodes);
    box = copy(tree.box, nodes);
    leaf_node = copy(tree.leaf_node, driver.report().leaves);
    position = copy(particles.position, particles.capacity);
    mass = copy(particles.mass, particles.capacity);
    cube = copy(driver.backend().state(), 1)[0].cube;
  }

  std::vector<Node> node;
  std::vector<Range> range;
  std::vector<Index> parent;
  std::vector<sim::Box<float>> box;
  std::vector<Index> leaf_node;
  std::vector<Vector3d> position;
  std::vector<float> mass;
  RootCube cube{};
};

/// Halves cells until they fit. Every third depth is an octree cell.
void split(const std::vector<KeyPair>& keys, Stretch cell, unsigned depth, std::set<Stretch>& nodes) {
  const auto [first, end] = cell;
  if (first == end) return;
  if (end - first <= leaf_size || depth % 3 == 0) nodes.insert(cell);
  if (end - first <= leaf_size) return;
  const auto bit = [&](Index i) {
    if (depth < key_bits) return keys[i].first >> (key_bits - 1 - depth) & 1U;
    return (depth < 2 * key_bits ? keys[i].second >> (2 * key_bits - 1 - depth)
                                 : i >> (path_bits - 1 - depth)) &
           1U;
  };
  Index middle = first;
  while (middle < end && bit(middle) == 0) ++middle;
  split(keys, {first, middle}, depth + 1, nodes);
  split(keys, {middle, end}, depth + 1, nodes);
}

void expect_recursive_shape(const TreeCopy& tree) {
  const RootCube cube = tree.cube;
  std::vector<KeyPair> keys;
  keys.reserve(tree.position.size());
  for (const Vector3d& position : tree.position)
    keys.emplace_back(cube.key_of(position), cube.fine_key_of(position));
  ASSERT_TRUE(std::ranges::is_sorted(keys, {}, &KeyPair::first));

  std::set<Stretch> expected;
  split(keys, {0, static_cast<Index>(keys.size())}, 0, expected);
  std::set<Stretch> built;
  for (const Range& range : tree.range) built.emplace(range.first, range.end());
  EXPECT_EQ(built.size(), tree.range.size());
  EXPECT_TRUE(built == expected);
}

void expect_consistent_links(const TreeCopy& tree) {
  Index next = 0;
  for (const Index leaf : tree.leaf_node) {
    ASSERT_TRUE(tree.node[leaf].is_leaf());
    ASSERT_EQ(std::exchange(next, tree.range[leaf].end()), tree.range[leaf].first);
  }
  ASSERT_EQ(next, tree.position.size());
  ASSERT_TRUE(tree.parent.empty() || tree.parent[0] == no_node);
  for (Index index = 0; index < tree.node.size(); ++index) {
    if (tree.node[index].is_leaf()) continue;
    const Range children = tree.node[index].children.range();
    ASSERT_GT(children.first, index);
    ASSERT_GE(children.count, 2U);
    next = tree.range[index].first;
    for (Index child = children.first; child < children.end(); ++child) {
      ASSERT_EQ(tree.parent[child], index);
      ASSERT_EQ(std::exchange(next, tree.range[child].end()), tree.range[child].first);
    }
    ASSERT_EQ(next, tree.range[index].end());
  }
}

void expect_true_geometry(const TreeCopy& tree) {
  for (Index index = 0; index < tree.node.size(); ++index) {
    const Node& node = tree.node[index];
    const double rounding = 1e-5 * node.radius + 0x1p-46 * length(node.centre());
    Vector3d moment{};
    double mass = 0;
    for (Index i = tree.range[index].first; i < tree.range[index].end(); ++i) {
      const Vector3d offset = tree.position[i] - node.centre();
      ASSERT_LE(length(offset), node.radius + rounding);
      ASSERT_LE(tree.box[index].gap_squared(sim::Box<float>::around(sim::vector_cast<float>(offset))),
                rounding * rounding);
      moment += tree.mass[i] * offset;
      mass += tree.mass[i];
    }
    ASSERT_LE(length(moment), mass * rounding);
  }
}

/// Clumps of any size down to a point, so that trees come out deep and lopsided.
Particles random_clumps(std::uint64_t seed, std::size_t count) {
  Dice dice(seed);
  Particles particles;
  while (particles.size() < count) {
    const Vector3d centre = dice.point();
    const double size = dice.fraction() < 0.2 ? 0 : std::pow(1e-8, dice.fraction());
    const auto members = static_cast<int>(std::pow(300, dice.fraction()));
    for (int member = 0; member < members && particles.size() < count; ++member) {
      add(particles, {.position = centre + size * dice.point(), .mass = dice.fraction()});
    }
  }
  return particles;
}

class Octree : public OnEngine {};
ON_EVERY_ENGINE(Octree);

TEST_P(Octree, MatchesARecursiveBuildOnRandomClumps) {
  for (const std::size_t count : {0, 1, 2, 32, 33, 65, 100, 500, 1000, 2000, 5000, 20000}) {
    SCOPED_TRACE(count);
    const TreeCopy tree(start(random_clumps(count, count), without_gravity()));
    expect_recursive_shape(tree);
    expect_consistent_links(tree);
    expect_true_geometry(tree);
  }
}

TEST_P(Octree, LeavesFillMostOfAWarp) {
  EXPECT_LT(start(generated("plummer", 20000), without_gravity()).report().leaves, 20000 / 20);
}

TEST_P(Octree, ADistantParticleLeavesTheOthersSortedInSpace) {
  Particles particles = generated("uniform", 5000);
  particles.position[0] = {1e9, 0, 0};
  const TreeCopy tree(start(particles, without_gravity()));
  expect_recursive_shape(tree);
  const double cloud_radius = length(tree.position[0] - tree.position[4998]) / 2;
  for (const Index leaf : tree.leaf_node) ASSERT_LT(tree.node[leaf].radius, 0.4 * cloud_radius);
}

TEST(Keys, InterleaveTheCoordinates) {
  const RootCube cube{{0, 0, 0}, 1};
  Dice dice(3);
  for (int trial = 0; trial < 1000; ++trial) {
    const Vector3d point = 0x1p20 * (dice.point() + Vector3d{1, 1, 1});
    Key expected = 0;
    for (unsigned bit = bits_per_axis; bit-- > 0;) {
      for (const double x : {point.x, point.y, point.z})
        expected = 2 * expected + (static_cast<Key>(x) >> bit & 1U);
    }
    ASSERT_EQ(cube.key_of(point), expected);
  }
}

TEST(Keys, RootCubeHoldsItsBounds) {
  Dice dice(4);
  for (int trial = 0; trial < 1000; ++trial) {
    const Vector3d low = 100.0 * dice.point();
    const Vector3d high = low + std::pow(1e6, dice.point().x) * (dice.point() + Vector3d{1, 1, 1});
    const RootCube cube = RootCube::around({low, high});
    ASSERT_EQ(minimum(cube.corner, low), cube.corner);
    ASSERT_LT((sim::Box<double>{cube.corner, high}.longest_side()) * cube.cells_per_length, 0x1p21);
  }
}

}  // namespace
}  // namespace starling::tests
