import subprocess
import sys

import numpy as np
import pytest

import starling

BINARY = {"positions": [[1, 0, 0], [-1, 0, 0]], "velocities": [[0, 0.5, 0], [0, -0.5, 0]], "masses": 1}


def test_a_binary_from_arrays_turns_as_kepler_says(device):
    binary = starling.Simulation(BINARY, softening=0, time_max_step=0.01, device=device)
    assert binary.diagnostics.total == pytest.approx(-0.25)
    binary.run(until=np.pi)
    assert binary.time == np.pi
    np.testing.assert_allclose(binary.positions, [[0, 1, 0], [0, -1, 0]], atol=1e-4)
    np.testing.assert_allclose(binary.accelerations, -binary.positions / 4, atol=1e-4)
    assert binary.diagnostics.angular_momentum[2] == pytest.approx(1)


def test_fields_keep_the_order_of_the_input_and_are_copies(device):
    random = np.random.default_rng(1)
    given = {
        "positions": random.random((500, 3)),
        "masses": random.uniform(1, 2, 500) / 500,
        "types": random.choice([0, 1, 4], 500),
        "ids": random.permutation(500),
        "internal_energies": 0.1,
    }
    mixture = starling.Simulation(given, device=device)
    before = mixture.positions
    mixture.step(2)
    assert mixture.diagnostics.step == 2
    np.testing.assert_array_equal(before, given["positions"])
    assert 0 < np.abs(mixture.positions - before).max() < 0.05
    for name in ("masses", "types", "ids"):
        np.testing.assert_array_equal(getattr(mixture, name), given[name])
    np.testing.assert_array_equal(mixture.densities > 0, given["types"] == 0)
    with pytest.raises(ValueError, match="read-only"):
        mixture.positions[0] = 0
    with pytest.raises(AttributeError):
        mixture.densities = before[:, 0]


def test_fields_on_the_device_are_those_on_the_host():
    galaxy = starling.Simulation("disc-galaxy", count=1000, generate_gas=0.5, device="cpu")
    galaxy.step()
    for name in ("positions", "velocities", "masses", "internal_energies", "densities", "smoothing_lengths"):
        np.testing.assert_allclose(np.from_dlpack(galaxy.on_device(name)), getattr(galaxy, name), rtol=1e-7)
    with pytest.raises(ValueError, match="no colours"):
        galaxy.on_device("colours")


def test_a_key_may_be_written_in_any_of_its_ways():
    ways = [
        {"softening": 0.5, "G": 2},
        {"gravity_softening": "500 pc", "units_G": np.float32(2), "units": {"length": "1 kpc"}},
        {"gravity": {"softening": {"halo": 0.5}}, "units.G": 2, "box_periodic": False},
        {"gravity.softening": np.full(6, 0.5), "G": 2, "external_centre": (1, 2, 3)},
    ]
    for overrides in ways:
        assert starling.Simulation(BINARY, **overrides).diagnostics.potential == pytest.approx(-1)


def test_a_run_goes_to_the_scenes_end_or_a_time_with_a_unit():
    galaxy = starling.Simulation("disc-galaxy", count=100, time_end=0.01)
    galaxy.run()
    assert galaxy.time == 0.01
    galaxy.run(until="20 Myr")
    assert galaxy.time == pytest.approx(0.02 / 0.977792, rel=1e-5)
    for until in (0, np.nan, "2 kpc"):
        with pytest.raises(ValueError, match="time"):
            galaxy.run(until=until)


def test_a_saved_file_starts_where_it_was_saved_and_is_not_replaced_by_its_run(tmp_path):
    sphere = starling.Simulation("evrard", count=500)
    sphere.run(until=0.1)
    sphere.save(tmp_path / "sphere.hdf5")
    again = starling.Simulation(tmp_path / "sphere.hdf5")
    assert (again.time, again.G) == (0.1, 1)
    np.testing.assert_array_equal(again.velocities, sphere.velocities)
    with pytest.raises(RuntimeError, match="input"):
        again.save("sphere.hdf5")
    sphere.save("sphere.csv")
    np.testing.assert_array_equal(
        np.loadtxt("sphere.csv", delimiter=",", skiprows=1)[:, 3:6], sphere.positions
    )


def test_a_picture_is_bright_where_the_cluster_is(device, tmp_path):
    cluster = starling.Simulation(
        "plummer", count=5000, generate_type="star", picture_caption=False, device=device
    )
    picture = cluster.render("cluster.png", size=(160, 120))
    assert picture.shape == (120, 160, 3)
    assert picture[55:65, 75:85].mean() > 3 * picture[:10, :10].mean()
    assert (tmp_path / "cluster.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("source", "overrides", "words"),
    [
        ("plumer", {}, "no such built-in scene"),
        ("plummer", {"gas_gama": 2}, "gas.gamma"),
        ("plummer", {"accuracy": 5}, "from 1e-05 to 0.01"),
        ("plummer", {"device": "tpu"}, "device"),
        (BINARY | {"velocities": [[0, 0, 0]]}, {}, r"velocities must have shape \(2, 3\)"),
        (BINARY | {"masses": [1, np.nan]}, {}, "particle 1 .* non-finite mass"),
        (BINARY | {"types": 0}, {}, "internal_energies"),
        (BINARY | {"types": [1, 257]}, {}, "0 to 5"),
        (BINARY | {"ids": [1, -1]}, {}, "whole numbers"),
        (BINARY | {"velocity": 0}, {}, "no field 'velocity'"),
    ],
)
def test_a_mistake_is_named(source, overrides, words):
    with pytest.raises(ValueError, match=words):
        starling.Simulation(source, **overrides)


@pytest.mark.parametrize(("levels", "call"), [(1, "run"), (3, "step")])
def test_after_ctrl_c_it_goes_on_as_if_unbroken(device, ctrl_c, levels, call):
    broken, whole = (
        starling.Simulation("plummer", count=500, device=device, time_levels=levels) for _ in range(2)
    )
    with pytest.raises(KeyboardInterrupt):
        ctrl_c()
        getattr(broken, call)(10**9)
    broken.step()
    whole.step(broken.diagnostics.step)
    np.testing.assert_array_equal(broken.positions, whole.positions)


def test_ctrl_c_cuts_a_long_block_short_and_leaves_a_whole_state(device, ctrl_c):
    binary = starling.Simulation(BINARY, time_levels=24, device=device)
    with pytest.raises(KeyboardInterrupt):
        ctrl_c()
        binary.step()
    # The block would have taken 2^23 steps, each longer than a hundredth.
    assert 0 < binary.time < 2**23 / 100
    assert binary.diagnostics.step == 1
    np.testing.assert_allclose(np.linalg.norm(binary.positions, axis=1), 1, rtol=1e-3)
    binary.run(until=binary.time + 1)
    assert binary.diagnostics.total == pytest.approx(-0.25, rel=1e-3)


@pytest.mark.parametrize("call", ["simulation.run(1e9)", "starling.gravity(points, 1)"])
def test_a_daemon_thread_in_a_call_lets_python_exit(call, device):
    script = f"""
import threading, time, numpy, starling
simulation = starling.Simulation("plummer", count=1000, device="{device}")
points = numpy.random.default_rng(1).normal(size=(20000, 3))
def work():
    while True: {call}
threading.Thread(target=work, daemon=True).start()
time.sleep(0.3)
"""
    outcome = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert (outcome.returncode, outcome.stderr) == (0, "")


def test_a_time_with_a_unit_warns_in_a_scene_with_none():
    with pytest.warns(UserWarning, match="made-up"):
        starling.Simulation("plummer", count=10).run("1 Myr")


def test_pressure_and_viscosity_come_from_the_table_of_fields(device):
    gas = starling.Simulation("evrard", count=500, device=device, gas_viscosity_floor=0.1)
    gas.step(3)
    np.testing.assert_allclose(gas.pressures, 2 / 3 * gas.densities * gas.internal_energies, rtol=1e-5)
    np.testing.assert_allclose(gas.sound_speeds**2, 10 / 9 * gas.internal_energies, rtol=1e-5)
    assert np.all((gas.viscosity_alphas >= 0.1) & (gas.viscosity_alphas <= 1))
    assert not np.any(gas.components)


def test_components_may_be_given_and_must_be_whole_numbers():
    arrays = {"positions": np.eye(3), "masses": 1}
    tags = starling.Simulation(arrays | {"components": [2, 0, 65535]}, softening=0.1).components
    assert tags.tolist() == [2, 0, 65535] and tags.dtype.kind == "u"
    with pytest.raises(ValueError, match="component of particle 1"):
        starling.Simulation(arrays | {"components": [0, -1, 0]}, softening=0.1)


def test_swallowed_gas_keeps_its_row_on_the_device():
    positions = np.vstack([np.random.default_rng(1).normal(size=(200, 3)), [0, 0, 0]])
    arrays = {"positions": positions, "masses": 0.01, "internal_energies": 0.1, "types": [0] * 200 + [5]}
    cloud = starling.Simulation(arrays, softening=0.1, sinks_radius=0.8, device="cpu")
    cloud.step(2)
    masses = np.from_dlpack(cloud.on_device("masses"))
    assert len(cloud.ids) < len(masses) == 201
    np.testing.assert_array_equal(np.flatnonzero(masses), cloud.ids)
    np.testing.assert_array_equal(np.from_dlpack(cloud.on_device("pressures"))[cloud.ids], cloud.pressures)


@pytest.mark.parametrize("wish", [{"gpus": 0}, {"gpus": 1.5}, {"gpus": 2, "device": "cpu"}, {"gpus": 64}])
def test_gpus_that_cannot_be_had_are_refused(wish):
    with pytest.raises(ValueError, match="(?i)gpu"):
        starling.Simulation(BINARY, **wish)


def test_several_ranks_go_on_after_a_flat_set_has_no_haloes(monkeypatch):
    monkeypatch.setenv("STARLING_OVERSUBSCRIBE", "1")
    positions = np.random.default_rng(1).random((200, 3)) * [1, 1, 0]
    sheet = {"positions": positions, "masses": np.full(200, 0.005)}
    simulation = starling.Simulation(sheet, gpus=2)
    with pytest.raises(ValueError, match="no volume"):
        simulation.measure("haloes")
    simulation.step(1)
    assert simulation.time > 0


def test_several_ranks_give_the_results_of_one(monkeypatch, tmp_path):
    monkeypatch.setenv("STARLING_OVERSUBSCRIBE", "1")
    start = starling.Simulation("evrard", count=800)
    names = ("positions", "masses", "internal_energies", "types")
    for source, keys in [("evrard", {"count": 800}), ({name: getattr(start, name) for name in names}, {})]:
        one, many = (starling.Simulation(source, gpus=gpus, **keys) for gpus in (1, 3))
        with pytest.raises((ValueError, RuntimeError), match="periodic"):
            many.measure("spectrum")
        for simulation, name in [(one, "one.hdf5"), (many, "many.hdf5")]:
            simulation.step(2)
            simulation.save(name)
        assert (tmp_path / "many.hdf5").read_bytes() == (tmp_path / "one.hdf5").read_bytes()
        np.testing.assert_array_equal(many.accelerations, one.accelerations)
        np.testing.assert_array_equal(np.from_dlpack(many.on_device("positions")), one.positions)
        np.testing.assert_array_equal(many.render(size=(64, 48)), one.render(size=(64, 48)))
        np.testing.assert_allclose(many.measure("profile")["density"], one.measure("profile")["density"])


def test_planets_have_materials_and_remnants():
    unsettled = {"component.target.settle": 0, "component.impactor.settle": 0}
    impact = starling.Simulation("moon-impact", count=1020, device="cpu", **unsettled)
    assert np.bincount(impact.materials)[100:].tolist() == [306, 714]
    assert impact.measure("remnants")["count"].sum() == 1020

    fields = ("positions", "velocities", "masses", "types", "internal_energies", "materials")
    arrays = {name: getattr(impact, name) for name in fields}
    again = starling.Simulation(arrays, G=impact.G, device="cpu")
    np.testing.assert_allclose(again.pressures, impact.pressures, rtol=1e-3, atol=1e7)
    np.testing.assert_allclose(again.temperatures, impact.temperatures, atol=5)
