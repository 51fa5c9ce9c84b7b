"""agora_outcome.py SNAPSHOT...: the stars, the wind and the Kennicutt-Schmidt relation of an `agora-disc`.

As in the AGORA comparison, patches are 750 pc wide and rings 300, and the stars of the last 20 Myr give their
rates. Those with no young star count too. Several snapshots are pooled.
"""

import sys
from typing import Any

import h5py  # type: ignore[import-untyped, import-not-found, unused-ignore]
import numpy as np
from numpy.typing import NDArray

SUNS = 1e10
MYR = 1 / 977.8
PATCH = 0.75
YOUNG_MYR = 20
KEPT_MASS = 1 - 0.163


def patches(positions: NDArray[Any], masses: NDArray[Any]) -> NDArray[Any]:
    """Solar masses in a square kiloparsec."""
    edges = PATCH * np.arange(-20, 21)
    return np.histogramdd(positions[:, :2], bins=[edges, edges], weights=masses)[0].ravel() / PATCH**2


def rings(positions: NDArray[Any], masses: NDArray[Any]) -> NDArray[Any]:
    edges = np.linspace(0, 15, 51)
    in_rings = np.histogram(np.hypot(*positions[:, :2].T), bins=edges, weights=masses)[0]
    return np.asarray(in_rings / (np.pi * np.diff(edges**2)))


def surface_densities(path: str) -> list[NDArray[Any]]:
    """Of gas, in solar masses per square parsec, and of star formation, in those per year and square kpc."""
    with h5py.File(path) as file:
        gas, stars, time = file["PartType0"], file["PartType4"], file["Header"].attrs["Time"]
        centre = np.median(file["PartType3/Coordinates"], axis=0)
        places, masses = gas["Coordinates"][:] - centre, SUNS * gas["Masses"][:]
        at_birth = SUNS * stars["Masses"][:] / np.where(stars["SupernovaDelay"][:] > 0, 1, KEPT_MASS)
        if file["Starling/Scene"].attrs["stars.feedback"] == 0:
            at_birth = SUNS * stars["Masses"][:]
        young = stars["StellarFormationTime"][:] > time - YOUNG_MYR * MYR
        rate = at_birth[young] / (1e6 * YOUNG_MYR)
        leaving = (np.abs(np.abs(places[:, 2]) - 2) < 0.5) * gas["Velocities"][:, 2] * np.sign(places[:, 2])
        wind = np.sum(masses * np.maximum(leaving, 0)) * MYR / 1e6
        print(
            f"{time / MYR:.0f} Myr: {at_birth.sum():.3g} Msun of stars formed, now {rate.sum():.2f} a year; "
            f"{wind:.2f} a year flow out at a height of 2 kpc"
        )
        births = stars["Coordinates"][:][young] - centre
        return [np.array([bins(places, masses) / 1e6, bins(births, rate)]) for bins in (patches, rings)]


def print_relation(name: str, gas: NDArray[Any], rate: NDArray[Any]) -> None:
    print(f"gas    {name:<9}dex above the line")
    for low in 10 ** np.arange(0.5, 3.5, 0.25):
        chosen = (gas >= low) & (gas < low * 10**0.25)
        if rate[chosen].sum() > 0:
            line = np.mean(10**-3.78 * gas[chosen] ** 1.37)
            print(f"{gas[chosen].mean():<7.3g}{chosen.sum():<9}{np.log10(rate[chosen].mean() / line):+.2f}")


def main() -> None:
    each = [surface_densities(path) for path in sys.argv[1:]]
    for place, name in enumerate(["patches", "rings"]):
        print_relation(name, *np.concatenate([both[place] for both in each], axis=1))


if __name__ == "__main__":
    main()
