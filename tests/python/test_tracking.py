"""What is measured of the components, against models whose answers are known."""

import numpy as np
import pytest

import starling

SHARES = np.array([0.1, 0.25, 0.5, 0.75, 0.9])


def measured(device, positions, velocities, masses, components=0, **keys):
    arrays = {"positions": positions, "velocities": velocities, "masses": masses, "components": components}
    return starling.Simulation(arrays, device=device, softening=1e-3, **keys).measure("components")


def vectors(table, *names):
    return np.column_stack([table[name] for name in names])


def radii(table):
    return vectors(table, "r10", "r25", "r50", "r75", "r90")


def sphere(model, count, **keys):
    made = starling.Simulation(model, count=count, device="cpu", gravity_method="none", **keys)
    return made.positions, made.velocities


def test_each_of_two_spheres_has_its_own_centre_radii_and_mass(device):
    count = 20_000
    x, v = sphere("hernquist", count)
    place, speed = np.array([300, -20, 7.0]), np.array([3, 0, -1.0])
    positions, velocities = np.vstack([x, x / 100 + place]), np.vstack([v, v + speed])
    table = measured(
        device, positions, velocities, np.repeat([1, 0.01], count) / count, np.repeat([0, 1], count)
    )
    assert table["component"].tolist() == [0, 1] and table["count"].tolist() == [count, count]
    np.testing.assert_allclose(table["mass"], [1, 0.01], rtol=1e-6)
    np.testing.assert_allclose(table["bound_mass"], table["mass"], rtol=0.01)
    centres = vectors(table, "x", "y", "z")
    for part, (centre, size) in enumerate([(0 * place, 1), (place, 0.01)]):
        distances = np.linalg.norm(positions[part * count :][:count] - centres[part], axis=1)
        np.testing.assert_allclose(radii(table)[part], np.quantile(distances, SHARES), rtol=5e-3)
        # The model's own centre of mass is shifted by its far particles.
        cusp = np.median(x[np.linalg.norm(x - centres[0], axis=1) < radii(table)[0, 0]], axis=0)
        assert np.linalg.norm(centres[part] - centre - size * cusp) < 0.1 * radii(table)[part, 0]
    np.testing.assert_allclose(
        vectors(table, "vx", "vy", "vz"), [0 * speed, speed], atol=4 * v.std() / 500**0.5
    )
    assert np.isnan(table["bar_amplitude"]).all()


def test_a_remnant_is_found_and_weighed_among_tails_ten_times_its_mass(device):
    x, v = sphere("plummer", 4000)
    along = np.random.default_rng(1).uniform(-100, 900, 40_000)
    tails = np.column_stack([along, along**2 / 500, 0 * along]) + np.random.default_rng(2).normal(
        0, 3, (40_000, 3)
    )
    table = measured(device, np.vstack([x, tails]), np.vstack([v, 0 * tails + [0, 0, 4]]), 1 / 4000)
    assert np.linalg.norm(vectors(table, "x", "y", "z")) < 0.2
    assert table["mass"] == pytest.approx(11) and table["bound_mass"] == pytest.approx(1, rel=0.02)


def test_a_stripped_satellite_is_not_held_by_the_host_that_its_tails_surround(device):
    x, v = sphere("plummer", 4000)
    angle = np.random.default_rng(1).uniform(0, 2 * np.pi, 30_000)
    ring = 100 * np.column_stack([np.cos(angle) - 1, np.sin(angle), 0 * angle])
    host = {"hernquist": {"mass": 1e4, "radius": 50}, "centre": [-100, 0, 0]}
    table = measured(
        device, np.vstack([x, ring]), np.vstack([v, 0 * ring + [0, 0, 4]]), 1 / 4000, external=host
    )
    assert table["bound_mass"] == pytest.approx(1, rel=0.02)


def test_stars_are_held_by_their_own_halo_or_a_field_but_not_by_a_distant_host(device):
    x, v = sphere("plummer", 6000)
    light = np.repeat([1e-6, 1], 3000) / 3000
    parts = np.repeat([0, 1], 3000)
    assert (measured(device, x, v, light, parts)["bound_mass"] > [0.97e-6, 0.97]).all()
    apart = x + np.outer(parts, [30, 0, 0])
    assert measured(device, apart, v, light, parts)["bound_mass"][0] < 1e-8
    for distance, share in [(0, 1), (30, 0)]:
        well = {"point": {"mass": 1, "radius": 1}, "centre": [distance, 0, 0]}
        assert measured(device, x, v, 1e-6 / 6000, external=well)["bound_mass"] == pytest.approx(
            share * 1e-6, abs=2e-8
        )


@pytest.mark.parametrize("stretch", [0, 0.4])
def test_a_tilted_bar_has_its_amplitude_and_pattern_speed_whatever_its_stars_do(device, stretch):
    """A density of 1 + stretch cos 2 phi that turns at 3, through which the stars stream."""
    random = np.random.default_rng(3)
    phi, radius = random.uniform(0, 2 * np.pi, 300_000), random.gamma(2, size=300_000)
    density = 1 + stretch * np.minimum(radius, 1) * np.cos(2 * phi)  # which must have one peak
    is_kept = random.uniform(0, 1 + stretch, len(phi)) < density
    phi, radius, rate = phi[is_kept], radius[is_kept], 3 + 5 / density[is_kept]
    tilt = np.array([[0.6, 0, 0.8], [0, 1, 0]])
    x = np.column_stack([radius * np.cos(phi), radius * np.sin(phi)]) @ tilt
    v = np.column_stack([-radius * rate * np.sin(phi), radius * rate * np.cos(phi)]) @ tilt
    table = measured(device, x + 5, v - 2, 1e-5, gravity_method="none")
    noise = (0.025 * len(phi)) ** -0.5  # of the emptiest annulus
    assert table["bar_amplitude"] == pytest.approx(stretch / 2, abs=3 * noise)
    if stretch:
        assert table["pattern_speed"] == pytest.approx(3, abs=5 * noise / (stretch / 2))


def test_a_box_wraps_and_particles_with_no_mass_count_alike(device):
    x, v = sphere("plummer", 5000)
    inside = np.linalg.norm(x, axis=1) < 20
    open_space = measured(device, x[inside], v[inside], 1, gravity_method="none")
    box = measured(
        device, x[inside] % 50, v[inside], 0, gravity_method="none", box={"size": 50, "periodic": True}
    )
    np.testing.assert_allclose(radii(box), radii(open_space), rtol=0.03)
    assert box["mass"] == 0


def test_sinks_are_listed_by_id_and_a_snapshot_gives_the_same(device):
    arrays = {
        "positions": np.eye(3),
        "velocities": np.eye(3)[::-1],
        "masses": [0.1, 2, 3],
        "types": [5, 1, 5],
        "ids": [9, 8, 7],
    }
    sinks = starling.Simulation(arrays, device=device).measure("sinks")
    assert sinks["id"].tolist() == [7, 9] and sinks["mass"] == pytest.approx([3, 0.1])
    assert sinks["z"].tolist() == [1, 0] and sinks["vz"].tolist() == [0, 1]

    galaxy = starling.Simulation("disc-galaxy", count=6000, device=device)
    galaxy.step(2)
    galaxy.save("now.hdf5")
    again = starling.Simulation("now.hdf5", device="cpu").measure("components")
    for name, column in galaxy.measure("components").items():
        np.testing.assert_allclose(again[name], column, rtol=1e-6, atol=1e-6, err_msg=name)
