// The gravity and kernel formulas on their own, against integrals and direct sums.
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <vector>

#include "sim/gravity/fmm/multipole_power.hpp"
#include "sim/gravity/fmm/p2l.hpp"
#include "sim/gravity/fmm/softened_cloud.hpp"
#include "sim/gravity/pairs/pair_force.hpp"
#include "sim/neighbours/smoothing_kernel.hpp"
#include "sim/tree/tree_arrays.hpp"
#include "tests/sim/systems.hpp"

namespace starling::tests {
namespace {

using namespace sim::detail;
using sim::Vector3f;
using sim::vector_cast;

template <class Function>
double integral(double from, double to, Function function) {
  constexpr int slices = 20000;
  double sum = 0;
  for (int slice = 0; slice < slices; ++slice) sum += function(from + (to - from) * (slice + 0.5) / slices);
  return sum * (to - from) / slices;
}

double shell_mass(double q) { return 32 * q * q * CubicSpline::at(static_cast<float>(q)).w; }

TEST(SmoothingKernel, HoldsUnitMassAndHasTheStatedSlopeAndWidth) {
  for (const auto kind : {sim::GasKernel::cubic, sim::GasKernel::wendland_c2, sim::GasKernel::wendland_c4}) {
    const KernelConstants constants = KernelConstants::of({.kernel = kind});
    with_shape(kind, [&](auto shape) {
      const auto moment = [&](int power) {
        return 4 * std::numbers::pi * constants.normalisation * integral(0, 2, [&](double q) {
                 return std::pow(q, power) * shape.at(static_cast<float>(q)).w;
               });
      };
      EXPECT_NEAR(moment(2), 1, 1e-6);
      EXPECT_NEAR(std::sqrt(moment(4) / 0.225), constants.width, 1e-4);
      for (const float q : {0.2F, 0.5F, 0.8F, 1.3F}) {
        const double rise = integral(0, q, [&](double x) { return shape.at(static_cast<float>(x)).slope; });
        EXPECT_NEAR(shape.at(q).w, 1 + rise, 1e-6);
      }
    });
  }
}

TEST(Softening, IsTheFieldOfTheSplineDensity) {
  constexpr double h = 0.3;
  for (const double u : {0.0, 0.1, 0.49, 0.51, 0.9, 1.0, 3.0}) {
    const double r = u * h;
    GravityField<double> field{};
    add_softened(field, {r, 0, 0}, r * r, 2.0, 1 / h);
    const double inside = u > 0 ? integral(0, u, shell_mass) / r : 0;
    const double outside = integral(u, 3, [](double q) { return shell_mass(q) / q; }) / h;
    EXPECT_NEAR(field.acceleration.x, u > 0 ? 2 * inside / r : 0, 1e-4) << u;
    EXPECT_NEAR(field.potential, -2 * (inside + outside), 1e-5) << u;
    if (u < 0.5) continue;
    GravityField<double> shell{};
    add_outside_core(shell, {r, 0, 0}, 2.0, 1 / h);
    EXPECT_NEAR(shell.acceleration.x, 2 * inside / r, 1e-4) << u;
    EXPECT_NEAR(shell.potential, -2 * (inside + outside), 1e-5) << u;
  }
}

TEST(Softening, HasPlummersCentralPotential) {
  GravityField<double> field{};
  add_softened(field, {}, 0.0, 1.0,
               Supports<double>::from(softened(0.25).gravity).inverse_of(ParticleType::star));
  EXPECT_NEAR(field.potential, -1 / 0.25, 1e-12);
}

/// Bodies inside the unit sphere, with their centre of mass at the origin.
std::vector<Body> clump(std::uint64_t seed) {
  Dice dice(seed);
  std::vector<Body> bodies;
  for (int pair = 0; pair < 5; ++pair) {
    const Vector3f offset = vector_cast<float>(0.57 * dice.point());
    const auto ratio = static_cast<float>(0.2 + 0.7 * dice.fraction());
    bodies.push_back({offset, ratio});
    bodies.push_back({-ratio * offset, 1});
  }
  return bodies;
}

MultipoleSum sum_of(const std::vector<Body>& bodies) {
  MultipoleSum sum;
  for (const Body& body : bodies) sum.add_p2m(body.offset, body.mass);
  return sum;
}

Multipole<float> multipole_of(const std::vector<Body>& bodies) { return sum_of(bodies).result(); }

TEST(Expansion, ErrorFallsAtItsOrder) {
  const std::vector<Body> bodies = clump(1);
  const Vector3f offset{0.5F, -0.6F, 0.4F};
  const auto error_at = [&](float distance) {
    const Vector3f apart = distance * Vector3f{0.48F, 0.6F, -0.64F};
    Local<float> local{};
    add_m2l<expansion_order>(local, 1.0F, multipole_of(bodies), 1.0F, apart);
    GravityField<float> field{};
    add_local(field, l2l<1>(local, 1, offset, 0));

    GravityField<double> exact{};
    for (const Body& body : bodies) {
      const Vector3d to_source = vector_cast<double>(body.offset - offset) - vector_cast<double>(apart);
      add_newtonian<double>(exact, to_source, dot(to_source, to_source), body.mass);
    }
    EXPECT_NEAR(field.potential / exact.potential, 1, std::pow(1.5 / distance, expansion_order));
    return length(vector_cast<double>(field.acceleration) - exact.acceleration) / length(exact.acceleration);
  };
  EXPECT_NEAR(std::log2(error_at(4) / error_at(8)), expansion_order, 0.5);
}

TEST(SoftenedCloud, HasItsNodesMassCentreAndSecondMoments) {
  // In a ball, on a plane and on a line, which lie askew or along the axes.
  for (const Vector3f& shape : {Vector3f{1, 1, 1}, Vector3f{1, 1, 0}, Vector3f{0, 1, 0}, Vector3f{0, 0, 0}}) {
    for (const float shear : {0.0F, 1e-3F, 0.4F}) {
      std::vector<Body> bodies = clump(3);
      for (Body& body : bodies) {
        const Vector3f flat{shape.x * body.offset.x, shape.y * body.offset.y, shape.z * body.offset.z};
        body.offset = flat + shear * Vector3f{flat.y, 0, flat.x + flat.y};
      }
      const MultipoleSum node = sum_of(bodies);
      MultipoleSum cloud;
      for (Index point = 0; point < cloud_points; ++point) {
        const Body body = cloud_point(node.result(), node.zz_moment(), 1, point);
        cloud.add_p2m(body.offset, body.mass);
      }
      const float mass = node.result()[0];
      for (int term = 0; term < harmonic_terms(2); ++term)
        EXPECT_NEAR(cloud.result()[term], node.result()[term], 1e-5 * mass) << term;
      EXPECT_NEAR(cloud.zz_moment(), node.zz_moment(), 1e-5 * mass);
    }
  }
}

TEST(P2l, ErrorFallsAtItsOrderInsideTheSofteningAndBeyond) {
  // The spline is one polynomial throughout each leaf, or else has only four continuous derivatives there.
  for (const auto& [distance, order] :
       {std::pair{0.0F, 4}, {0.25F, 5}, {0.5F, 4}, {0.75F, 5}, {1.0F, 4}, {1.5F, 5}}) {
    const Vector3f from_source = distance * Vector3f{0.48F, 0.6F, -0.64F};
    const auto error_at = [&](float radius) {
      Local<float> local{};
      SoftenedLocal<float> softened{};
      if (from_source.x > 0.48F) {
        add_p2l(local, radius, from_source, 3.0F);
      } else {
        add_p2l(local, softened, radius, from_source, 3.0F, 1.0F);
      }
      Dice dice(4);
      double error = 0;
      for (int trial = 0; trial < 200; ++trial) {
        const Vector3f offset = radius * vector_cast<float>(0.57 * dice.point());
        GravityField<float> field{};
        add_local(field, l2l<1>(local, radius, offset, 0));
        add_softened_l2p(field, softened, radius, offset);
        GravityField<double> exact{};
        const Vector3d to_source = -vector_cast<double>(from_source) - vector_cast<double>(offset);
        add_softened(exact, to_source, dot(to_source, to_source), 3.0, 1.0);
        EXPECT_NEAR(field.potential / exact.potential, 1,
                    6.4 * std::pow(radius, 5));  // the spline's own last term
        error += length(vector_cast<double>(field.acceleration) - exact.acceleration);
      }
      return error;
    };
    EXPECT_NEAR(std::log2(error_at(0.24F) / error_at(0.12F)), order, 0.5) << from_source.x / 0.48F;
  }
}

TEST(Expansion, MovingAMultipoleLosesNothing) {
  std::vector<Body> bodies = clump(2);
  const Vector3f offset{0.3F, -0.2F, 0.4F};
  MultipoleSum moved;
  moved.add_m2m(offset, 0.4F, multipole_of(bodies), sum_of(bodies).zz_moment());
  for (Body& body : bodies) body.offset = offset + 0.4F * body.offset;
  for (int term = 0; term < harmonic_terms(multipole_order); ++term) {
    EXPECT_NEAR(moved.result()[term], multipole_of(bodies)[term], 2e-6) << term;
  }
  EXPECT_NEAR(moved.zz_moment(), sum_of(bodies).zz_moment(), 2e-6);
}

TEST(Expansion, MovingALocalExpansionLosesNothing) {
  Dice dice(5);
  Local<float> local;
  for (float& term : local.terms) term = static_cast<float>(dice.point().x);
  const Vector3f child{0.6F, -0.8F, 0.4F};
  const Vector3f point{-0.2F, 0.3F, 0.5F};
  const auto in_two_moves = l2l<1>(l2l<expansion_order>(local, 2, child, 0.7F), 0.7F, point, 0);
  const auto in_one = l2l<1>(local, 2, child + point, 0);
  for (int term = 0; term < 4; ++term) EXPECT_NEAR(in_two_moves[term], in_one[term], 2e-6);
}

TEST(Expansion, PowerOfALoneMassIsItsDistanceToTheOrder) {
  Dice dice(6);
  for (int trial = 0; trial < 20; ++trial) {
    const Vector3f offset = vector_cast<float>(dice.point());
    const Multipole<float> multipole = multipole_of({{offset, 3}});
    EXPECT_NEAR(relative_power<2>(multipole) / std::pow(length(offset), 2), 1, 1e-4);
    EXPECT_NEAR(relative_power<3>(multipole) / std::pow(length(offset), 3), 1, 1e-4);
    EXPECT_NEAR(relative_power<4>(multipole) / std::pow(length(offset), 4), 1, 1e-4);
  }
}

}  // namespace
}  // namespace starling::tests
