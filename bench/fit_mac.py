"""Measures what sim/gravity/fmm/tolerance.hpp is fitted to, and checks it on other shapes.

Prints the 99th percentile of the force error over the accuracy asked for, which must stay below one. Then,
for each accuracy, the factor by which `Tolerance::per_source` could change before the worst fitted shape
reaches the margin. Exits with 1 if any shape breaks the promise.
"""

import argparse
import sys
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

import starling

Array = NDArray[np.float64]
Shape = Callable[[np.random.Generator, int], Array]

ACCURACIES = (1e-2, 3e-3, 1e-3, 3e-4, 1e-4, 1e-5)
MARGIN = 0.9
SAMPLES = 4000


def directions(random: np.random.Generator, count: int) -> Array:
    points = random.normal(size=(count, 3))
    return np.asarray(points / np.linalg.norm(points, axis=1, keepdims=True))


def sphere(radius_of_mass: Callable[[Array], Array]) -> Shape:
    return lambda random, count: directions(random, count) * radius_of_mass(
        random.uniform(0, 0.99, (count, 1))
    )


def disc(random: np.random.Generator, count: int) -> Array:
    radius, angle = random.gamma(2, size=count), random.uniform(0, 2 * np.pi, count)
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle), random.logistic(0, 0.05, count)])


def clumps(random: np.random.Generator, count: int) -> Array:
    """Clumps within clumps, on four levels."""
    points = 0.01 * random.normal(size=(count, 3))
    family = random.integers(0, 6**4, count)
    for level in range(4):
        points += random.normal(size=(6 ** (level + 1), 3))[family // 6 ** (3 - level)] / 3**level
    return points


def ring(random: np.random.Generator, count: int) -> Array:
    angle = random.uniform(0, 2 * np.pi, count)
    return np.column_stack([np.cos(angle), np.sin(angle), 0 * angle]) + 0.03 * random.normal(size=(count, 3))


def stream(random: np.random.Generator, count: int) -> Array:
    along = random.uniform(0, 12, count)
    path = np.column_stack([np.cos(along), np.sin(1.3 * along), np.sin(0.7 * along)])
    return path + 0.005 * along[:, None] * random.normal(size=(count, 3))


def pancakes(random: np.random.Generator, count: int) -> Array:
    """A cube that a few waves have moved until its sheets cross, as in the cosmic web."""
    start = random.uniform(-1, 1, (count, 3))
    waves = 3 * random.normal(size=(12, 3))
    phases = start @ waves.T + random.uniform(0, 2 * np.pi, 12)
    return np.asarray(start + 0.7 * np.sin(phases) @ (waves / np.sum(waves**2, axis=1, keepdims=True)))


FITTED: dict[str, Shape] = {
    "plummer": sphere(lambda mass: (mass ** (-2 / 3) - 1) ** -0.5),
    "hernquist": sphere(lambda mass: 1 / (mass**-0.5 - 1)),
    "cube": lambda random, count: random.uniform(-1, 1, (count, 3)),
    "disc": disc,
    "filaments": lambda random, count: random.normal(size=(count, 3)) ** 3,
    "cigar": lambda random, count: random.standard_t(3, (count, 3)) * [1, 0.1, 0.2],
    "clumps": clumps,
}
OTHERS: dict[str, Shape] = {
    "ring": ring,
    "stream": stream,
    "shell": lambda random, count: directions(random, count) * random.normal(1, 0.02, (count, 1)),
    "pancakes": pancakes,
}


def direct_sum(positions: Array, masses: Array, softening: float) -> Array:
    """The accelerations of the first `SAMPLES` particles, with the spline of Springel (2005)."""
    found = np.empty((min(SAMPLES, len(masses)), 3))
    for target in range(len(found)):
        apart = positions - positions[target]
        r = np.sqrt(np.einsum("ij,ij->i", apart, apart))
        r[target] = np.inf
        pull = masses / (r * r * r)
        inside = r < 2.8 * softening
        u = r[inside] / (2.8 * softening or 1)
        core = u**3 * (32 / 3 + u * u * (32 * u - 38.4))
        shell = u**3 * (64 / 3 + u * (u * (38.4 - 32 / 3 * u) - 48)) - 1 / 15
        pull[inside] *= np.where(u < 0.5, core, shell)
        found[target] = pull @ apart
    return found


def errors_over_accuracy(shape: Shape, count: int, softening: float) -> list[float]:
    random = np.random.default_rng(1)
    positions, masses = shape(random, count), random.uniform(0.5, 2, count)
    exact = direct_sum(positions, masses, softening)
    starling.release_memory()  # or the MAC would start from the last shape's accelerations
    ratios = []
    for accuracy in ACCURACIES:
        found = starling.gravity(positions, masses, softening=softening, accuracy=accuracy).accelerations
        error = np.linalg.norm(found[: len(exact)] - exact, axis=1) / np.linalg.norm(exact, axis=1)
        ratios.append(float(np.quantile(error, 0.99)) / accuracy)
    return ratios


def table(shapes: dict[str, Shape], counts: list[int], softenings: list[float]) -> Array:
    """Returns the worst ratio at each accuracy."""
    rows = []
    for name, shape in shapes.items():
        for count in counts:
            for softening in softenings:
                rows.append(errors_over_accuracy(shape, count, softening))
                print(f"{name:<10}{count:>9}{softening:>10g}", *(f"{x:7.2f}" for x in rows[-1]), flush=True)
    return np.asarray(np.max(rows, axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, nargs="+", default=[8000, 60_000])
    parser.add_argument("--softening", type=float, nargs="+", default=[0, 0.02, 0.2])
    options = parser.parse_args()
    print(f"{'shape':<10}{'count':>9}{'softening':>10}", *(f"{x:7.0e}" for x in ACCURACIES))
    fitted = table(FITTED, options.count, options.softening)
    # The error is close to proportional to what each source may add.
    print(f"{'factor for per_source':<29}", *(f"{x:7.2f}" for x in MARGIN / fitted))
    others = table(OTHERS, options.count, options.softening)
    sys.exit(0 if max(fitted.max(), others.max()) < 1 else 1)


if __name__ == "__main__":
    main()
