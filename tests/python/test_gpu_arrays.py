import numpy as np
import pytest

import starling
from starling import _arrays, _inputs, _simulation


@pytest.fixture(params=["cupy", "torch"])
def library(request):
    module = pytest.importorskip(request.param)
    if not module.cuda.is_available():
        pytest.skip("no GPU")
    return module


def to_gpu(library, array):
    return library.asarray(array) if library.__name__ == "cupy" else library.tensor(array, device="cuda")


def to_host(array):
    assert array.__dlpack_device__()[0] == 2
    return array.get() if hasattr(array, "get") else array.cpu().numpy()


def grid_points():
    """Exact in every floating-point type."""
    return np.unique(np.random.default_rng(1).integers(-127, 127, (5000, 3)), axis=0) / 8


def test_any_type_and_stride_stays_on_the_gpu_and_gives_the_hosts_answer(library):
    positions = grid_points()
    masses = 1.0 + np.arange(len(positions)) % 7
    expected = starling.gravity(positions, masses, device="gpu")
    on_gpu = to_gpu(library, np.hstack([masses[:, None], positions]))
    forms = [on_gpu, to_gpu(library, to_host(on_gpu).T.copy()).T]
    forms += [to_gpu(library, to_host(on_gpu).astype(kind)) for kind in ("f4", "f2")]
    if library.__name__ == "cupy":
        forms.append(on_gpu[::-1].copy()[::-1])
    else:
        forms += [on_gpu.bfloat16(), on_gpu.clone().requires_grad_()]
    for table in forms:
        for found, wanted in zip(starling.gravity(table[:, 1:], table[:, 0]), expected, strict=True):
            assert type(found) is type(table)
            np.testing.assert_array_equal(to_host(found), wanted.astype(to_host(found).dtype))


def test_host_and_gpu_arrays_mix_and_mistakes_are_named(library):
    positions = grid_points()
    targets = positions[:50] + 0.01
    expected = starling.gravity(positions, 2, targets=targets, device="gpu").potentials
    np.testing.assert_array_equal(
        starling.gravity(to_gpu(library, positions), 2, targets=targets)[1], expected
    )
    np.testing.assert_array_equal(
        to_host(starling.gravity(positions, 2, targets=to_gpu(library, targets))[1]), expected
    )
    with pytest.raises(TypeError, match="floating-point"):
        starling.gravity(to_gpu(library, positions.astype(int)), 1)
    with pytest.raises(ValueError, match="shape"):
        starling.gravity(to_gpu(library, positions.T), 1)
    positions[7, 2] = np.nan
    with pytest.raises(ValueError, match=r"positions\[7\]"):
        starling.gravity(to_gpu(library, positions), 1)


def test_work_still_queued_on_another_stream_is_waited_for(library):
    positions = to_gpu(library, grid_points())
    expected = to_host(starling.gravity(positions, 1).potentials)
    is_cupy = library.__name__ == "cupy"
    with library.cuda.Stream(non_blocking=True) if is_cupy else library.cuda.stream(library.cuda.Stream()):
        ballast = library.tile(positions, (4000, 1))
        for _ in range(50):
            ballast += 1
        found = to_host(starling.gravity(ballast[: len(positions)] - 50, 1).potentials)
    np.testing.assert_array_equal(found, expected)


def test_a_simulation_takes_and_gives_gpu_arrays(library):
    given = {"positions": to_gpu(library, grid_points()), "masses": 1, "internal_energies": 1}
    gas = starling.Simulation(given, device="gpu")
    gas.step()
    for name in ("positions", "velocities", "densities"):
        np.testing.assert_array_equal(to_host(library.from_dlpack(gas.on_device(name))), getattr(gas, name))


def test_planets_are_made_from_gpu_arrays_with_their_materials(library):
    keys = {"component.target.settle": 0, "component.impactor.settle": 0}
    made = starling.Simulation("moon-impact", count=5000, **keys)
    fields = ("positions", "velocities", "masses", "types", "internal_energies")
    arrays = {name: getattr(made, name) for name in fields} | {"materials": made.materials.astype(np.int32)}
    expected = starling.Simulation(arrays, G=made.G)
    found = starling.Simulation({name: to_gpu(library, array) for name, array in arrays.items()}, G=made.G)
    for simulation in (expected, found):
        simulation.step(3)
    np.testing.assert_array_equal(found.materials, made.materials)
    np.testing.assert_allclose(found.temperatures, expected.temperatures, atol=1)
    np.testing.assert_allclose(found.densities, expected.densities, rtol=1e-4)


def test_a_simulation_is_made_steered_and_pushed_without_the_host(library, monkeypatch):
    made = starling.Simulation("plummer", count=20_000, device="cpu", gravity_method="none")
    arrays = {"positions": made.positions, "velocities": made.velocities, "masses": made.masses}
    arrays |= {"types": np.arange(20_000) % 3 + 1, "ids": 2**60 + np.arange(20_000)[::-1]}
    expected = starling.Simulation(arrays, softening=0.02, time_max_step=0.01)
    expected.velocities = expected.velocities * 0.5
    expected.set_callback(lambda now: now.add_acceleration(-now.positions))
    expected.step(3)

    def forbid(array, name):
        assert not _arrays.is_on_gpu(array), name
        return np.asarray(array)

    for module in (_arrays, _inputs, _simulation):
        monkeypatch.setattr(module, "on_host", forbid)
    on_gpu = {name: to_gpu(library, array) for name, array in arrays.items()}
    simulation = starling.Simulation(on_gpu, softening=0.02, time_max_step=0.01)
    simulation.velocities = library.from_dlpack(simulation.on_device("velocities")) * 0.5

    def push(now):
        assert _arrays.is_on_gpu(now.positions) and _arrays.is_on_gpu(now.rows)
        now.add_acceleration(-now.positions)

    simulation.set_callback(push, library)
    simulation.step(3)
    for name in arrays:
        assert np.array_equal(getattr(simulation, name), getattr(expected, name)), name
    assert starling.Simulation(on_gpu).diagnostics.total == pytest.approx(-3 * np.pi / 64, rel=0.05)
