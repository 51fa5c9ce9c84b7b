"""A simulation that Python steps, reads and steers."""

import contextlib
import logging
import os
import signal
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from starling import _core
from starling._arrays import DeviceName, choose_device, is_on_gpu, on_host, readable
from starling._inputs import (
    can_stay_on_gpu,
    fields_in_place,
    particle_fields,
    plain_fields,
    scene_keys,
    shape_of,
    take_units,
)
from starling._substep import Substep
from starling._units import Units, as_text, is_quantity

_SETTABLE = ("positions", "velocities", "masses", "internal_energies")
_SINGULARS = dict(zip(("position", "velocity", "mass", "internal_energy"), _SETTABLE, strict=True))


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
    """A read-only copy of the present state, in the order of the input. Some can be replaced whole."""

    def __init__(self, name: str = "") -> None:
        self._name = name

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, simulation: "Simulation", owner: type) -> NDArray[Any]:
        return self if simulation is None else simulation._present_fields()[self._name]

    def __set__(self, simulation: "Simulation", value: object) -> None:
        if self._name not in _SETTABLE:
            raise AttributeError(f"{self._name} cannot be set; only {', '.join(_SETTABLE)} can")
        simulation.set(**{self._name: value})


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
        keys = list(scene_keys(overrides))
        if isinstance(input, Mapping):
            input, keys = take_units(input, keys)
        if gpus not in range(1, 65):
            raise ValueError(f"gpus must be a whole number from 1 to 64, not {gpus!r}")
        if gpus > 1 and device == "cpu":
            raise ValueError("gpus does not go with device='cpu'")
        self._device = choose_device(device)
        self._gpus = int(gpus)
        if isinstance(input, Mapping) and self._has_one_gpu() and can_stay_on_gpu(input, keys):
            self._run = _core.Run.start_in_place(fields_in_place(input), keys, self._device)
        else:
            source = particle_fields(input) if isinstance(input, Mapping) else os.fspath(input)
            self._run = _core.Run.start(source, keys, self._device, self._gpus)
        self._lock = threading.Lock()
        self._callback: Callable[[Substep], object] | None = None
        self._library: Any = np
        self._calling = threading.local()
        self._is_interrupted = False
        self._has_warned = False
        self._fields: dict[str, NDArray[Any]] = {}
        _tell(self._run.notes)

    def __setattr__(self, name: str, value: object) -> None:
        # Scripts may keep attributes of their own here, so a slip such as `velocity` is no error.
        if meant := _SINGULARS.get(name):
            _tell([f"setting {name} does not change the simulation; its field is {meant}"])
        super().__setattr__(name, value)

    @property
    def device(self) -> str:
        return self._device.name

    @property
    def G(self) -> float:
        return self._run.constant

    @property
    def units(self) -> Units | None:
        """None where the numbers have no physical meaning, as with G = 1."""
        units = self._run.units
        return units and Units(*units)

    @property
    def time(self) -> float:
        return self.diagnostics.time

    @property
    def diagnostics(self) -> Diagnostics:
        with self._turn():
            return Diagnostics(*self._run.diagnostics())

    def step(self, steps: int = 1) -> None:
        """After Ctrl-C the steps under way finish, and the simulation can go on."""
        if steps < 0:
            raise ValueError("steps must not be negative")
        with self._changing():
            self._run.step(steps)

    def run(
        self, until: Any = None, *, folder: str | os.PathLike[str] | None = None, overwrite: bool = False
    ) -> None:
        """To exactly that time, which may also be like "2 Gyr" or "z=0", or else to the scene's end.

        A negative time that is past turns the run backwards, and a later one turns it forwards again.
        folder: gets the snapshots, tables and plots of `starling run`. The next call may go on with it.
        """
        if is_quantity(until):
            until = as_text(until)
        with self._changing():
            self._run.run(
                until if until is None or isinstance(until, str) else repr(float(until)), folder, overwrite
            )

    def set(self, **changes: Any) -> None:
        """Replaces `positions`, `velocities`, `masses` or `internal_energies`, or changes live keys.

        The forces are found anew, first for all the keys and then for all the arrays.
        """
        given = plain_fields({name: changes.pop(name) for name in _SETTABLE if name in changes}, self.units)
        with self._changing():
            arrays = {name: self._by_origin(name, array) for name, array in given.items()}
            if keys := list(scene_keys(changes)):
                self._run.change(keys)
            if arrays:
                self._run.assign(arrays)

    def add(self, input: str | Mapping[str, Any], **overrides: object) -> None:
        """Adds a dict of arrays, or a built-in scene with its `generate` and `place` keys."""
        keys = list(scene_keys(overrides))
        if isinstance(input, str):
            with self._changing():
                return self._run.change([("add", input), *keys])
        if not isinstance(input, Mapping):
            raise TypeError("add takes a dict of arrays, or the name of a built-in scene")
        if unfit := [key for key, _ in keys if not key.startswith("gravity.softening")]:
            raise ValueError(
                f"{unfit[0]} cannot go with added arrays, which take only a softening for a new type"
            )
        fields = particle_fields(plain_fields(input, self.units))
        if (
            "ids" in input
            and (taken := np.intersect1d(on_host(input["ids"], "ids").astype(np.uint64), self.ids)).size > 0
        ):
            raise ValueError(f"a particle has the ID {taken[0]} already; leave ids out to get new ones")
        keys.append(("units.G", repr(self.G)))
        if units := self.units:
            keys.append(("units.length", f"{units.length!r} cm"))
        with self._changing():
            self._run.add(fields, keys, "ids" in input, "components" in input)

    def remove(self, which: Any) -> None:
        """Removes the particles of a mask or a list of rows. The others move up."""
        is_removed = np.zeros(len(self.ids), bool)
        rows = on_host(which, "which")
        if rows.size > 0:
            is_removed[rows] = True
        if is_removed.all():
            raise ValueError("that would leave no particles")
        if is_removed.any():
            with self._changing():
                self._run.remove(np.flatnonzero(is_removed).tolist())

    def set_callback(self, callback: Callable[[Substep], object] | None, library: Any = np) -> None:
        """Calls it whenever forces have been found, so that it can add to them. None removes it.

        library: that of the arrays which it gets. Those of `cupy` or `torch` stay on the GPU.
        """
        if callback is not None and not callable(callback):
            raise TypeError("the callback must be a function or None")
        # The solver is hidden from the garbage collector, so it must not hold on to the callback.
        own = weakref.proxy(self)
        with self._changing():
            self._callback, self._library = callback, library
            self._run.set_callback(None if callback is None else lambda substep: own._call_back(substep))

    def on_device(self, name: str) -> Any:
        """A copy of a field that stays on the device, for `cupy.from_dlpack` or `torch.from_dlpack`."""
        with self._turn():
            return self._run.on_device(name)

    def measure(
        self,
        what: Literal["spectrum", "haloes", "profile", "components", "sinks", "remnants"],
        *,
        mesh: int = 0,
        linking_length: float = 0.2,
        least_members: int = 20,
        centre: tuple[float, float, float] | None = None,
        planet_density: float = 0,
    ) -> dict[str, NDArray[np.float64]]:
        """The columns of `starling measure`, by name."""
        with self._turn():
            columns = self._run.measure(what, mesh, linking_length, least_members, centre, planet_density)
        return {name: np.array(values) for name, values in columns}

    def save(self, path: str | os.PathLike[str], format: str = "") -> None:
        """Writes a snapshot as hdf5, gadget1, gadget2, tipsy or text; by default the extension tells."""
        with self._turn():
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
        with self._turn():
            pixels, notes = self._run.render(*size, path)
        _tell(notes)
        return pixels[..., :3]

    def __repr__(self) -> str:
        step, time = self.diagnostics[:2]
        return f"<Simulation at t = {time:.6g} after {step} steps, on the {self.device.upper()}>"

    def _repr_png_(self) -> bytes:
        """What a notebook shows."""
        with tempfile.TemporaryDirectory() as folder:
            self.render(Path(folder, "now.png"), size=(800, 600))
            return Path(folder, "now.png").read_bytes()

    def _has_one_gpu(self) -> bool:
        return self._device is _core.Device.gpu and self._gpus == 1

    def _by_origin(self, name: str, array: Any) -> object:
        """Gas that sinks have swallowed keeps its row in the solver, as it does in `on_device`."""
        shape = shape_of(name, self._run.numbered)
        if is_on_gpu(array) and not self._has_one_gpu():
            array = on_host(array, name)
        if len(np.shape(array)) == len(shape) and len(array) != shape[0]:
            origins = self._run.origins()
            present = readable(on_host(array, name), shape_of(name, len(origins)), name)[0]
            array = np.zeros(shape)
            array[origins] = present
        return readable(array, shape, name, may_repeat=True)[0]

    def _call_back(self, substep: _core.Substep) -> bool:
        """Returns whether to stop."""
        self._calling.is_inside = True
        try:
            now = Substep(substep, self._library, self.units, self._warn_of_steps)
            if self._callback is not None and self._callback(now) is not None:
                raise TypeError("a callback returns nothing; it calls add_acceleration or add_heating")
        finally:
            self._calling.is_inside = False
        return self._is_interrupted

    def _warn_of_steps(self) -> None:
        if not self._has_warned and self._run.max_step == 0:
            _tell(["what a callback adds does not shorten the steps; set time.max_step to resolve it"])
        self._has_warned = True

    def _turn(self) -> contextlib.AbstractContextManager[Any]:
        if getattr(self._calling, "is_inside", False):
            raise RuntimeError(
                "a callback cannot use its simulation; its argument has the time and the fields"
            )
        return self._lock

    @contextlib.contextmanager
    def _changing(self) -> Iterator[None]:
        """Ctrl-C must not cut a callback short, so the first one waits for the end of the step."""

        def interrupt(*_: object) -> None:
            self._is_interrupted = True
            signal.signal(signal.SIGINT, signal.default_int_handler)

        with self._turn():
            self._fields = {}
            self._is_interrupted = False
            defers = (
                self._callback is not None
                and threading.current_thread() is threading.main_thread()
                and signal.getsignal(signal.SIGINT) is signal.default_int_handler
            )
            if defers:
                signal.signal(signal.SIGINT, interrupt)
            try:
                yield
            finally:
                if defers:
                    signal.signal(signal.SIGINT, signal.default_int_handler)
            if self._is_interrupted:
                raise KeyboardInterrupt

    def _present_fields(self) -> dict[str, NDArray[Any]]:
        with self._turn():
            self._fields = self._fields or self._run.fields()
            return self._fields


for _name in _core.extra_fields(only_inputs=False):
    setattr(Simulation, _name, _Field(_name))
