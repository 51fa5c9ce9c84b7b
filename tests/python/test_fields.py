"""External fields beside galpy's, as an independent judge."""

import numpy as np
import pytest

import starling

potential = pytest.importorskip("galpy.potential")
Orbit = pytest.importorskip("galpy.orbit").Orbit

POINTS = np.random.default_rng(4).normal(size=(60, 3)) * np.geomspace(0.05, 20, 60)[:, None]
PAL_5 = {"position": [7.32, 0.224, 15.725], "velocity": [-47.485, -163.284, -11.85]}
GYR = 1 / 0.9777922216807892  # in kpc / (km/s)


def tracers(positions, device, velocities=(0, 0, 0), **keys):
    velocities = np.broadcast_to(velocities, np.shape(positions)).astype(float)
    particles = {"positions": positions, "velocities": velocities, "masses": 0}
    return starling.Simulation(particles, device=device, gravity_method="none", **keys)


def force_of(judge, points, time=0):
    forces = []
    for x, y, z in points:
        radius, phi = np.hypot(x, y), np.arctan2(y, x)
        at = (judge, radius, z)
        outward = potential.evaluateRforces(*at, phi=phi, t=time)
        around = potential.evaluatephitorques(*at, phi=phi, t=time) / radius
        planar = (outward + 1j * around) * np.exp(1j * phi)
        forces.append([planar.real, planar.imag, potential.evaluatezforces(*at, phi=phi, t=time)])
    return np.array(forces, dtype=float)


def worst_error(found, expected):
    return np.max(np.linalg.norm(found - expected, axis=1) / np.linalg.norm(expected, axis=1))


BAR = {"kind": "bar", "mass": 2, "radius": 3, "width": 0.4, "height": 0.5}
KINDS = [
    ({"kind": "point", "mass": 2, "radius": 0.5}, potential.PlummerPotential(2, 0.5)),
    ({"kind": "hernquist", "mass": 2, "radius": 3}, potential.HernquistPotential(4, 3)),
    ({"kind": "isochrone", "mass": 2, "radius": 3}, potential.IsochronePotential(2, 3)),
    ({"kind": "nfw", "mass": 2, "radius": 3}, potential.NFWPotential(2, 3)),
    (
        {"kind": "nfw", "mass": 2, "radius": 3, "axes": [1, 0.8, 0.5]},
        potential.TriaxialNFWPotential(2, 3, b=0.8, c=0.5, glorder=400),
    ),
    (
        {"kind": "miyamoto-nagai", "mass": 2, "radius": 3, "height": 0.3},
        potential.MiyamotoNagaiPotential(2, 3, 0.3),
    ),
    (
        {"kind": "logarithmic", "speed": 2, "radius": 0.3, "axes": [1, 0.9, 0.7]},
        potential.LogarithmicHaloPotential(4, core=0.3, b=0.9, q=0.7),
    ),
    (
        # The whole mass is 2 pi rho rc^3 Gamma(3/2 - slope/2).
        {"kind": "power-law", "mass": 2 * np.pi * 8, "radius": 2, "slope": 1},
        potential.PowerSphericalPotentialwCutoff(1, alpha=1, rc=2, r1=2),
    ),
    (BAR, potential.SoftenedNeedleBarPotential(2, 3, 0.4, 0.5, pa=0)),
]


@pytest.mark.parametrize(("keys", "judge"), KINDS, ids=[keys["kind"] for keys, _ in KINDS])
def test_each_kind_has_galpys_force(keys, judge, device):
    found = tracers(POINTS, device, G=1, field={"one": keys}).accelerations
    assert worst_error(found, force_of(judge, POINTS)) < 1e-6


def test_a_bar_turns_and_grows_as_galpys(device):
    keys = {"rotation": [0, 0, 25], "pattern_speed": 0.7, "growth_times": [0.5, 3], "growth": [0, 1]}
    bar = potential.SoftenedNeedleBarPotential(2, 3, 0.4, 0.5, pa=np.radians(25), omegab=0.7)
    judge = potential.DehnenSmoothWrapperPotential(pot=bar, tform=0.5, tsteady=2.5)
    simulation = tracers(POINTS, device, G=1, field={"bar": BAR | keys})
    simulation.run(until=2)
    assert worst_error(simulation.accelerations, force_of(judge, simulation.positions, 2)) < 1e-6


def test_m200_and_a_concentration_give_galpys_halo():
    halo = {"kind": "nfw", "m200": "1e12 Msun", "concentration": 12}
    # The halo depends on G M alone, and without astropy galpy rounds G.
    mass = 4.300917e-3 / pytest.importorskip("galpy.util.conversion")._G
    judge = potential.NFWPotential(mvir=mass, conc=12, H=70, overdens=200, wrtcrit=True, ro=8, vo=220)
    judge.turn_physical_off()
    found = tracers(POINTS, "cpu", G=43009.17, field={"halo": halo}).accelerations
    assert worst_error(found, force_of(judge, POINTS / 8) * 220**2 / 8) < 1e-6


def test_the_preset_is_galpys_milky_way(device):
    found = tracers(POINTS, device, G=43009.17, external_preset="mw-potential-2014").accelerations
    assert worst_error(found, force_of(potential.MWPotential2014, POINTS / 8) * 220**2 / 8) < 1e-6


@pytest.mark.parametrize("is_round", [True, False])
def test_a_table_gives_the_force_of_its_potential(is_round, device):
    judge = KINDS[5 if is_round else -1][1]
    starling.tabulate_field(
        "table.hdf5",
        lambda x, y, z: judge(np.hypot(x, y), z, phi=np.arctan2(y, x)),
        extent=100,
        scale=0.3,
        points=256 if is_round else 160,
        axisymmetric=is_round,
    )
    simulation = tracers(POINTS, device, G=1, field={"own": {"kind": "table", "file": "table.hdf5"}})
    assert worst_error(simulation.accelerations, force_of(judge, POINTS)) < 1e-3


def galpys_pal_5_after(gigayears):
    (x, y, z), (vx, vy, vz) = np.divide(PAL_5["position"], 8), np.divide(PAL_5["velocity"], 220)
    radius = np.hypot(x, y)
    orbit = Orbit([radius, (x * vx + y * vy) / radius, (x * vy - y * vx) / radius, z, vz, np.arctan2(y, x)])
    end = gigayears * GYR * 220 / 8
    orbit.integrate(np.linspace(0, end, 100), potential.MWPotential2014, method="dop853_c")
    return 8 * np.array([orbit.x(end), orbit.y(end), orbit.z(end)])


def test_pal_5_keeps_to_galpys_orbit_for_3_gyr(device):
    keys = {"G": 43009.17, "external_preset": "mw-potential-2014"}
    ahead = tracers([PAL_5["position"]], device, PAL_5["velocity"], **keys)
    ahead.run(until="3 Gyr")
    assert np.linalg.norm(ahead.positions[0] - galpys_pal_5_after(3)) < 0.01

    for levels in (1, "auto"):
        behind = tracers([PAL_5["position"]], device, PAL_5["velocity"], time_levels=levels, **keys)
        behind.run(until="-3 Gyr")
        assert np.linalg.norm(behind.positions[0] - galpys_pal_5_after(-3)) < 0.01

    back = tracers([[0, 0, 0]], device, place=PAL_5 | {"look_back": "3 Gyr"}, **keys)
    assert back.time == pytest.approx(-3 * GYR)
    assert np.linalg.norm(back.positions[0] - galpys_pal_5_after(-3)) < 0.01
    back.run()
    assert back.time == 0
    assert np.linalg.norm(back.positions[0] - PAL_5["position"]) < 0.01


def test_a_look_back_finds_its_way_home_past_the_lmc_and_through_a_snapshot(device):
    keys = {"G": 43009.17, "external_preset": "mw-lmc", "place": PAL_5 | {"look_back": "3 Gyr"}}
    simulation = tracers([[0, 0, 0]], device, **keys)
    assert np.linalg.norm(simulation.positions[0] - galpys_pal_5_after(-3)) > 0.1
    simulation.run(until="-1 Gyr")
    simulation.save("midway.hdf5")
    later = starling.Simulation("midway.hdf5", device=device)
    later.run(until=0)
    assert np.linalg.norm(later.positions[0] - PAL_5["position"]) < 0.01


def test_the_lmc_and_a_cluster_beside_it_keep_to_orbits_in_galpys_forces(device):
    """The preset as the manual describes it, in galpy's units."""
    integrate = pytest.importorskip("scipy.integrate")
    galaxy, mass, radius = potential.MWPotential2014, 43009.17 * 15 / (220**2 * 8), 17.14 / 8
    cloud = potential.HernquistPotential(2 * mass, radius)

    def dispersion(_):
        return np.sqrt(-force_of(galaxy, [place])[0] @ place / 2)

    drag = potential.ChandrasekharDynamicalFrictionForce(
        GMs=mass, rhm=radius, gamma=1, dens=galaxy, sigmar=lambda r: 1.0, const_lnLambda=1, nr=2
    )
    drag.sigmar = drag.sigmar_orig = dispersion

    def rates(_, state):
        nonlocal place
        place, speed, star, its_speed = state.reshape(4, 3)
        recoil = -force_of(cloud, [-place])[0]
        across, phi = np.hypot(*place[:2]), np.arctan2(place[1], place[0])
        planar = (speed[0] + 1j * speed[1]) * np.exp(-1j * phi)
        slowing = drag.zforce(across, place[2], phi=phi, v=[planar.real, planar.imag, speed[2]]) / speed[2]
        friction = slowing * speed * np.log(np.linalg.norm(place) / radius)
        pulls = force_of(galaxy, [place, star]) + recoil
        return np.ravel(
            [speed, pulls[0] + friction, its_speed, pulls[1] + force_of(cloud, [star - place])[0]]
        )

    place = np.array([-1.007, -41.044, -27.845]) / 8
    today = [
        place,
        np.array([-57.127, -236.342, 208.892]) / 220,
        np.divide(PAL_5["position"], 8),
        np.divide(PAL_5["velocity"], 220),
    ]
    past = integrate.solve_ivp(
        rates, (0, -3 * GYR * 220 / 8), np.ravel(today), "DOP853", rtol=1e-8, atol=1e-8
    )
    simulation = tracers([PAL_5["position"]], device, PAL_5["velocity"], G=43009.17, external_preset="mw-lmc")
    simulation.run("-3 Gyr")
    assert np.linalg.norm(simulation.positions[0] - 8 * past.y[6:9, -1]) < 0.01
