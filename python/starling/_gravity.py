"""Gravity alone, for any set of points."""

import atexit
import threading
from typing import Any, NamedTuple

from starling import _core
from starling._arrays import DeviceName, choose_device, is_on_gpu, like, like_never_copies, readable
from starling._units import as_one_quantity, is_quantity

_solvers: dict[int | None, _core.GravitySolver] = {}  # by GPU, or None for the CPU
_lock = threading.Lock()


class Gravity(NamedTuple):
    accelerations: Any
    potentials: Any


def gravity(
    positions: Any,
    masses: Any,
    *,
    targets: Any = None,
    softening: Any = 0.0,
    accuracy: float = 1e-3,
    G: Any = None,
    device: DeviceName = "auto",
) -> Gravity:
    """The acceleration (N, 3) and the potential per unit mass (N,) of each particle, from all the others.

    positions: (N, 3), from NumPy, CuPy, PyTorch or any library that speaks DLPack.
    masses: (N,), or one number for all.
    targets: (M, 3) points at which to find the field, in place of the particles.
    softening: Plummer-equivalent; a pair is Newtonian beyond 2.8 times this.
    accuracy: the relative error that 99% of the accelerations stay below, from 1e-5 to 0.01.
    G: 1 by default. If the positions and masses are astropy quantities it is nature's, and the results are
        quantities too, unless it is given as a plain number.

    The results have the library and the device of `targets` or else `positions`, and are single precision
    if that array is single or less.
    """
    positions, masses, targets = map(as_one_quantity, (positions, masses, targets))
    if is_quantity(G) or (G is None and is_quantity(positions) and is_quantity(masses)):
        return _with_units(positions, masses, targets, softening, accuracy, G, device)
    if is_quantity(positions):
        targets, softening = (
            length.to(positions.unit) if is_quantity(length) else length for length in (targets, softening)
        )
        softening = softening.value if is_quantity(softening) else softening
    if any(map(is_on_gpu, (positions, masses, targets))):
        if device == "cpu":
            raise ValueError('the arrays are on a GPU, so device cannot be "cpu"')
        device = "gpu" if device == "auto" else device
    chosen = choose_device(device)
    sources, count = readable(positions, (None, 3), "positions")
    weights, _ = readable(masses, (count,), "masses")
    probes = None if targets is None else readable(targets, (None, 3), "targets")[0]
    if hasattr(softening, "__len__") and getattr(softening, "ndim", 1) > 0:
        raise TypeError("softening must be one number")

    model = positions if targets is None else targets

    def wrap(accelerations: Any, potentials: Any) -> Gravity:
        return Gravity(like(model, accelerations), like(model, potentials))

    numbers = float(softening), float(accuracy), float(1 if G is None else G)
    place = _core.current_gpu() if chosen is _core.Device.gpu else None
    with _lock:
        if place not in _solvers:
            _solvers[place] = _core.GravitySolver(chosen)
        return _solvers[place].solve(sources, weights, probes, *numbers, wrap, like_never_copies(model))


def _with_units(
    positions: Any, masses: Any, targets: Any, softening: Any, accuracy: float, G: Any, device: DeviceName
) -> Gravity:
    import astropy.constants
    import astropy.units as u

    if not (is_quantity(positions) and is_quantity(masses)):
        raise ValueError("G has a unit, so the positions and masses need theirs")
    length, potential = positions.unit, (u.km / u.s) ** 2
    found = gravity(
        positions.value,
        masses.value,
        targets=None if targets is None else u.Quantity(targets, length).value,
        softening=u.Quantity(softening, length).value,
        accuracy=accuracy,
        G=(astropy.constants.G if G is None else G).to_value(potential * length / masses.unit),
        device=device,
    )
    return Gravity(found.accelerations << potential / length, found.potentials << potential)


def release_memory() -> None:
    """Frees what `gravity` keeps from one call to the next."""
    with _lock:
        _solvers.clear()


atexit.register(_solvers.clear)  # while CUDA is still there
