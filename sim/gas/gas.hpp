// Smoothed particle hydrodynamics, on a tree that is already built.
#pragma once

#include <algorithm>

#include "sim/execution/borrowed.hpp"
#include "sim/gas/cpu_loops.hpp"
#include "sim/gas/neighbour_kernel.hpp"
#include "sim/gas/sinks.hpp"
#include "sim/tree/climb.hpp"

namespace starling::sim::detail {

/// Brings a particle from the middle of its step to the time of the positions.
struct PredictGas {
  GasArrays gas;
  Index* tickets;

  STARLING_DEVICE void operator()(Index i) const {
    if (i == 0) tickets[0] = tickets[1] = 0;
    const ParticleArrays& particles = gas.particles;
    const Vector3f offset = gas.tree.body[i].offset;
    if (!particles.is_gas(i)) {
      gas.place[i] = {offset, -1};
      return;
    }
    const GasFlow flow = particles.gas.flow[i];
    const float swelling = std::exp(flow.growth * gas.elapsed(i));
    const float h = swelling * particles.gas.smoothing_length[i];
    const GasMotion motion{
        vector_cast<float>(particles.velocity[i]) + gas.lead(i) * particles.gas.rates[i].acceleration,
        particles.mass[i]};
    if (!particles.is_active(i)) {
      const float density = particles.gas.density[i] / (swelling * swelling * swelling);
      gas.store_pressure(i, gas.sound_speed(i, density), density, particles.gas.tension[i], flow);
    }
    gas.place[i] = {offset, h * h};
    gas.motion[i] = motion;
    gas.limits.clear(i);
  }
};

/// Hands the new smoothing lengths to the neighbours, which the density pass could not while they were
/// reading, and finds each node's longest.
struct ReachVisitor {
  GasArrays gas;

  template <class Team>
  STARLING_INLINE void visit_leaf(const Team& team, Index node, Range particles) const {
    float largest = 0;
    team.template for_each<leaf_size>(particles, [&](Index particle, bool is_new) STARLING_INLINE_LAMBDA {
      if (!is_new) return;
      float& reach_squared = gas.place[particle].reach_squared;
      const float h = gas.particles.gas.smoothing_length[particle];
      if (reach_squared >= 0 && gas.particles.is_active(particle)) reach_squared = h * h;
      largest = maximum(largest, reach_squared);
    });
    store(team, node, largest);
  }

  template <class Team>
  STARLING_INLINE void visit_parent(const Team& team, Index node, Range children) const {
    float largest = 0;
    team.template for_each<most_children>(children, [&](Index child, bool /*is_new*/) STARLING_INLINE_LAMBDA {
      largest = maximum(largest, gas.reach_squared[child]);
    });
    store(team, node, largest);
  }

  template <class Team>
  STARLING_INLINE void store(const Team& team, Index node, float own) const {
    const float largest = team.combine(own, primitives::Max{});
    if (team.leads()) gas.reach_squared[node] = largest;
  }
};

template <class Env>
class Gas {
 public:
  /// `spent` must last from the sort to the next drift.
  Gas(const Env& env, const ParticleArrays& particles, const Timeline* timeline, std::span<std::byte> spent)
      : env_(env), per_particle_(env.executor().memory(), spent) {
    arrays_.particles = particles;
    arrays_.timeline = timeline;
    arrays_.place = per_particle_.allocate<GasPlace>(particles.size);
    arrays_.motion = per_particle_.allocate<GasMotion>(particles.size);
    arrays_.pressure = per_particle_.allocate<GasPressure>(particles.size);
    claims_ = per_particle_.allocate<Claim>(particles.size);
  }

  void configure(const Settings& settings, const ExternalField<float>* external, NeighbourLimits limits) {
    settings_ = settings;
    arrays_.external = external;
    arrays_.limits = limits;
    arrays_.box = PeriodicBox::from(settings.box);
    arrays_.kernel = KernelConstants::of(settings.gas);
    arrays_.thermodynamics = Thermodynamics(settings);
    arrays_.inverse_stiffness = 1 / arrays_.thermodynamics.stiffness();
    arrays_.spared_contraction = settings.gas.viscosity_floor < settings.gas.viscosity ? 1.0F / 3 : 0;
    arrays_.constant = static_cast<float>(settings.gravity.constant);
    arrays_.adapts_softening = settings.gravity.adaptive && settings.gravity.is_mutual();
    arrays_.inverse_least_support = Supports<float>::from(settings.gravity).inverse_of(ParticleType::gas);
  }

  void take_room(BorrowedArena& room, const TreeArrays& tree) {
    arrays_.tree = tree;
    arrays_.reach_squared = room.allocate<float>(tree.node_capacity);
    tickets_ = room.allocate<Index>(2);
  }

  void find_density(const Subset& leaves) {
    const GasSettings& gas = settings_.gas;
    const DensityPass pass{arrays_,
                           static_cast<float>(gas.neighbours) / arrays_.kernel.neighbours_per_weight(),
                           static_cast<float>(arrays_.box.shortest_period()),
                           {static_cast<float>(gas.viscosity_floor), static_cast<float>(gas.viscosity)}};
    env_.executor().for_each(arrays_.particles.size, PredictGas{arrays_, tickets_});
    run(pass, leaves, 0, gas_loops().density);
  }

  /// Must follow gravity and the external field, which it adds to the pressure's acceleration.
  void find_forces(const Subset& leaves) {
    const GasSettings& gas = settings_.gas;
    // Viscosity and conduction are diffusions, which a longer step would make unstable.
    const double courant = gas.courant / std::max({1.0, gas.viscosity / 2, gas.conduction});
    const ForcePass pass{
        arrays_, static_cast<float>(gas.conduction) * arrays_.thermodynamics.energy_per_speed_squared(),
        settings_.gravity.is_mutual() || settings_.external.is_present(), static_cast<float>(courant),
        static_cast<float>(settings_.time.accuracy)};
    climb(arrays_.tree, ReachVisitor{arrays_}, env_.executor());
    run(pass, leaves, 1, gas_loops().forces);
  }

  /// Must follow the closing kick.
  void feed_sinks(const Subset& active) {
    if (settings_.sinks.radius == 0) return;
    Sinks{arrays_, claims_, static_cast<float>(settings_.sinks.radius),
          static_cast<float>(settings_.sinks.density)}
        .form_and_feed(active, env_.executor());
  }

 private:
  template <class Pass>
  void run(const Pass& pass, [[maybe_unused]] const Subset& leaves, [[maybe_unused]] Index counter,
           [[maybe_unused]] void (*on_cpu)(const Pass&, Index)) {
    if constexpr (Env::cooperative) {
      env_.executor().launch(NeighbourKernel<Pass>{pass, leaves, tickets_ + counter},
                             simt::divide_up(arrays_.tree.leaf_capacity, NeighbourKernel<Pass>::warps));
    } else {
      env_.executor().for_each_task(arrays_.tree.leaves().value(),
                                    [&](Index leaf) { on_cpu(pass, arrays_.tree.leaf_node[leaf]); });
    }
  }

  Env env_;
  Settings settings_;
  BorrowedArena per_particle_;
  GasArrays arrays_{};
  Claim* claims_ = nullptr;
  Index* tickets_ = nullptr;
};

}  // namespace starling::sim::detail
