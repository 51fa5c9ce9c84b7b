from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

import starling


def cloud(count, seed=1):
    random = np.random.default_rng(seed)
    return random.normal(size=(count, 3)) ** 3, random.uniform(0.5, 2, count)


def direct_sum(positions, masses, targets):
    apart = positions[None].astype(float) - targets[:, None]
    distance = np.linalg.norm(apart, axis=2)
    distance[distance == 0] = np.inf
    return (masses[:, None] * apart / distance[..., None] ** 3).sum(1), -(masses / distance).sum(1)


def p99(found, exact):
    return np.percentile(np.linalg.norm(found - exact, axis=1) / np.linalg.norm(exact, axis=1), 99)


@pytest.mark.parametrize("accuracy", [1e-2, 1e-3, 1e-4])
def test_meets_the_accuracy_asked_for(device, accuracy):
    positions, masses = cloud(8000)
    accelerations, potentials = starling.gravity(positions, masses, accuracy=accuracy, G=3, device=device)
    exact, depth = direct_sum(positions, masses, positions[:500])
    assert p99(accelerations[:500], 3 * exact) < accuracy
    np.testing.assert_allclose(potentials[:500], 3 * depth, rtol=accuracy)


def test_targets_feel_the_particles_and_not_each_other(device):
    positions, masses = cloud(5000)
    targets = 3 * cloud(400, seed=2)[0]
    found = starling.gravity(positions, masses, targets=targets, device=device)
    assert p99(found.accelerations, direct_sum(positions, masses, targets)[0]) < 1e-3
    assert starling.gravity(positions, masses, targets=np.empty((0, 3))).accelerations.shape == (0, 3)
    assert not starling.gravity(np.empty((0, 3)), [], targets=targets, device=device).potentials.any()


def test_the_sun_pulls_the_earth_in_cgs(device):
    found = starling.gravity([[0, 0, 0]], 1.989e33, targets=[[1.496e13, 0, 0]], G=6.674e-8, device=device)
    np.testing.assert_allclose(found.accelerations, [[-0.59314, 0, 0]], rtol=1e-4)


def test_a_softened_centre_is_as_deep_as_plummers(device):
    found = starling.gravity([[1, 2, 3], [1, 2, 3]], [2, 4], softening=0.5, device=device)
    np.testing.assert_allclose(found.potentials, [-8, -4], rtol=1e-6)
    assert not found.accelerations.any()


def test_any_type_and_layout_gives_the_same_answer(device):
    positions = np.unique(np.random.default_rng(3).integers(-99, 99, (300, 3)), axis=0)
    masses = np.arange(len(positions))
    expected = starling.gravity(positions.astype(float), masses, device=device).accelerations
    record = np.zeros(len(positions), [("flag", "u1"), ("position", "f8", 3)])
    record["position"] = positions
    forms = [positions.astype(kind) for kind in ("f2", "f4", ">f8", np.longdouble)]
    forms += [positions.tolist(), np.asfortranarray(positions, float), record["position"]]
    forms += [np.repeat(positions.astype(float)[::-1], 2, axis=0)[::-2]]
    for form in forms:
        found = starling.gravity(form, masses, device=device).accelerations
        np.testing.assert_array_equal(found, expected.astype(found.dtype))
    assert starling.gravity(forms[1], masses, device=device).potentials.dtype == np.float32


@pytest.mark.parametrize(
    ("changes", "kind", "words"),
    [
        ({"positions": np.ones((3, 2))}, ValueError, r"positions must have shape \(N, 3\), not \(3, 2\)"),
        ({"masses": [1, 2, 3]}, ValueError, r"masses must have shape \(2,\)"),
        ({"targets": [1, 2, 3]}, ValueError, "targets must have shape"),
        ({"positions": [[0, 0, 0], [0, np.nan, 0]]}, ValueError, r"positions\[1\] is not finite"),
        ({"targets": [[np.inf, 0, 0]]}, ValueError, r"targets\[0\] is not finite"),
        ({"masses": [1, -1]}, ValueError, r"masses\[1\] is negative"),
        ({"masses": np.ma.array([1, 1], mask=[0, 1])}, ValueError, "masked"),
        ({"masses": [1j, 1]}, TypeError, "real numbers"),
        ({"positions": np.zeros((2, 3))}, ValueError, "same place.*softening"),
        ({"softening": np.nan}, ValueError, "softening"),
        ({"softening": np.ones(2)}, TypeError, "one number"),
        ({"accuracy": 0}, ValueError, "1e-5"),
    ],
)
def test_a_mistake_is_named_and_does_no_harm(device, changes, kind, words):
    pair = {"positions": [[0, 0, 0], [2, 0, 0]], "masses": [4, 4], "device": device}
    with pytest.raises(kind, match=words):
        starling.gravity(**(pair | changes))
    np.testing.assert_allclose(starling.gravity(**pair).potentials, [-2, -2], rtol=1e-6)


def test_a_library_that_copies_gets_finished_results(device):
    class Copied(np.ndarray):
        def __array_namespace__(self):
            return SimpleNamespace(from_dlpack=np.array)

    positions, masses = cloud(3000)
    found = starling.gravity(positions.view(Copied), masses, device=device).potentials
    assert found.flags.owndata
    np.testing.assert_array_equal(found, starling.gravity(positions, masses, device=device).potentials)


def test_threads_take_turns_and_results_outlive_the_solver(device):
    clouds = [cloud(count) for count in (200, 300, 200, 400)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda pair: starling.gravity(*pair, device=device), clouds))
    starling.release_memory()
    for (positions, masses), found in zip(clouds, results, strict=True):
        assert p99(found.accelerations, direct_sum(positions, masses, positions)[0]) < 1e-3


def test_ctrl_c_abandons_a_long_call(ctrl_c):
    positions, masses = cloud(1_000_000)
    with pytest.raises(KeyboardInterrupt):
        ctrl_c()
        while True:
            starling.gravity(positions, masses, accuracy=1e-5, softening=1e-4, device="cpu")
    assert starling.gravity([[0, 0, 0], [1, 0, 0]], 1, device="cpu").potentials[0] == pytest.approx(-1)
