#!/usr/bin/env python3
"""Sets the spectra and haloes of some cosmic boxes at z = 0 beside EuclidEmulator2 and two mass functions.

The boxes need the cosmology and the linear spectrum of the tables. Their mean is compared.
"""

import argparse
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Columns = dict[str, NDArray[np.float64]]


def read_columns(path: Path) -> Columns:
    lines = [line for line in path.read_text().splitlines() if not line.startswith("#")]
    return dict(zip(lines[0].split(","), np.loadtxt(lines[1:], delimiter=",", ndmin=2).T, strict=True))


def compare_spectra(spectra: list[Columns], theory: Columns, box: float) -> None:
    """The theory is averaged over the same waves. Bands are a tenth of a decade wide."""
    fundamental = 2 * np.pi / box
    shells = int(np.sum(spectra[0]["k"] <= 1))
    axis = np.arange(-shells, shells + 1) ** 2
    number = np.sqrt(axis[:, None, None] + axis[:, None] + axis).ravel()
    number = number[(number > 0) & (number < shells + 0.5)]
    power = np.exp(np.interp(np.log(fundamental * number), np.log(theory["k"]), np.log(theory["ee2_z0"])))
    expected = np.bincount(np.rint(number).astype(int), power)[1:]
    found = np.mean([(each["power"] * each["modes"])[:shells] for each in spectra], axis=0)
    k = spectra[0]["k"][:shells]
    band = np.floor(10 * np.log10(k))
    print("k up to   power / EE2")
    for each in np.unique(band):
        print(f"{k[band == each][-1]:7.3f}   {found[band == each].sum() / expected[band == each].sum():.3f}")
    miss = np.abs(found / expected - 1)
    print(f"{np.sum(miss <= 0.02)} of {shells} single shells are within 2%, and all within {miss.max():.1%}")


def compare_haloes(catalogues: list[Columns], theory: Columns, box: float) -> None:
    haloes = {
        name: np.concatenate([each[name] for each in catalogues]) for name in ("count", "mass", "m200m")
    }
    corrected = 1e10 * haloes["mass"] * (1 - haloes["count"] ** -0.6)
    least = 300 * 1e10 * haloes["mass"][0] / haloes["count"][0]
    volume = len(catalogues) * box**3
    print("log10 mass   groups above / Watson   spheres above / Tinker   Poisson error")
    for row in range(0, len(theory["log10_mass"]), 3):
        mass = 10 ** theory["log10_mass"][row]
        groups, spheres = volume * theory["fof_above_z0"][row], volume * theory["m200m_above_z0"][row]
        if mass > least and groups > 10:
            print(
                f"{np.log10(mass):10.1f} {np.sum(corrected > mass) / groups:23.3f}"
                f" {np.sum(1e10 * haloes['m200m'] > mass) / spheres:24.3f} {groups**-0.5:15.3f}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, help="the cosmology folder of the reference data")
    parser.add_argument("box", type=float, help="its side in Mpc/h")
    parser.add_argument("--spectra", type=Path, nargs="+", default=[])
    parser.add_argument("--haloes", type=Path, nargs="+", default=[])
    given = parser.parse_args()
    if given.spectra:
        theory = read_columns(given.tables / "nonlinear_power_planck2018.csv")
        compare_spectra([read_columns(path) for path in given.spectra], theory, given.box)
    if given.haloes:
        theory = read_columns(given.tables / "mass_function_planck2018.csv")
        compare_haloes([read_columns(path) for path in given.haloes], theory, given.box)


if __name__ == "__main__":
    main()
