// The stages of smoothed particle hydrodynamics, on a tree that is already built.
#pragma once

#include <algorithm>

#include "sim/domains/domain.hpp"
#include "sim/neighbours/neighbour_kernel.hpp"
#include "sim/sph/approach.hpp"
#include "sim/sph/cpu_loops.hpp"
#include "sim/sph/disc_viscosity.hpp"
#include "sim/sph/neighbour_demand.hpp"
#include "sim/sph/prediction.hpp"
#include "sim/sph/uploaded_materials.hpp"
#include "sim/tree/active_sets.hpp"
#include "sim/tree/upsweep.hpp"

namespace starling::sim::detail {

template <class Env>
class Hydrodynamics {
 public:
  Hydrodynamics(const Env& env, const TreeArrays& tree, const Domain<Env>& domain,
                const ActiveSets<Env>& active, const Clock* clock)
      : env_(env), tree_(tree), domain_(domain), active_(active) {
    gas_.clock = clock;
  }

  /// They follow gravity and the external field, which the force pass adds to the gas's acceleration.
  void add_stages(StageList& list, const ParticleArrays& particles, const Settings& settings) {
    configure(settings);
    const ArrayNames for_prediction = GasArrays::for_prediction();
    const ArrayNames from_density{"smoothing_length", "density", "h_growth",        "divergence",
                                  "viscosity_alpha",  "balsara", "grad_h_pressure", "grad_h_softening"};
    const Index capacity = particles.capacity;
    list.add("predict gas", &StageTimes::gas_density, [this](const ParticleArrays& p) { predict(p); })
        .reads(for_prediction)
        .reads({"numbers of candidates"})
        .writes({"pressure", "sound_speed", "neighbour_limit"})
        .borrows("gas sources", {room_for(gas_.search.place, capacity), room_for(gas_.motion, capacity),
                                 room_for(gas_.thermal, capacity), room_for(tickets_, passes)});
    list.add("density", &StageTimes::gas_density, [this](const ParticleArrays& p) { find_density(p); })
        .reads(for_prediction)
        .reads({"active leaves"})
        .changes(from_density)
        .changes(
            {"internal_energy", "pressure", "sound_speed", "lacks_neighbours", "gradients", "gas sources"})
        .needs_other_ranks();
    if (particles.features.has(Feature::interfaces)) add_interface_stages(list);
    if (has_materials()) {
      list.add("materials", &StageTimes::gas_density,
               [this](const ParticleArrays& p) { publish_materials(p); })
          .reads(for_prediction)
          .reads({"active particles"})
          .changes({"pressure", "sound_speed", "gas sources"});
    }
    if (particles.features.has(Feature::disc_viscosity)) {
      list.add("disc viscosity", &StageTimes::gas_forces,
               [this](const ParticleArrays& p) { find_disc_viscosity(p); })
          .reads({"position", "type", "gravity", "external", "pressure", "density", "active particles"})
          .changes({"kinematic_viscosity"});
    }
    list.add("gas forces", &StageTimes::gas_forces, [this](const ParticleArrays& p) { find_forces(p); })
        .reads(for_prediction)
        .reads({"external", "sink_radius", "blast", "gradients", "kinematic_viscosity", "active leaves"})
        .changes({"gravity", "internal_energy", "gas_acceleration", "heating", "gas_step", "neighbour_limit",
                  "gas sources"})
        .borrows("reach of nodes", {room_for(gas_.search.reach_squared, tree_.node_capacity)})
        .borrows("gas bounds", {room_for(gas_.bounds, tree_.node_capacity)})
        .needs_other_ranks();
    if (tree_.coasting.gate != nullptr)
      list.carried.insert(list.carried.end(), {"neighbour_limit", "reach of nodes", "gas bounds"});
  }

  void add_step_limit(StageList& list) {
    list.add("approaching gas", &StageTimes::step_limits, [this](const ParticleArrays& p) { limit_steps(p); })
        .reads(GasArrays::for_prediction())
        .reads({"gas_step", "gas sources", "gas bounds", "active leaves"})
        .changes({"step_bound"})
        .needs_other_ranks();
  }

  /// The closing kick changes the energy, and so the pressure.
  void add_stage_after_kick(StageList& list) {
    if (!gas_.thermodynamics.evolves_energy()) return;
    list.add("equation of state", &StageTimes::integrate,
             [this](const ParticleArrays& p) { has_materials() ? update_materials(p) : update_state(p); })
        .reads({"type", "internal_energy", "density", "smoothing_length", "material", "active particles"})
        .changes({"pressure", "sound_speed"})
        .changes(has_materials() ? ArrayNames{"temperature"} : ArrayNames{});
  }

  [[nodiscard]] GasArrays arrays_for(const ParticleArrays& particles) const {
    GasArrays arrays = gas_;
    arrays.particles = particles;
    arrays.search.tree = tree_;
    arrays.search.has_sources = tree_.has_gas;
    return arrays;
  }

  void predict(const ParticleArrays& particles) const {
    const LiveParticles live = active_.live(particles);
    env_.executor().for_each(live.slots, [live, predict_gas = PredictGas{arrays_for(particles)},
                                          tickets = tickets_] STARLING_DEVICE(Index slot) {
      for (Index pass = 0; pass < passes && slot == 0; ++pass) tickets[pass] = 0;
      if (const Index i = live[slot]; i != no_node) predict_gas(i);
    });
    if (!has_materials()) return;
    env_.executor().for_each(live.slots, [live, gas = arrays_for(particles), materials = materials_.set()]
                             STARLING_DEVICE(Index slot) {
                               if (const Index i = live[slot]; i != no_node && gas.particles.is_gas(i))
                                 materials.publish(gas, i, gas.predicted_density(i));
                             });
  }

  void publish_materials(const ParticleArrays& particles) const {
    const Subset active = active_.particles();
    env_.executor().for_each(active.count, [active, gas = arrays_for(particles), materials = materials_.set()]
                             STARLING_DEVICE(Index place) {
                               if (const Index i = active[place]; gas.particles.is_gas(i))
                                 materials.publish(gas, i, gas.particles.density[i]);
                             });
  }

  void update_materials(const ParticleArrays& particles) const {
    const Subset active = active_.particles();
    env_.executor().for_each(active.count, [active, gas = arrays_for(particles),
                                            materials = materials_.set()] STARLING_DEVICE(Index place) {
      const Index i = active[place];
      if (!gas.particles.is_gas(i)) return;
      const auto energy = static_cast<float>(gas.particles.internal_energy[i]);
      gas.store(i, materials.at(gas.particles.material[i], gas.particles.density[i], energy));
      gas.particles.temperature[i] =
          materials.temperature(gas.particles.material[i], gas.particles.density[i], energy);
    });
  }

  void update_state(const ParticleArrays& particles) const {
    const Subset active = active_.particles();
    env_.executor().for_each(
        active.count, [active, gas = arrays_for(particles)] STARLING_DEVICE(Index place) {
          const Index i = active[place];
          if (!gas.particles.is_gas(i)) return;
          const auto energy = static_cast<float>(gas.particles.internal_energy[i]);
          gas.store(i, gas.state_of(energy, gas.particles.density[i], gas.particles.smoothing_length[i], {}));
        });
  }

 private:
  /// Each neighbour pass of a substep has a ticket.
  enum Ticket : std::uint8_t { density, imbalance, blend, forces, passes };

  [[nodiscard]] bool has_materials() const { return settings_.gas.eos == EquationOfState::materials; }

  void add_interface_stages(StageList& list) {
    const auto add = [&](const char* name, const ArrayNames& changed, auto work) {
      list.add(name, &StageTimes::gas_density, work)
          .reads(GasArrays::for_prediction())
          .reads({"interface_state", "active leaves"})
          .changes(changed)
          .changes({"gas sources"})
          .needs_other_ranks();
    };
    add("find interfaces", {"interface_state"}, [this](const ParticleArrays& p) {
      run(ImbalancePass{{arrays_for(p), materials_.set()},
                        ImbalancePass::sensitivity_for(settings_.gas.neighbours)},
          imbalance);
    });
    add("correct densities", {"density"},
        [this](const ParticleArrays& p) { run(BlendPass{{arrays_for(p), materials_.set()}}, blend); });
  }

  void find_disc_viscosity(const ParticleArrays& particles) const {
    const Subset active = active_.particles();
    env_.executor().for_each(active.count,
                             FindDiscViscosity{arrays_for(particles), active, settings_.external.centre,
                                               static_cast<float>(settings_.gas.disc_alpha)});
  }

  void configure(const Settings& settings) {
    settings_ = settings;
    materials_.configure(settings, env_.executor().memory());
    gas_.largest_h = settings.gas.max_smoothing_length > 0
                         ? static_cast<float>(settings.gas.max_smoothing_length)
                         : infinity;
    gas_.search.box = PeriodicBox::from(settings.box);
    // The Courant condition lets ln h grow by 2 C / 3 in a step.
    gas_.search.most_swelling = static_cast<float>(std::exp(4 * settings.gas.courant / 3));
    gas_.kernel = KernelConstants::of(settings.gas);
    gas_.thermodynamics = Thermodynamics(settings);
    gas_.pressure_floor = PressureFloor::of(settings);
    gas_.least_viscosity =
        settings.gas.scheme == GasScheme::matrix
            ? static_cast<float>(std::min(settings.gas.viscosity_floor, settings.gas.viscosity))
            : 0;
    gas_.contraction_per_convergence = settings.gas.viscosity_floor < settings.gas.viscosity ? 1.0F / 3 : 0;
    gas_.G = static_cast<float>(settings.gravity.constant);
    gas_.adapts_softening = settings.gravity.adaptive && settings.gravity.is_mutual();
    gas_.inverse_least_support = Supports<float>::from(settings.gravity).inverse_of(ParticleType::gas);
    gas_.sink_radius = static_cast<float>(settings.sinks.radius);
  }

  void limit_steps(const ParticleArrays& particles) const {
    // A half by default, which among neighbours is well above the Courant step.
    const double share = std::min(0.5, settings_.gas.courant / 0.3);
    domain_.search(
        active_.leaves(),
        Approach{arrays_for(particles), static_cast<float>(share),
                 settings_.cosmology.expands() ? infinity : static_cast<float>(longest_step(settings_.time)),
                 !settings_.time.may_use_levels()});
  }

  void find_density(const ParticleArrays& particles) const {
    const GasSettings& gas = settings_.gas;
    const DensityPass pass{arrays_for(particles),
                           gas_.kernel.weight_of(gas.neighbours),
                           static_cast<float>(gas_.search.box.shortest_period()),
                           {static_cast<float>(gas.viscosity_floor), static_cast<float>(gas.viscosity)}};
    run(pass, density);
  }

  void find_forces(const ParticleArrays& particles) const {
    if (has_materials()) return find_forces<ForceKind::materials>(particles);
    if (settings_.gas.disc_alpha > 0) return find_forces<ForceKind::viscous>(particles);
    settings_.gas.scheme == GasScheme::matrix ? find_forces<ForceKind::matrix>(particles)
                                              : find_forces<ForceKind::plain>(particles);
  }

  template <ForceKind kind>
  void find_forces(const ParticleArrays& particles) const {
    const GasSettings& gas = settings_.gas;
    // Viscosity and conduction are diffusions, which a longer step would make unstable.
    const double courant = gas.courant / std::max({1.0, gas.viscosity / 2, gas.conduction});
    const bool limits_conduction =
        settings_.cooling.is_on() || particles.features.has(Feature::star_formation);
    const ForcePass<kind> pass{
        arrays_for(particles),
        static_cast<float>(gas.conduction) * gas_.thermodynamics.energy_per_speed_squared(),
        settings_.gravity.is_mutual() || settings_.external.is_present(),
        static_cast<float>(courant),
        limits_conduction ? static_cast<float>(1 / std::max(gas.viscosity, 0.01)) : 0,
        static_cast<float>(gas.spacings_in_reach()),
        materials_.set()};
    domain_.upsweep(ReachVisitor{pass.gas});
    if (!run(pass, forces)) return;
    domain_.return_least(particles.neighbour_limit);
    domain_.return_stirs();
  }

  /// Returns as `Domain::import_for` does.
  template <class Pass>
  bool run(const Pass& pass, Ticket number) const {
    if (!domain_.import_for(NeighbourDemand<Pass>{pass})) return false;
    Index* const ticket = tickets_ + number;
    if (domain_.ranks() != nullptr)
      env_.executor().memory().clear(ticket, sizeof(Index));  // it may be a second try
    run_pass(pass, active_.leaves(), settings_.gas.neighbours * pass.gas.particles.capacity, {ticket},
             gas_loops().of<Pass>(), env_.executor());
    return true;
  }

  Env env_;
  const TreeArrays& tree_;
  const Domain<Env>& domain_;
  const ActiveSets<Env>& active_;
  Settings settings_;
  GasArrays gas_{};
  UploadedMaterials materials_;
  Index* tickets_ = nullptr;
};

}  // namespace starling::sim::detail
