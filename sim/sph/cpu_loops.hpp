// The hot loops that the gas needs on the CPU. sim/lanes provides them.
#pragma once

#include <tuple>

#include "sim/sph/density_pass.hpp"
#include "sim/sph/force_pass.hpp"
#include "sim/sph/interfaces.hpp"

namespace starling::sim::detail {

template <class Pass>
using LoopOverLeaf = void (*)(const Pass&, Index leaf);

template <class... Passes>
struct LoopsOf {
  std::tuple<LoopOverLeaf<Passes>...> loops;

  /// `Run::loop` is a template with a loop for any pass.
  template <class Run>
  static constexpr LoopsOf from() noexcept {
    return {{Run::template loop<Passes>...}};
  }

  template <class Pass>
  [[nodiscard]] LoopOverLeaf<Pass> of() const {
    return std::get<LoopOverLeaf<Pass>>(loops);
  }
};

using GasLoops =
    LoopsOf<DensityPass, ImbalancePass, BlendPass, ForcePass<ForceKind::plain>, ForcePass<ForceKind::matrix>,
            ForcePass<ForceKind::materials>, ForcePass<ForceKind::viscous>>;

const GasLoops& gas_loops();

}  // namespace starling::sim::detail
