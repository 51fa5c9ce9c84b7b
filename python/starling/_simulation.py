"""A simulation that Python steps and reads."""

import logging
import os
import threading
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from starling import _core
from starling._arrays import DeviceName, choose_device
from starling._inputs import particle_fields, scene_keys


class Diagnostics(NamedTuple):
    step: int
    time: float
    kinetic: float
    potential: float
    thermal: float
    total: float
    momentum: tuple[float, float, float]
    angular_momentum: tuple[float, float, float]


def _tell(notes: list[str]) -> None:
    for note in notes:
        logging.getLogger("starling").warning("starling: %s", note.replace("--set ", ""))


class _Field:
    """A read-only copy of the present state, in the order of the input."""

    def __init__(self, name: str = "") -> None:
        self._name = name

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, simulation: "Simulation", owner: type) -> NDArray[Any]:
        return self if simulation is None else simulation._present_fields()[self._name]

    def __set__(self, simulation: "Simulation", value: object) -> None:
        raise AttributeError(f"{self._name} cannot be set; make a new Simulation from arrays")


class Simulation:
    """Particles under gravity and gas pressure.

    input: a built-in scene's name, a TOML scene, a particle file, or a dict of arrays with `positions` and
        `masses`, and optionally `velocities`, `internal_energies`, `types` and `ids`.
    gpus: how many of this machine's GPUs share the work. The result is the same for any number.
    overrides: scene keys, as `gas_gamma=1.4`, `gas={"gamma": 1.4}` or `**{"gas.gamma": 1.4}`. `softening`,
        `accuracy`, `G`, `count` and `seed` are short for their keys.
    """

    positions = _Field()
    velocities = _Field()
    masses = _Field()
    types = _Field()
    ids = _Field()
    accelerations = _Field()
    potentials = _Field()
    internal_energies = _Field()
    densities = _Field()
    smoothing_lengths = _Field()

    def __init__(
        self,
        input: str | os.PathLike[str] | Mapping[str, Any],
        *,
        device: DeviceName = "auto",
        gpus: int = 1,
        **overrides: object,
    ) -> None:
        source = particle_fields(input) if isinstance(input, Mapping) else os.fspath(input)
        if gpus not in range(1, 65):
            raise ValueError(f"gpus must be a whole number from 1 to 64, not {gpus!r}")
        if gpus > 1 and device == "cpu":
            raise ValueError("gpus does not go with device='cpu'")
        self._device = choose_device(device)
        self._run = _core.Run.start(source, list(scene_keys(overrides)), self._device, int(gpus))
        self._lock = threading.Lock()
        self._fields: dict[str, NDArray[Any]] = {}
        _tell(self._run.notes)

    @property
    def device(self) -> str:
        return self._device.name

    @property
    def G(self) -> float:
        return self._run.constant

    @property
    def time(self) -> float:
        return self.diagnostics.time

    @property
    def diagnostics(self) -> Diagnostics:
        with self._lock:
            return Diagnostics(*self._run.diagnostics())

    def step(self, steps: int = 1) -> None:
        """After Ctrl-C the steps under way finish, and the simulation can go on."""
        if steps < 0:
            raise ValueError("steps must not be negative")
        with self._lock:
            self._fields = {}
            self._run.step(steps)

    def run(self, until: float | str | None = None) -> None:
        """To exactly that time, which may also be like "2 Gyr" or "z=0", or else to the scene's end."""
        with self._lock:
            self._fields = {}
            self._run.run(until if until is None or isinstance(until, str) else repr(float(until)))

    def on_device(self, name: str) -> Any:
        """A copy of a field that stays on the device, for `cupy.from_dlpack` or `torch.from_dlpack`."""
        with self._lock:
            return self._run.on_device(name)

    def measure(
        self,
        what: Literal["spectrum", "haloes", "profile"],
        *,
        mesh: int = 0,
        linking_length: float = 0.2,
        least_members: int = 20,
        centre: tuple[float, float, float] | None = None,
    ) -> dict[str, NDArray[np.float64]]:
        """The columns of `starling measure`, by name."""
        with self._lock:
            columns = self._run.measure(what, mesh, linking_length, least_members, centre)
        return {name: np.array(values) for name, values in columns}

    def save(self, path: str | os.PathLike[str], format: str = "") -> None:
        """Writes a snapshot as hdf5, gadget1, gadget2, tipsy or text; by default the extension tells."""
        with self._lock:
            _tell(self._run.save(path, format))

    def render(
        self, path: str | os.PathLike[str] | None = None, size: tuple[int, int] = (1920, 1080)
    ) -> NDArray[Any]:
        """A picture as (height, width, 3) bytes, and as a PNG file if a path is given.

        The `picture` and `keyframe` keys aim the camera. The first picture of a size decides the rest.
        """
        if not all(1 <= side <= 8192 for side in size):
            raise ValueError("each side of a picture must be from 1 to 8192")
        if path is not None and not os.fspath(path).lower().endswith(".png"):
            raise ValueError(f"{path}: a picture's name must end in .png")
        with self._lock:
            pixels, notes = self._run.render(*size, path)
        _tell(notes)
        return pixels[..., :3]

    def _present_fields(self) -> dict[str, NDArray[Any]]:
        with self._lock:
            self._fields = self._fields or self._run.fields()
            return self._fields


for _name in _core.extra_fields(only_inputs=False):
    setattr(Simulation, _name, _Field(_name))
