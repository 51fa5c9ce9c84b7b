"""Setting, adding and removing particles, live keys, callbacks, folders and quantities."""

import gc
import json
import os
import signal
import weakref
from pathlib import Path

import numpy as np
import pytest

import starling
from starling import _simulation


def cluster(device, **keys):
    return starling.Simulation("plummer", **({"count": 2000, "softening": 0.05, "device": device} | keys))


def free(device, **keys):
    points = np.random.default_rng(1).normal(size=(2, 300, 3))
    arrays = {"positions": points[0], "velocities": points[1], "masses": 1}
    return starling.Simulation(arrays, device=device, gravity_method="none", softening=0, **keys)


def arrays_of(simulation):
    return {name: getattr(simulation, name) for name in ("positions", "velocities", "masses")}


def test_set_fields_are_read_back_and_give_the_forces_of_a_new_simulation(device):
    simulation = cluster(device)
    simulation.step(3)
    time = simulation.time
    wanted = {
        "positions": 30 * simulation.positions[::-1] + 500,
        "velocities": simulation.velocities / 3,
        "masses": np.linspace(0, 0.1, 2000),
    }
    simulation.set(**wanted)
    for name, array in wanted.items():
        assert np.array_equal(getattr(simulation, name), array)
    exact = starling.Simulation(wanted, softening=0.05, gravity_method="direct", device=device)
    errors = np.linalg.norm(simulation.accelerations - exact.accelerations, axis=1)
    assert np.quantile(errors / np.linalg.norm(exact.accelerations, axis=1), 0.99) < 1e-3
    assert simulation.diagnostics.total == pytest.approx(exact.diagnostics.total, rel=1e-3)
    assert simulation.time == time
    simulation.velocities = [0, 0, 2]
    assert simulation.diagnostics.momentum == pytest.approx((0, 0, 2 * wanted["masses"].sum()))


def test_heated_gas_has_the_pressure_of_its_energy_and_keeps_its_viscosity(device):
    gas = starling.Simulation("evrard", count=1500, device=device)
    gas.run(0.5)
    alphas = gas.viscosity_alphas
    gas.internal_energies = 2
    np.testing.assert_allclose(gas.pressures, 2 / 3 * 2 * gas.densities, rtol=1e-5)
    assert gas.diagnostics.thermal == pytest.approx(2)
    assert np.all(gas.viscosity_alphas >= alphas * 0.999) and alphas.max() > 0


def test_rows_are_those_of_the_arrays_after_a_sink_has_fed(device):
    disc = starling.Simulation("planet-disc", count=1500, sinks_radius=0.5, device=device)
    disc.step(2)
    assert len(disc.ids) < 1500
    velocities, masses, is_gas = disc.velocities * 0.9, disc.masses * 2, disc.types == 0
    ids = disc.ids[is_gas]
    disc.set(velocities=velocities, masses=masses)
    assert disc.masses.sum() == pytest.approx(masses.sum(), rel=1e-12)
    is_left = np.isin(ids, disc.ids)  # Finding the forces lets the sinks feed again.
    assert np.array_equal(disc.velocities[disc.types == 0], velocities[is_gas][is_left])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda s: s.set(velocities=0, positions=np.full((500, 3), np.nan)), r"positions\[0\] is not finite"),
        (lambda s: s.set(masses=np.arange(500) - 1.0), r"masses\[0\] is negative"),
        (lambda s: s.set(masses=np.arange(500.0)), "gas needs mass"),
        (lambda s: s.set(masses=1e-30), "too far in scale"),
        (lambda s: s.set(positions=np.zeros((7, 3))), "must have shape"),
        (lambda s: s.set(count=5), "cannot change during a run"),
        (lambda s: s.set(gas_gama=1.4), "gas_gama"),
        (lambda s: s.set(gas_gamma=0.5), "gas.gamma"),
        (lambda s: s.add("nothing"), "built-in scene"),
        (lambda s: s.add({"positions": [[np.inf, 0, 0]], "masses": 1}), "non-finite position"),
        (lambda s: s.remove(np.ones(500, bool)), "no particles"),
        (lambda s: s.run(-1), "gas cannot run backwards"),
    ],
)
def test_what_is_refused_changes_nothing(change, words):
    simulation, untouched = (starling.Simulation("evrard", count=500, device="cpu") for _ in range(2))
    with pytest.raises(ValueError, match=words):
        change(simulation)
    simulation.step()
    untouched.step()
    assert np.array_equal(simulation.positions, untouched.positions)


def test_live_keys_act_at_once(device):
    simulation = cluster(device)
    simulation.set(softening=0.5, time_max_step=1e-3)
    assert simulation.diagnostics.potential == pytest.approx(
        cluster(device, softening=0.5).diagnostics.potential, rel=1e-3
    )
    simulation.step(2)
    assert simulation.time == pytest.approx(2e-3)


def test_particles_come_and_go(device):
    simulation = cluster(device)
    simulation.step(2)
    before, ids, time = simulation.positions, simulation.ids, simulation.time
    is_far = np.linalg.norm(before, axis=1) > 2
    simulation.remove(is_far)
    assert np.array_equal(simulation.ids, ids[~is_far]) and np.array_equal(
        simulation.positions, before[~is_far]
    )
    left = len(simulation.ids)
    simulation.add({"positions": [[9, 0, 0]], "velocities": [[0, 1, 0]], "masses": 0.5, "types": 5})
    simulation.add({"positions": [[0, 9, 0]], "masses": 0, "ids": 70_000, "components": 1})
    simulation.add("plummer", count=100, place={"position": [0, 0, 50]})
    assert simulation.ids[left : left + 3].tolist() == [ids[~is_far].max() + 1, 70_000, 70_001]
    assert np.bincount(simulation.components).tolist() == [left, 2, 100]
    assert simulation.masses.sum() == pytest.approx(left / 2000 + 1.5)
    simulation.remove([-1, 0])
    assert len(simulation.ids) == left + 100 and simulation.time == time
    simulation.step()
    assert simulation.diagnostics.step == 3


def test_a_callback_makes_harmonic_oscillators_to_the_second_order(device):
    errors = []
    for step in (0.02, 0.01):
        simulation = free(device, time_max_step=step)
        x, v = simulation.positions, simulation.velocities
        simulation.set_callback(lambda now: now.add_acceleration(-now.positions))
        simulation.run(3)
        errors.append(np.abs(simulation.positions - x * np.cos(3) - v * np.sin(3)).max())
    assert errors[1] < 1e-3 and errors[0] / errors[1] == pytest.approx(4, rel=0.05)


@pytest.mark.parametrize("scene", ["plummer", "evrard"])
def test_a_callback_with_time_levels_does_what_the_same_external_field_does(device, scene):
    keys = {
        "count": 1500,
        "device": device,
        "time_levels": 5,
        "time_max_step": 0.1,
        "gravity_method": "direct",
    }
    built_in = starling.Simulation(scene, external_uniform=[0, 0, -0.01], **keys)
    steered = starling.Simulation(scene, **keys)
    sizes = []

    def pull(now):
        sizes.append(len(now))
        assert np.array_equal(now.ids, ids[now.rows])
        now.add_acceleration([0, 0, -0.01])

    ids = steered.ids
    steered.set_callback(pull)
    for simulation in (built_in, steered):
        simulation.run(0.6)
    assert min(sizes) < max(sizes) == 1500
    assert steered.diagnostics.momentum[2] == pytest.approx(built_in.diagnostics.momentum[2], rel=0.01)
    assert np.median(np.abs(steered.positions - built_in.positions)) < 1e-5


def test_a_callback_cools_gas_and_sees_velocities_of_its_own_time(device):
    gas = starling.Simulation("sound-wave", device=device, time_max_step=2e-3)
    before = gas.diagnostics.thermal
    gas.set_callback(lambda now: now.add_heating(-5 * now.internal_energies))
    gas.run(0.1)
    assert gas.diagnostics.thermal / before == pytest.approx(np.exp(-0.5), rel=0.5 * 5 * 2e-3)

    stars, seen = cluster(device), {}
    stars.set_callback(
        lambda now: seen.update(time=now.time, velocities=now.velocities[np.argsort(now.rows)])
    )
    stars.step(2)
    assert seen["time"] == stars.time
    np.testing.assert_allclose(seen["velocities"], stars.velocities, atol=1e-14)


def test_an_empty_callback_changes_no_bit_and_does_not_keep_its_simulation(device):
    plain, steered = cluster(device), cluster(device)
    plain.set_callback(None)
    steered.set_callback(lambda now, own=steered: None)
    for simulation in (plain, steered):
        simulation.step(3)
    assert np.array_equal(plain.positions, steered.positions)
    watch = weakref.ref(steered)
    del steered, simulation
    gc.collect()
    assert watch() is None


def test_faults_in_a_callback_reach_the_caller(device, caplog):
    simulation, kept = free(device), []
    for callback, fault in [
        (lambda now: 1 / 0, ZeroDivisionError),
        (lambda now: -now.positions, TypeError),
        (lambda now: now.add_acceleration(np.nan * now.positions), ValueError),
        (lambda now: now.add_acceleration(now.masses), ValueError),
        (lambda now: now.add_heating(1), ValueError),
        (lambda now: simulation.time, RuntimeError),
        (lambda now: now.speeds, AttributeError),
    ]:
        with pytest.raises(fault):
            simulation.set_callback(callback)
    simulation.set_callback(lambda now: kept.append(now) or now.add_acceleration(1 / (now.time < 2)))
    assert "time.max_step" in caplog.text
    with pytest.raises(ZeroDivisionError):
        simulation.step(1000)
    assert simulation.diagnostics.step < 1000
    with pytest.raises(RuntimeError, match="over"):
        _ = kept[0].positions
    simulation.set_callback(None)
    simulation.step()


def test_ctrl_c_lets_the_callback_finish(device, ctrl_c):
    simulation = free(device, time_max_step=0.125)
    before = simulation.velocities

    def push(now):
        if now.time == 0.5:
            os.kill(os.getpid(), signal.SIGINT)
        now.add_acceleration([1, 0, 0])

    simulation.set_callback(push)
    with pytest.raises(KeyboardInterrupt):
        simulation.run(100)
    assert simulation.time == 0.5
    np.testing.assert_allclose(simulation.velocities - before, [[0.5, 0, 0]] * 300, atol=1e-14)


def test_a_run_turns_round(device):
    simulation = free(device)
    x, v = simulation.positions, simulation.velocities
    for time in (-2, -3, 1):
        simulation.run(time)
        assert simulation.time == time and np.array_equal(simulation.velocities, v)
        np.testing.assert_allclose(simulation.positions, x + time * v, atol=1e-13)


def test_run_writes_a_folder_and_goes_on_with_it(device):
    simulation = cluster(device, output={"interval": 0.1, "track_every": 2})
    simulation.run(0.2, folder="out")
    simulation.velocities = 0
    simulation.run(0.35, folder="out")
    times = [starling.Simulation(f"out/snapshot_{n:04}.hdf5", device="cpu").time for n in range(5)]
    assert times == [0, 0.1, 0.2, 0.3, 0.35]
    steps = simulation.diagnostics.step
    assert np.genfromtxt("out/diagnostics.csv", delimiter=",", names=True)["step"].tolist() == list(
        range(steps + 1)
    )
    tracks = np.genfromtxt("out/components.csv", delimiter=",", names=True)
    assert set(range(0, steps, 2)) < set(tracks["step"]) and np.all(np.diff(tracks["step"]) > 0)
    assert tracks["r50"][-1] == pytest.approx(simulation.measure("components")["r50"][0])
    assert json.load(open("out/summary.json"))["snapshots"] == 5 and os.path.exists("out/components.svg")

    other = cluster(device)
    with pytest.raises(ValueError, match="overwrite=True"):
        other.run(0.1, folder="out")
    other.run(-0.05, folder="out", overwrite=True)
    assert not os.path.exists("out/components.csv")
    with pytest.raises(ValueError, match="another run"):
        simulation.run(0.4, folder="out")


@pytest.mark.parametrize("has_gas", [False, True])
def test_a_start_in_place_is_a_start_from_the_host(device, has_gas, monkeypatch):
    arrays = arrays_of(cluster("cpu", count=9000)) | {"types": np.where(np.arange(9000) == 4001, 5, 4)}
    if has_gas:
        arrays["types"][:3000] = 0
        arrays |= {
            "internal_energies": 0.1,
            "ids": 2**60 + np.arange(9000)[::-1],
            "components": np.arange(9000) % 3,
        }
    usual = starling.Simulation(arrays, device=device, softening=0.02)
    monkeypatch.setattr(_simulation, "can_stay_on_gpu", lambda *_: True)
    monkeypatch.setattr(starling.Simulation, "_has_one_gpu", lambda _: True)
    in_place = starling.Simulation(arrays, device=device, softening=0.02)
    for simulation in (usual, in_place):
        simulation.step(2)
    for name in ("positions", "masses", "types", "ids", "components", "internal_energies"):
        assert np.array_equal(getattr(in_place, name), getattr(usual, name)), name
    with pytest.raises(ValueError, match=r"types\[5\] is no whole number from 0 to 5"):
        starling.Simulation(arrays | {"types": np.arange(9000) + 1}, device=device)


def test_quantities_are_converted(device):
    u = pytest.importorskip("astropy.units")
    sun_and_earth = {
        "positions": [[0, 0, 0], [1, 0, 0]] * u.au,
        "velocities": [[0, 0, 0], [0, 29.7847, 0]] * u.km / u.s,
        "masses": [1, 0] * u.Msun,
    }
    for keys in ({}, {"units": {"length": 1 * u.km, "mass": "1 kg", "velocity": "1 m/s"}}):
        simulation = starling.Simulation(sun_and_earth, device=device, time_max_step=6 * u.h, **keys)
        start = simulation.positions[1]
        simulation.run(365.2569 / 2 * u.day)
        np.testing.assert_allclose(simulation.positions[1], -start, atol=1e-3 * start[0])
    assert simulation.units == pytest.approx((1e5, 1e3, 1e2))
    simulation.velocities = [[0, 0, 0], [3, 0, 0]] * u.km / u.s
    simulation.add({"positions": [[1 * u.au, 2 * u.km, 0 * u.m]], "masses": 5 * u.g})
    assert simulation.velocities[1, 0] == pytest.approx(3000) and simulation.masses[2] == pytest.approx(5e-3)
    with pytest.raises(ValueError, match="velocities cannot be in kg"):
        simulation.velocities = np.ones((3, 3)) * u.kg
    with pytest.raises(ValueError, match="has none"):
        cluster(device).masses = 1 * u.kg
    with pytest.raises(ValueError, match="masses needs a unit"):
        starling.Simulation(sun_and_earth | {"masses": 1})

    bar = {
        "kind": "bar",
        "mass": 1e10 * u.Msun,
        "radius": 3000 * u.pc,
        "height": 1,
        "rotation": [0, 0, 0.5] * u.rad,
    }
    plain = bar | {"mass": 1, "radius": 3, "rotation": [0, 0, np.degrees(0.5)], "pattern_speed": 40}
    fields = (bar | {"pattern_speed": 40 * u.km / u.s / u.kpc}, plain)
    runs = [
        cluster(device, count=50, external_preset="mw-potential-2014", field={"bar": field})
        for field in fields
    ]
    for simulation in runs:
        simulation.run(5 * u.Myr)
    np.testing.assert_allclose(runs[0].positions, runs[1].positions, atol=1e-3)

    pull = starling.gravity(sun_and_earth["positions"], sun_and_earth["masses"], device=device).accelerations
    assert pull[1, 0].to_value(u.mm / u.s**2) == pytest.approx(-5.9301, rel=1e-4)


def test_several_ranks_are_steered_as_one_is(monkeypatch):
    monkeypatch.setenv("STARLING_OVERSUBSCRIBE", "1")
    ends = []
    for gpus in (1, 3):
        keys = {"count": 900, "time_levels": 3, "time_max_step": 0.05, "output_track_every": 1}
        simulation = starling.Simulation("evrard", gpus=gpus, **keys)
        simulation.set(positions=simulation.positions * [1, 1, 0.5], masses=np.linspace(1, 2, 900) / 900)
        with pytest.raises(ValueError, match="gas needs mass"):
            simulation.masses = np.arange(900.0)
        with pytest.raises(ZeroDivisionError):
            simulation.set_callback(lambda now: 1 / 0 if 7 in now.rows else None)
        simulation.set_callback(
            lambda now: now.add_heating(now.densities) or now.add_acceleration(-now.velocities)
        )
        simulation.step()
        simulation.remove(np.arange(0, 900, 3))
        simulation.add({"positions": [[2, 0, 0]], "masses": 0.1, "types": 5}, softening=0.1)
        simulation.set(gas_viscosity=2, internal_energies=0.2)
        simulation.run(0.2, folder=str(gpus))
        ends.append(
            (
                simulation.velocities.tolist(),
                *(open(f"{gpus}/{name}.csv").read() for name in ("components", "sinks")),
            )
        )
    assert ends[0] == ends[1]


def test_a_notebook_gets_a_picture(device):
    assert cluster(device)._repr_png_().startswith(b"\x89PNG")


def test_quantities_keep_their_units_in_lists_and_beside_plain_numbers(caplog):
    u = pytest.importorskip("astropy.units")
    arrays = {"positions": [[1, 0, 0] * u.pc, [0, 1, 0] * u.kpc], "masses": 1 * u.Msun}
    assert starling.Simulation(arrays, device="cpu").positions[1, 1] == pytest.approx(1000)
    found = starling.gravity([[0, 0, 0]] * u.kpc, 1.0, targets=[[1000, 0, 0]] * u.pc, device="cpu")
    assert found.potentials[0] == pytest.approx(-1)
    starling.Simulation(arrays, device="cpu", G=1)
    assert "count as plain numbers" in caplog.text


def test_slips_are_refused_or_noted_and_change_nothing(caplog):
    simulation = cluster("cpu", count=200)
    with pytest.raises(ValueError, match="ID 5 already"):
        simulation.add({"positions": [[0, 0, 0]], "masses": 1, "ids": [5]})
    with pytest.raises(TypeError, match="dict of arrays"):
        simulation.add(Path("more.hdf5"))
    with pytest.raises(ValueError, match="periodic cube"):
        simulation.measure("spectrum")
    simulation.velocity = 0
    assert "its field is velocities" in caplog.text
    cluster("cpu", count=200).run(0.01, folder="taken")
    with pytest.raises(ValueError, match="earlier run"):
        simulation.run(-1, folder="taken")
    simulation.step()
    assert simulation.time > 0


def test_a_summary_counts_the_particles_that_a_change_adds():
    change = {"1": {"step": 1, "add": "plummer", "generate": {"count": 50}}}
    cluster("cpu", count=200, change=change).run(0.5, folder="run")
    assert json.loads(Path("run/summary.json").read_text())["count"] == 250


@pytest.mark.parametrize("cell", [b"1\xb5g", b"a" * 39 + "é".encode()])
def test_a_bad_cell_is_named_whatever_its_bytes(cell):
    Path("table.csv").write_bytes(b"x,y,z,mass\n0,0,0,1\n1,0,0," + cell + b"\n")
    with pytest.raises(ValueError, match=r"table\.csv.*line 3"):
        starling.Simulation("table.csv")
