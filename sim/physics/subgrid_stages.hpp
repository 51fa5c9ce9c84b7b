// The stages in which gas cools, turns into stars and is heated by them.
#pragma once

#include <tuple>

#include "primitives/reduce/reduce.hpp"
#include "sim/physics/radiative_cooling.hpp"
#include "sim/physics/supernovae.hpp"
#include "sim/sph/hydrodynamics.hpp"

namespace starling::sim::detail {

struct ExactAccounts {
  const Accounts<float>* accounts;
  Subset active;

  STARLING_INLINE Accounts<ExactSum> operator[](Index place) const {
    const Accounts<float> own = accounts[active[place]];
    return {ExactSum::of(own.radiated), ExactSum::of(own.supernova_energy), ExactSum::of(own.stars_formed),
            ExactSum::of(own.star_formation_rate)};
  }
};

template <class Env>
class SubgridStages {
 public:
  SubgridStages(const Env& env, const Hydrodynamics<Env>& hydro, const Domain<Env>& domain,
                const ActiveSets<Env>& active, Ledger* ledger)
      : env_(env), hydro_(hydro), domain_(domain), active_(active), ledger_(ledger) {}

  void configure(const Settings& settings, FeatureSet features) {
    const auto source_of_table = [](const CoolingSettings& cooling) {
      return std::tie(cooling.kind, cooling.background, cooling.background_table, cooling.metal_table,
                      cooling.redshift);
    };
    if (!features.has(Feature::cooling)) {
      cells_ = {};
    } else if (cells_.size() == 0 ||
               source_of_table(settings.cooling) != source_of_table(settings_.cooling)) {
      const std::vector<CoolingCell> cells = CoolingTable::cells_for(settings.cooling);
      cells_ = {memory(), std::span(cells)};
    }
    settings_ = settings;
    has_stars_ = features.has(Feature::gas) && features.has(Feature::star_formation);
  }

  void add_stage_before_kick(StageList& list, const ParticleArrays& particles) {
    if (!has_stars_) return;
    list.add("aim supernovae", &StageTimes::subgrid, [this](const ParticleArrays& p) { aim(p); })
        .reads({"position", "velocity", "mass", "type", "level", "geometry", "gas bounds", "active leaves"})
        .changes({"supernova_delay", "blast", "neighbour_limit"})
        .borrows("steps of stars", {room_for(steps_of_stars_, particles.capacity)})
        .needs_other_ranks();
  }

  void add_stages_after_kick(StageList& list, const ParticleArrays& particles) {
    if (!has_stars_ && cells_.size() == 0) return;
    const ArrayNames for_cooling{"type",    "level",       "first_level",     "mass",
                                 "density", "metallicity", "active particles"};
    list.add("cool", &StageTimes::subgrid, [this](const ParticleArrays& p) { cool(p); })
        .reads(for_cooling)
        .changes({"internal_energy"})
        .borrows("accounts", {room_for(accounts_, particles.capacity), room_for(sum_, 1)});
    if (has_stars_) {
      list.add("gather supernovae", &StageTimes::subgrid,
               [this](const ParticleArrays& p) {
                 domain_.search(active_.leaves(), GatherSupernovae{supernovae(p)});
               })
          .reads({"position", "type", "level", "origin", "id", "blast", "smoothing_length", "geometry",
                  "gas bounds", "active leaves"})
          .changes({"velocity", "mass", "exact_mass", "metallicity", "internal_energy", "viscosity_alpha",
                    "gas_step", "step_bound", "accounts"})
          .needs_other_ranks();
    }
    list.add("form stars", &StageTimes::subgrid, [this](const ParticleArrays& p) { form_stars(p); })
        .reads(for_cooling)
        .reads({"origin", "id", "internal_energy"})
        .reads(has_stars_ ? ArrayNames{"steps of stars"} : ArrayNames{})
        .changes({"type", "mass", "exact_mass", "temperature", "star_formation_rate", "formation_time",
                  "supernova_delay", "blast", "step_bound", "accounts"});
    list.add("ledger", &StageTimes::subgrid, [this](const ParticleArrays& p) { settle(p); })
        .reads({"active particles"})
        .changes({"accounts"});
  }

  void cool(const ParticleArrays& particles) const {
    const Subset active = active_.particles();
    env_.executor().for_each(active.count, [active, cooling = cooling(particles)]
                             STARLING_DEVICE(Index place) { cooling.cool(active[place]); });
  }

  void form_stars(const ParticleArrays& particles) const {
    const Subset active = active_.particles();
    env_.executor().for_each(
        active.count, [active, cooling = cooling(particles), steps = has_stars_ ? steps_of_stars_ : nullptr,
                       form = StarFormation(shared(particles), settings_), blasts = supernovae(particles)]
        STARLING_DEVICE(Index place) {
          const Index i = active[place];
          cooling.store_temperature(i);
          if (steps == nullptr) return;
          tighten(form.gas.particles.step_bound[i], StepRule::courant, steps[i]);
          blasts.spend(i);
          form(i);
        });
  }

  void settle(const ParticleArrays& particles) const {
    const Subset active = active_.particles();
    primitives::reduce(ExactAccounts{accounts_, active}, active.count, sum_, Accounts<ExactSum>{},
                       primitives::Sum{}, env_);
    if (Ranks* const ranks = domain_.ranks()) {
      const Accounts<ExactSum> of_all = Communicator(*ranks).sum(downloaded(memory(), sum_));
      memory().upload(sum_, &of_all, sizeof(of_all));
    }
    env_.executor().for_each(
        1, [ledger = ledger_, sum = sum_, clock = shared(particles).gas.clock]
        STARLING_DEVICE(Index /*only*/) { ledger->enter(*sum, clock->next_tick() == 0); });
  }

 private:
  [[nodiscard]] primitives::Memory& memory() const { return env_.executor().memory(); }

  [[nodiscard]] Subgrid shared(const ParticleArrays& particles) const {
    return {hydro_.arrays_for(particles), accounts_, settings_.stars.seed};
  }
  [[nodiscard]] RadiativeCooling cooling(const ParticleArrays& particles) const {
    return {shared(particles), settings_, cells_.size() > 0 ? cells_.data() : nullptr};
  }
  [[nodiscard]] Supernovae supernovae(const ParticleArrays& particles) const {
    return {shared(particles), settings_};
  }

  void aim(const ParticleArrays& particles) const {
    if (!domain_.search(active_.leaves(), AimSupernovae{supernovae(particles), steps_of_stars_})) return;
    domain_.return_least(particles.neighbour_limit);
    domain_.return_stirs();
  }

  Env env_;
  const Hydrodynamics<Env>& hydro_;
  const Domain<Env>& domain_;
  const ActiveSets<Env>& active_;
  Ledger* ledger_;
  Settings settings_;
  bool has_stars_ = false;
  primitives::Buffer<CoolingCell> cells_;
  float* steps_of_stars_ = nullptr;
  Accounts<float>* accounts_ = nullptr;
  Accounts<ExactSum>* sum_ = nullptr;
};

}  // namespace starling::sim::detail
