#include "sim/scene/keys/parameters.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <stdexcept>
#include <type_traits>

#include "sim/units/quantity.hpp"

#include "sim/scene/gas_quantities.hpp"

namespace starling::sim {
namespace {

constexpr ValueRange not_negative{.lowest = 0};
constexpr ValueRange above_zero{.lowest = std::numeric_limits<double>::min()};

constexpr std::array<std::string_view, 2> truth_names{"false", "true"};
constexpr std::array<std::string_view, 3> method_names{"tree", "direct", "none"};
constexpr std::array<std::string_view, 3> eos_names{"ideal", "isothermal", "barotropic"};
constexpr std::array<std::string_view, 3> kernel_names{"cubic", "wendland-c2", "wendland-c4"};
constexpr std::array<std::string_view, 3> layout_names{"cubic", "close-packed", "glass"};
constexpr std::array<std::string_view, 4> colour_names{"embers", "ocean", "dusk", "grey"};
constexpr std::array<std::string_view, 2> orbit_centre_names{"components", "external"};

constexpr std::array table{
    Parameter{.key = "input.file",
              .field = [](SceneConfig& r) -> KeyValue { return &r.input_file; },
              .chosen_default = "none",
              .help = "The particle file to start from, relative to the scene file."},
    Parameter{.key = "input.columns",
              .field = [](SceneConfig& r) -> KeyValue { return &r.input_columns; },
              .chosen_default = "from the header",
              .help = "The names of a text table's columns, such as id,mass,x,y,z,vx,vy,vz. One called skip "
                      "is not read."},
    Parameter{.key = "input.skip_rows",
              .field = [](SceneConfig& r) -> KeyValue { return &r.skip_rows; },
              .range = {.lowest = 0, .highest = 1e9},
              .help = "The lines at the top of a text table that are not read."},
    Parameter{.key = "input.drop_massless_gas",
              .field = [](SceneConfig& r) -> KeyValue { return &r.drops_massless_gas; },
              .range = {.lowest = 0, .highest = 1},
              .names = truth_names,
              .help = "Whether gas with no mass is left out. Otherwise the file is refused."},
    Parameter{.key = "input.molecular_weight",
              .field = [](SceneConfig& r) -> KeyValue { return &r.molecular_weight; },
              .unit = "proton masses",
              .range = {.lowest = 0.1, .highest = 100},
              .chosen_default = "none",
              .help = "Turns a Tipsy file's temperatures, in kelvin, into internal energies."},
    Parameter{.key = "generate.model",
              .field = [](SceneConfig& r) -> KeyValue { return &r.model; },
              .chosen_default = "none",
              .help = "The model to make particles from, in place of a file."},
    Parameter{.key = "generate.count",
              .field = [](SceneConfig& r) -> KeyValue { return &r.request.count; },
              .range = {.lowest = 1, .highest = most_particles},
              .help = "The number of particles to make."},
    Parameter{.key = "generate.seed",
              .field = [](SceneConfig& r) -> KeyValue { return &r.request.seed; },
              .range = {.lowest = 0, .highest = 1e15},
              .help = "Picks the random sample."},
    Parameter{.key = "generate.mass",
              .field = [](SceneConfig& r) -> KeyValue { return &r.request.mass; },
              .unit = "mass",
              .range = not_negative,
              .help = "The mass of a sphere or cube. Zero makes tracers."},
    Parameter{.key = "generate.radius",
              .field = [](SceneConfig& r) -> KeyValue { return &r.request.radius; },
              .unit = "length",
              .range = above_zero,
              .help = "A sphere's scale radius, or half the side of the cube."},
    Parameter{.key = "generate.type",
              .field = [](SceneConfig& r) -> KeyValue { return &r.request.type; },
              .range = {.lowest = 1, .highest = 5},
              .names = type_names,
              .help = "The type of the particles, which decides their softening and colour."},
    Parameter{.key = "generate.cut",
              .field = [](SceneConfig& r) -> KeyValue { return &r.request.cut; },
              .unit = "scale radii",
              .range = {.lowest = 2, .highest = 1e4},
              .help = "Where a Hernquist sphere ends."},
    Parameter{.key = "generate.W0",
              .field = [](SceneConfig& r) -> KeyValue { return &r.request.central_depth; },
              .range = {.lowest = 0.5, .highest = 16},
              .help = "The depth of a King model's centre. A deeper one is more concentrated."},
    Parameter{.key = "generate.across",
              .field = [](SceneConfig& r) -> KeyValue { return &r.request.grid.across; },
              .range = {.lowest = 4, .highest = 1000000},
              .chosen_default = "from the count",
              .help = "The particles per unit length of a gas problem in a box, in place of the count."},
    Parameter{.key = "generate.layers",
              .field = [](SceneConfig& r) -> KeyValue { return &r.request.grid.layers; },
              .range = {.lowest = 1, .highest = 1024},
              .help = "The thickness of a slab or a tube, in particle spacings."},
    Parameter{.key = "generate.layout",
              .field = [](SceneConfig& r) -> KeyValue { return &r.request.grid.layout; },
              .range = {.lowest = 0, .highest = 2},
              .names = layout_names,
              .help = "How gas particles lie at the start."},
    Parameter{.key = "generate.planet",
              .field = [](SceneConfig& r) -> KeyValue { return &r.request.planet; },
              .range = {.lowest = 0, .highest = 0.1},
              .help = "The mass of the planet in a disc, relative to its star."},
    Parameter{.key = "generate.gas",
              .field = [](SceneConfig& r) -> KeyValue { return &r.request.galaxy.gas_share; },
              .range = {.lowest = 0, .highest = 1},
              .help = "The share of a galaxy's disc that is gas."},
    Parameter{.key = "generate.disc.mass",
              .field = [](SceneConfig& r) -> KeyValue { return &r.request.galaxy.disc.mass; },
              .unit = "mass",
              .range = above_zero,
              .help = "The mass of a galaxy's disc."},
    Parameter{.key = "generate.disc.radius",
              .field = [](SceneConfig& r) -> KeyValue { return &r.request.galaxy.disc.scale; },
              .unit = "length",
              .range = above_zero,
              .help = "Its exponential scale length."},
    Parameter{.key = "generate.disc.height",
              .field = [](SceneConfig& r) -> KeyValue { return &r.request.galaxy.disc.thickness; },
              .unit = "length",
              .range = above_zero,
              .help = "Its sech^2 scale height, from 0.01 to 1 times the scale length."},
    Parameter{.key = "generate.disc.toomre_q",
              .field = [](SceneConfig& r) -> KeyValue { return &r.request.galaxy.disc.toomre_q; },
              .range = {.lowest = 0.1, .highest = 5},
              .help = "Its Toomre Q at every radius. Below 1 it breaks up."},
    Parameter{.key = "generate.bulge.mass",
              .field = [](SceneConfig& r) -> KeyValue { return &r.request.galaxy.bulge.mass; },
              .unit = "mass",
              .range = not_negative,
              .help = "The mass of a galaxy's bulge. Zero leaves it out."},
    Parameter{.key = "generate.bulge.radius",
              .field = [](SceneConfig& r) -> KeyValue { return &r.request.galaxy.bulge.scale; },
              .unit = "length",
              .range = above_zero,
              .help = "Its Hernquist scale radius."},
    Parameter{.key = "generate.bulge.taper",
              .field = [](SceneConfig& r) -> KeyValue { return &r.request.galaxy.bulge.taper; },
              .unit = "scale radii",
              .range = {.lowest = 1, .highest = 100},
              .help = "Where its density is cut by a factor of e."},
    Parameter{.key = "generate.halo.mass",
              .field = [](SceneConfig& r) -> KeyValue { return &r.request.galaxy.halo.mass; },
              .unit = "mass",
              .range = not_negative,
              .help = "The mass of a galaxy's halo. Zero leaves it out."},
    Parameter{.key = "generate.halo.radius",
              .field = [](SceneConfig& r) -> KeyValue { return &r.request.galaxy.halo.scale; },
              .unit = "length",
              .range = above_zero,
              .help = "Its Hernquist scale radius."},
    Parameter{.key = "generate.halo.taper",
              .field = [](SceneConfig& r) -> KeyValue { return &r.request.galaxy.halo.taper; },
              .unit = "scale radii",
              .range = {.lowest = 1, .highest = 100},
              .help = "Where its density is cut by a factor of e."},
    Parameter{.key = "place.position",
              .field = [](SceneConfig& r) -> KeyValue { return &r.place.centre.position; },
              .unit = "length",
              .chosen_default = "as it is",
              .help = "Where the centre of mass goes."},
    Parameter{.key = "place.velocity",
              .field = [](SceneConfig& r) -> KeyValue { return &r.place.centre.velocity; },
              .unit = "velocity",
              .chosen_default = "as it is",
              .help = "The velocity of the centre of mass."},
    Parameter{.key = "place.rotation",
              .field = [](SceneConfig& r) -> KeyValue { return &r.place.rotation; },
              .unit = "degrees",
              .help = "Turns the particles about their centre of mass: about x, then y, then z."},
    Parameter{.key = "place.sink_radius",
              .field = [](SceneConfig& r) -> KeyValue { return &r.place.sink_radius; },
              .unit = "length",
              .range = above_zero,
              .chosen_default = "sinks.radius",
              .help = "The radius of these particles' sinks, where sinks.radius is above zero."},
    Parameter{.key = "place.orbit.around",
              .field = [](SceneConfig& r) -> KeyValue { return &r.place.around; },
              .range = {.lowest = 0, .highest = 1},
              .names = orbit_centre_names,
              .chosen_default = "components, if any",
              .help = "What the orbit is around: the components before this one, or the external field."},
    Parameter{.key = "place.orbit.pericentre",
              .field = [](SceneConfig& r) -> KeyValue { return &r.place.orbit.pericentre; },
              .unit = "length",
              .range = above_zero,
              .chosen_default = "none",
              .help = "The closest approach."},
    Parameter{.key = "place.orbit.eccentricity",
              .field = [](SceneConfig& r) -> KeyValue { return &r.place.orbit.eccentricity; },
              .range = not_negative,
              .help = "0 is a circle, 1 a parabola, and more a hyperbola."},
    Parameter{.key = "place.orbit.separation",
              .field = [](SceneConfig& r) -> KeyValue { return &r.place.orbit.separation; },
              .unit = "length",
              .range = above_zero,
              .chosen_default = "the apocentre",
              .help = "The distance at the start, on the way in."},
    Parameter{.key = "place.orbit.inclination",
              .field = [](SceneConfig& r) -> KeyValue { return &r.place.orbit.inclination; },
              .unit = "degrees",
              .help = "The tilt of the orbit from the xy plane. 180 runs clockwise."},
    Parameter{.key = "place.orbit.node",
              .field = [](SceneConfig& r) -> KeyValue { return &r.place.orbit.node; },
              .unit = "degrees",
              .help = "The angle from the x axis to where the orbit rises through the xy plane."},
    Parameter{.key = "place.orbit.argument",
              .field = [](SceneConfig& r) -> KeyValue { return &r.place.orbit.argument; },
              .unit = "degrees",
              .help = "The angle along the orbit from there to the pericentre."},
    Parameter{.key = "units.G",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.gravity.constant; },
              .unit = "length velocity^2 / mass",
              .range = not_negative,
              .chosen_default = "from the input",
              .help = "The gravitational constant. Zero turns gravity off."},
    Parameter{.key = "units.length",
              .field = [](SceneConfig& r) -> KeyValue { return &r.units.length; },
              .unit = "cm",
              .range = {.lowest = 1e-30, .highest = 1e60},
              .chosen_default = "from the input",
              .help = "What a length of 1 means. These three give G, and any two with G give the third."},
    Parameter{.key = "units.mass",
              .field = [](SceneConfig& r) -> KeyValue { return &r.units.mass; },
              .unit = "g",
              .range = {.lowest = 1e-30, .highest = 1e60},
              .chosen_default = "from the input",
              .help = "What a mass of 1 means."},
    Parameter{.key = "units.velocity",
              .field = [](SceneConfig& r) -> KeyValue { return &r.units.velocity; },
              .unit = "cm/s",
              .range = {.lowest = 1e-30, .highest = 1e60},
              .chosen_default = "from the input",
              .help = "What a velocity of 1 means. The unit of time is that of length over this."},
    Parameter{.key = "cosmology.comoving",
              .field = [](SceneConfig& r) -> KeyValue { return &r.comoving; },
              .range = {.lowest = 0, .highest = 1},
              .names = truth_names,
              .chosen_default = "from the input",
              .help = "Whether a file's coordinates are comoving. Such a file can be shown and converted, "
                      "but not run."},
    Parameter{
        .key = "gravity.softening",
        .field = [](SceneConfig& r) -> KeyValue { return &r.settings.gravity.softening; },
        .unit = "length",
        .range = not_negative,
        .chosen_default = "from the input",
        .help = "Plummer-equivalent softening. A pair is Newtonian beyond 2.8 times the larger of its two.",
        .one_for_all = true,
        .live = true},
    Parameter{.key = "gravity.accuracy",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.gravity.accuracy; },
              .range = {.lowest = 1e-5, .highest = 1e-2},
              .help = "The relative force error that 99% of the particles should stay below.",
              .live = true},
    Parameter{.key = "gravity.method",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.gravity.method; },
              .range = {.lowest = 0, .highest = 2},
              .names = method_names,
              .help = "How particles attract each other: by the tree, by the exact sum, or not at all.",
              .live = true},
    Parameter{.key = "gravity.adaptive",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.gravity.adaptive; },
              .range = {.lowest = 0, .highest = 1},
              .names = truth_names,
              .help = "Whether the softening between gas particles grows with their smoothing lengths."},
    Parameter{.key = "gas.eos",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.gas.eos; },
              .range = {.lowest = 0, .highest = 2},
              .names = eos_names,
              .help = "The equation of state."},
    Parameter{.key = "gas.gamma",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.gas.gamma; },
              .range = {.lowest = 1.0001, .highest = 10},
              .help = "The adiabatic index of the ideal gas.",
              .live = true},
    Parameter{.key = "gas.sound_speed",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.gas.sound_speed; },
              .unit = "velocity",
              .range = not_negative,
              .help = "Of isothermal gas, or of barotropic gas at low density."},
    Parameter{.key = "gas.sound_speed_slope",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.gas.sound_speed_slope; },
              .range = {.lowest = -2, .highest = 2},
              .help = "That speed is multiplied by the distance from external.centre to minus this power."},
    Parameter{.key = "gas.critical_density",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.gas.critical_density; },
              .unit = "mass / length^3",
              .range = not_negative,
              .help = "Where barotropic gas turns from isothermal to adiabatic."},
    Parameter{
        .key = "gas.cooling_beta",
        .field = [](SceneConfig& r) -> KeyValue { return &r.settings.gas.cooling_beta; },
        .range = not_negative,
        .help = "Ideal gas cools by a factor of e in this many radians of its orbit. Zero for no cooling."},
    Parameter{.key = "gas.kernel",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.gas.kernel; },
              .range = {.lowest = 0, .highest = 2},
              .names = kernel_names,
              .help = "The smoothing kernel."},
    Parameter{.key = "gas.neighbours",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.gas.neighbours; },
              .range = {.lowest = 16, .highest = 512},
              .chosen_default = "50, 100 or 200, by kernel",
              .help = "The kernel-weighted number of neighbours within a smoothing length.",
              .live = true},
    Parameter{.key = "gas.viscosity",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.gas.viscosity; },
              .range = {.lowest = 0, .highest = 10},
              .help = "The strength (alpha) that the viscosity reaches in shocks.",
              .live = true},
    Parameter{.key = "gas.viscosity_floor",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.gas.viscosity_floor; },
              .range = {.lowest = 0, .highest = 10},
              .help = "Its strength elsewhere. Setting both alike turns the switch off.",
              .live = true},
    Parameter{.key = "gas.conduction",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.gas.conduction; },
              .range = {.lowest = 0, .highest = 10},
              .help = "The strength of the artificial conduction that lets gases mix.",
              .live = true},
    Parameter{.key = "gas.courant",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.gas.courant; },
              .range = {.lowest = 0.001, .highest = 0.5},
              .help = "A step is at most twice this, times the smoothing length over the signal speed.",
              .live = true},
    Parameter{.key = "sinks.radius",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.sinks.radius; },
              .unit = "length",
              .range = not_negative,
              .help = "Particles of the sink type swallow gas within this distance. Zero for never."},
    Parameter{.key = "sinks.density",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.sinks.density; },
              .unit = "mass / length^3",
              .range = not_negative,
              .help = "Collapsing gas forms a sink above this density. Zero for never."},
    Parameter{.key = "sinks.merge",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.sinks.merge; },
              .range = {.lowest = 0, .highest = 1},
              .names = truth_names,
              .help = "Whether a sink swallows a lighter one that is bound to it, within its radius."},
    Parameter{.key = "time.accuracy",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.time.accuracy; },
              .range = {.lowest = 1e-6, .highest = 1},
              .help = "Scales the steps that gravity allows; methods.md has the rules.",
              .live = true},
    Parameter{.key = "time.max_step",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.time.max_step; },
              .unit = "time",
              .range = not_negative,
              .help = "The longest step. Zero sets no limit.",
              .live = true},
    Parameter{.key = "time.levels",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.time.levels; },
              .range = {.lowest = automatic_levels, .highest = most_time_levels},
              .word_for_zero = "auto",
              .help = "How many step lengths there are, each half of the last. With 1 all particles share a "
                      "step; auto takes as many as pay.",
              .live = true},
    Parameter{.key = "time.end",
              .field = [](SceneConfig& r) -> KeyValue { return &r.end_time; },
              .unit = "time",
              .chosen_default = "none",
              .help = "Where a run stops when it is given neither --until nor --steps."},
    Parameter{.key = "time.steps",
              .field = [](SceneConfig& r) -> KeyValue { return &r.end_step; },
              .range = {.lowest = 0, .highest = 1e15},
              .chosen_default = "none",
              .help = "The step at which it stops, in place of time.end."},
    Parameter{
        .key = "output.interval",
        .field = [](SceneConfig& r) -> KeyValue { return &r.output.interval; },
        .unit = "time",
        .range = not_negative,
        .help = "Snapshots fall on the multiples of this time. Zero writes only the first and last state."},
    Parameter{
        .key = "output.energy_tolerance",
        .field = [](SceneConfig& r) -> KeyValue { return &r.output.energy_tolerance; },
        .range = not_negative,
        .help = "A run that should keep its energy warns when that drifts by this share. Zero for never."},
    Parameter{.key = "output.molecular_weight",
              .field = [](SceneConfig& r) -> KeyValue { return &r.output.molecular_weight; },
              .unit = "proton masses",
              .range = {.lowest = 0, .highest = 100},
              .help = "Gives the temperatures in snapshots, where the scene has units. Zero writes none."},
    Parameter{.key = "checkpoint.interval",
              .field = [](SceneConfig& r) -> KeyValue { return &r.output.checkpoint_seconds; },
              .unit = "s",
              .range = not_negative,
              .help = "The wall-clock time between checkpoints. Zero writes one only when the run stops."},
    Parameter{.key = "picture.stars",
              .field = [](SceneConfig& r) -> KeyValue { return &r.picture.stars; },
              .range = {.lowest = 0, .highest = 1},
              .names = truth_names,
              .help = "Whether stars are drawn."},
    Parameter{.key = "picture.dark_matter",
              .field = [](SceneConfig& r) -> KeyValue { return &r.picture.dark_matter; },
              .range = {.lowest = 0, .highest = 1},
              .names = truth_names,
              .help = "Whether dark matter is drawn."},
    Parameter{.key = "picture.gas",
              .field = [](SceneConfig& r) -> KeyValue { return &r.picture.gas; },
              .range = {.lowest = 0, .highest = 1},
              .names = truth_names,
              .help = "Whether gas is drawn."},
    Parameter{.key = "picture.brightness",
              .field = [](SceneConfig& r) -> KeyValue { return &r.picture.brightness; },
              .range = {.lowest = 0.01, .highest = 100},
              .help = "Multiplies the automatic exposure of stars and dark matter."},
    Parameter{.key = "picture.quantity",
              .field = [](SceneConfig& r) -> KeyValue { return &r.picture.quantity; },
              .range = {.lowest = 0, .highest = detail::gas_quantities.size() - 1},
              .names = detail::gas_quantity_names,
              .help = "What the colour of gas shows: its mass per area, or a mean along the line of sight, "
                      "weighted by density."},
    Parameter{.key = "picture.slice",
              .field = [](SceneConfig& r) -> KeyValue { return &r.picture.slice; },
              .range = {.lowest = 0, .highest = 1},
              .names = truth_names,
              .help = "Whether gas is shown only in the plane through the middle of the view."},
    Parameter{.key = "picture.colours",
              .field = [](SceneConfig& r) -> KeyValue { return &r.picture.colours; },
              .range = {.lowest = 0, .highest = 3},
              .names = colour_names,
              .help = "The colour map of gas."},
    Parameter{.key = "picture.logarithmic",
              .field = [](SceneConfig& r) -> KeyValue { return &r.picture.logarithmic; },
              .range = {.lowest = 0, .highest = 1},
              .names = truth_names,
              .help = "Whether that map is logarithmic."},
    Parameter{.key = "picture.low",
              .field = [](SceneConfig& r) -> KeyValue { return &r.picture.low; },
              .range = not_negative,
              .help = "The value at the dark end of the map."},
    Parameter{.key = "picture.high",
              .field = [](SceneConfig& r) -> KeyValue { return &r.picture.high; },
              .range = not_negative,
              .help = "The value at its bright end. Unless this is above the low one, both are automatic."},
    Parameter{.key = "picture.tree",
              .field = [](SceneConfig& r) -> KeyValue { return &r.picture.tree; },
              .range = {.lowest = 0, .highest = 20},
              .help = "The level of the octree whose nodes' boxes are drawn. Zero draws none."},
    Parameter{.key = "picture.caption",
              .field = [](SceneConfig& r) -> KeyValue { return &r.picture.caption; },
              .range = {.lowest = 0, .highest = 1},
              .names = truth_names,
              .help = "Whether the time, a scale bar and a colour bar are drawn."},
    Parameter{.key = "picture.perspective",
              .field = [](SceneConfig& r) -> KeyValue { return &r.picture.perspective; },
              .range = {.lowest = 0, .highest = 1},
              .names = truth_names,
              .help = "Whether nearer things look larger. Only without it are columns exact."},
    Parameter{.key = "picture.tilt",
              .field = [](SceneConfig& r) -> KeyValue { return &r.picture.tilt; },
              .unit = "degrees",
              .range = {.lowest = 0, .highest = 180},
              .help = "The angle between the first view and the z axis."},
    Parameter{.key = "picture.azimuth",
              .field = [](SceneConfig& r) -> KeyValue { return &r.picture.azimuth; },
              .unit = "degrees",
              .range = {.lowest = -360, .highest = 360},
              .help = "Its angle about that axis."},
    Parameter{.key = "picture.zoom",
              .field = [](SceneConfig& r) -> KeyValue { return &r.picture.zoom; },
              .range = {.lowest = 1e-6, .highest = 1e6},
              .help = "Magnifies the first view, which frames most of the particles."},
    Parameter{.key = "box.size",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.box.size; },
              .unit = "length",
              .range = not_negative,
              .chosen_default = "from the input",
              .help = "The sides of the box: one for a cube, or three.",
              .one_for_all = true},
    Parameter{.key = "box.periodic",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.box.periodic; },
              .range = {.lowest = 0, .highest = 1},
              .names = truth_names,
              .help = "Whether space wraps around: one answer for all axes, or three.",
              .one_for_all = true},
    Parameter{.key = "external.centre",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.external.centre; },
              .unit = "length",
              .help = "The centre of the external potentials."},
    Parameter{.key = "external.point.mass",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.external.point.mass; },
              .unit = "mass",
              .range = not_negative,
              .help = "A fixed point mass."},
    Parameter{.key = "external.point.radius",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.external.point.radius; },
              .unit = "length",
              .range = not_negative,
              .help = "Its Plummer softening, which may be zero."},
    Parameter{.key = "external.hernquist.mass",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.external.hernquist.mass; },
              .unit = "mass",
              .range = not_negative,
              .help = "The whole mass of a fixed Hernquist sphere."},
    Parameter{.key = "external.hernquist.radius",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.external.hernquist.radius; },
              .unit = "length",
              .range = not_negative,
              .help = "Its scale radius."},
    Parameter{.key = "external.nfw.mass",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.external.nfw.mass; },
              .unit = "mass",
              .range = not_negative,
              .help = "Of a fixed NFW halo: 4 pi rho_0 radius^3, which is the mass within 5.3 scale radii."},
    Parameter{.key = "external.nfw.radius",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.external.nfw.radius; },
              .unit = "length",
              .range = not_negative,
              .help = "Its scale radius."},
    Parameter{.key = "external.isochrone.mass",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.external.isochrone.mass; },
              .unit = "mass",
              .range = not_negative,
              .help = "The whole mass of a fixed isochrone sphere."},
    Parameter{.key = "external.isochrone.radius",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.external.isochrone.radius; },
              .unit = "length",
              .range = not_negative,
              .help = "Its core radius."},
    Parameter{.key = "external.miyamoto_nagai.mass",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.external.miyamoto_nagai.mass; },
              .unit = "mass",
              .range = not_negative,
              .help = "The mass of a fixed Miyamoto-Nagai disc in the xy plane."},
    Parameter{.key = "external.miyamoto_nagai.radius",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.external.miyamoto_nagai.radius; },
              .unit = "length",
              .range = not_negative,
              .help = "Its scale length, which may be zero."},
    Parameter{.key = "external.miyamoto_nagai.height",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.external.miyamoto_nagai.height; },
              .unit = "length",
              .range = not_negative,
              .help = "Its scale height."},
    Parameter{.key = "external.uniform",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.external.uniform; },
              .unit = "velocity^2 / length",
              .help = "An acceleration that is the same everywhere."},
};

/// Calls `visit` with a reference to each number of a field, in its own type.
template <class Visit>
void for_each_number(const KeyValue& field, const Visit& visit) {
  std::visit(
      [&]<class T>(T* place) {
        if constexpr (std::is_scalar_v<T>) {
          visit(*place);
        } else if constexpr (std::is_same_v<T, Vector3d>) {
          visit(place->x);
          visit(place->y);
          visit(place->z);
        } else if constexpr (!std::is_same_v<T, std::string>) {
          for (auto& element : *place) {
            visit(element);
          }
        }
      },
      field);
}

}  // namespace

std::span<const Parameter> parameters() { return table; }

bool ValueRange::contains(double value) const {
  return std::isfinite(value) && value >= lowest && value <= highest;
}

std::string ValueRange::describe() const {
  if (lowest == above_zero.lowest) {
    return "above 0";
  }
  if (std::isfinite(highest)) {
    return fmt::format("from {:.10g} to {:.10g}", lowest, highest);
  }
  return std::isfinite(lowest) ? fmt::format("{:.10g} or more", lowest) : "finite";
}

bool Parameter::is_of_component() const {
  return key.starts_with("input.") || key.starts_with("generate.") || key.starts_with("place.");
}

std::optional<Measure> Parameter::measure() const {
  constexpr std::array<std::pair<std::string_view, Dimension>, 6> of_scenes{
      {{"length", dimension::length},
       {"mass", dimension::mass},
       {"time", dimension::time},
       {"velocity", dimension::velocity},
       {"mass / length^3", dimension::density},
       {"velocity^2 / length", dimension::acceleration}}};
  for (const auto& [name, powers] : of_scenes) {
    if (name == unit) return Measure{.dimension = powers, .is_cgs = false};
  }
  const std::optional<Unit> fixed = parse_unit(unit);
  return fixed ? std::optional(Measure{.dimension = fixed->dimension, .is_cgs = true}) : std::nullopt;
}

std::string Parameter::allowed() const {
  if (!word_for_zero.empty())
    return fmt::format("{}, or {}", ValueRange{.lowest = 1, .highest = range.highest}.describe(),
                       word_for_zero);
  if (names.empty()) {
    return holds<std::string>() ? "text" : range.describe();
  }
  std::string list = spell(range.lowest);
  const auto last = static_cast<std::size_t>(range.highest);
  for (auto i = static_cast<std::size_t>(range.lowest) + 1; i <= last; ++i) {
    list += fmt::format("{}{}", i == last ? " or " : ", ", names[i]);
  }
  return list;
}

std::string Parameter::spell(double value) const {
  if (value == 0 && !word_for_zero.empty()) return std::string(word_for_zero);
  const bool is_named = !names.empty() && range.contains(value) && value == std::floor(value);
  return is_named ? std::string(names[static_cast<std::size_t>(value)]) : fmt::format("{}", value);
}

std::vector<double> Parameter::numbers(SceneConfig& config) const {
  std::vector<double> values;
  for_each_number(field(config), [&](auto number) { values.push_back(static_cast<double>(number)); });
  return values;
}

void Parameter::set(SceneConfig& config, std::size_t index, double value) const {
  if (!range.contains(value)) {
    throw std::runtime_error(fmt::format("{} must be {}, not {}", key, allowed(), value));
  }
  std::size_t place = 0;
  for_each_number(field(config), [&]<class T>(T& number) {
    if (!std::is_same_v<T, double> && value != std::floor(value)) {
      throw std::runtime_error(fmt::format("{} must be a whole number, not {}", key, value));
    }
    if (place++ == index) {
      number = static_cast<T>(value);
    }
  });
}

std::vector<double> Parameter::read(const Settings& settings) const {
  SceneConfig config;
  config.settings = settings;
  return numbers(config);
}

void Parameter::write(Settings& settings, std::size_t index, double value) const {
  SceneConfig config;
  config.settings = settings;
  set(config, index, value);
  settings = config.settings;
}

}  // namespace starling::sim
