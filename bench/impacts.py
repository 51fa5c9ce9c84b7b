"""impacts.py CASE [COUNT] [KEY=VALUE...]: planets, stars and their collisions, beside theory.

The cases are planet, polytrope, head-on, disruption and moon. The keys go to each scene.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import starling

Array = NDArray[np.float64]
Keys = dict[str, str]

G = 6.6743e-11
MOON = 7.35e22
EARTH_MOON_SPIN = 3.5e34
HOUR = 3600


def start(scene: str, count: int, keys: Keys) -> starling.Simulation:
    """From a built-in scene's name, or a scene's text."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scene.toml")
        path.write_text(scene)
        return starling.Simulation(path if "=" in scene else scene, count=count, **keys)  # type: ignore[arg-type]


def total(simulation: starling.Simulation, values: Array) -> Array:
    return np.asarray(simulation.masses @ values)


def planet(count: int, keys: Keys) -> None:
    earth = start('generate = {model = "planet", mass = "0.887 Mearth"}', count, keys)
    fastest = 0.0
    for moment in np.arange(1, 21) * 100.0:
        earth.run(until=moment)
        fastest = max(fastest, float(np.sqrt(np.mean(np.sum(earth.velocities**2, axis=1)))))
    print(f"in the 2000 s after settling the rms speed is at most {fastest:.1f} m/s")


def lane_emden(index: float) -> tuple[Array, Array, Array]:
    """The radius, the mass within it and the density, for a mass and a radius of 1."""
    step = 1e-4
    rows = [(step, step**3 / 3, 1.0)]
    while (theta := rows[-1][2] - step * rows[-1][1] / rows[-1][0] ** 2) > 0:
        xi = rows[-1][0] + step
        rows.append((xi, rows[-1][1] + step * (xi - step / 2) ** 2 * theta**index, theta))
    radius, mass, thetas = np.array(rows).T
    return radius / radius[-1], mass / mass[-1], thetas**index * radius[-1] ** 3 / (4 * np.pi * mass[-1])


def slowest_period(radius: Array, mass: Array, density: Array, gamma: float) -> float:
    """Of radial pulsation, by Rayleigh and Ritz with even powers of the radius."""
    width = np.gradient(radius)
    weight = mass * density / radius**2
    pressure = np.cumsum((weight * width)[::-1])[::-1]
    shapes = np.array([radius ** (2 * k) for k in range(5)])
    slopes = np.gradient(shapes, radius, axis=1)
    stiffness = (slopes * gamma * pressure * radius**4 * width) @ slopes.T
    stiffness += (shapes * (3 * gamma - 4) * weight * radius**3 * width) @ shapes.T
    inertia = (shapes * density * radius**4 * width) @ shapes.T
    return float(2 * np.pi / np.sqrt(np.linalg.eigvals(np.linalg.solve(inertia, stiffness)).real.min()))


def polytrope(count: int, keys: Keys) -> None:
    star = start('generate.model = "polytrope"', count, keys)
    radius, mass, density = lane_emden(1.5)
    radii = np.linalg.norm(star.positions, axis=1)
    order = np.argsort(radii)
    print("mass within  radius  density  (errors)")
    for tenth, shell in enumerate(np.array_split(order, 10)):
        wanted = np.mean(np.interp(radii[shell], radius, density))
        middle = np.interp((tenth + 0.5) / 10, mass, radius)
        errors = np.median(radii[shell]) / middle - 1, np.mean(star.densities[shell]) / wanted - 1
        print(f"{(tenth + 0.5) / 10:<12} {errors[0]:+.2%}  {errors[1]:+.2%}")

    period = slowest_period(radius, mass, density, 5 / 3)
    star.velocities = 0.02 * star.positions
    moments = period * np.arange(1, 86) / 40
    swell = []
    for moment in moments:
        star.run(until=moment)
        swell.append(total(star, np.sum(star.positions * star.velocities, axis=1)))
    turns = [
        moments[k] + (moments[k + 1] - moments[k]) * swell[k] / (swell[k] - swell[k + 1])
        for k in range(len(swell) - 1)
        if swell[k] * swell[k + 1] < 0
    ]
    found = (turns[2] - turns[0] + turns[3] - turns[1]) / 2
    print(f"the period is {found:.4f}, for {period:.4f}: {found / period - 1:+.2%}")


def head_on(count: int, keys: Keys) -> None:
    """Leinhardt & Stewart (2012, ApJ 745, 79) have M_lr / M = 1 - Q / (2 Q*)."""
    scene = """
        component.first = {model = "planet", mass = "0.1 Mearth"}
        component.second = {model = "planet", mass = "0.1 Mearth", impact = {angle = 0, time = 300}}"""
    rows = []
    for speed in (2, 2.4, 2.8, 3.2, 3.6):
        pair = start(scene, count, {**keys, "component.second.impact.speed": str(speed)})
        mass = pair.masses.sum()
        contact = np.ptp(pair.positions[:, 1])
        pair.run(until=8 * HOUR)
        remnants = pair.measure("remnants")["mass"]
        energy = speed**2 * 2 * G * mass / contact / 8
        rows.append((energy, remnants[0] / mass if len(remnants) else 0))
    energies, shares = np.array(rows).T
    threshold = np.interp(-0.5, -shares, energies)
    binding = 0.8 * np.pi * 1000 * G * (mass / (4 / 3 * np.pi * 1000)) ** (2 / 3)
    print(f"Q* = {threshold:.3g} J/kg and c* = {threshold / binding:.2f}")
    for ratio, share in zip(energies / threshold, shares, strict=True):
        print(f"Q / Q* = {ratio:.2f}: M_lr / M = {share:.3f}, for {1 - ratio / 2:.3f}")


def disruption(count: int, keys: Keys) -> None:
    """The tide spreads the energies by G M R / r_t². An even spread falls back as t^(-5/3) (Rees 1988)."""
    star = start("tidal-disruption", count, keys)
    star.run(until=30)
    hole, spread = 1e6, 100
    energies = (
        np.sum(star.velocities**2, axis=1) / 2 - hole / np.linalg.norm(star.positions, axis=1)
    ) / spread
    low, high = np.quantile(energies, [0.05, 0.95])
    print(
        f"{np.mean(energies < 0):.1%} is bound; 90% of the energies lie from {low:.2f} to {high:.2f} spreads"
    )
    periods = (-energies[energies < 0]) ** -1.5
    for most, least in ((0.8, 0.4), (0.4, 0.05)):
        edges = np.geomspace(most**-1.5, least**-1.5, 7)
        rates = np.histogram(periods, edges)[0] / np.diff(edges)
        power = np.polyfit(np.log(edges[1:]), np.log(rates), 1)[0]
        print(f"what is bound by {most} to {least} spreads falls back as t^{power:.2f}")


def moon(count: int, keys: Keys) -> None:
    for seed in (1, 3, 5):
        began = time.perf_counter()
        impact = start("moon-impact", count, {**keys, "generate.seed": str(seed)})
        first, settled = impact.diagnostics, time.perf_counter()
        impact.run(until=24 * HOUR)
        last, ended = impact.diagnostics, time.perf_counter()
        earth = {name: column[0] for name, column in impact.measure("remnants").items()}
        energy = last.total / first.total - 1
        spin = last.angular_momentum[2] / first.angular_momentum[2] - 1
        print(f"seed {seed}: {settled - began:.0f} s to settle, {ended - settled:.0f} s to run")
        print(f"  {last.step} steps; energy {energy:+.1e}, angular momentum {spin:+.1e}")
        print(
            f"  a disc of {earth['disc_mass'] / MOON:.2f} Moons and "
            f"{earth['disc_angular_momentum'] / EARTH_MOON_SPIN:.2f} L_EM, "
            f"{earth['disc_material_100']:.1%} iron and {earth['disc_component_1']:.0%} from the impactor"
        )


def main() -> None:
    cases: dict[str, Callable[[int, Keys], None]] = {
        "planet": planet,
        "polytrope": polytrope,
        "head-on": head_on,
        "disruption": disruption,
        "moon": moon,
    }
    count = int(float(sys.argv[2])) if len(sys.argv) > 2 else 100_000
    cases[sys.argv[1]](count, dict(key.split("=", 1) for key in sys.argv[3:]))


if __name__ == "__main__":
    main()
