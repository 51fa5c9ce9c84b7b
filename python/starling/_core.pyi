import enum
import os
from collections.abc import Callable
from typing import Any, TypeVar

from numpy.typing import NDArray

_Wrapped = TypeVar("_Wrapped")

version: str

class Device(enum.Enum):
    cpu = 0
    gpu = 1

def choose_device(wish: Device | None) -> Device: ...
def current_gpu() -> int: ...
def write_field_table(path: str, potential: NDArray[Any], extent: float, scale: float, /) -> None: ...
def scene_keys() -> list[str]: ...
def extra_fields(only_inputs: bool) -> list[str]: ...

class GravitySolver:
    def __init__(self, device: Device) -> None: ...
    def solve(
        self,
        positions: object,
        masses: object,
        targets: object,
        softening: float,
        accuracy: float,
        constant: float,
        wrap: Callable[[Any, Any], _Wrapped],
        never_copies: bool,
    ) -> _Wrapped: ...

class Run:
    notes: list[str]
    constant: float
    @staticmethod
    def start(
        source: str | dict[str, NDArray[Any]], overrides: list[tuple[str, str]], device: Device, gpus: int
    ) -> Run: ...
    def diagnostics(self) -> tuple[Any, ...]: ...
    def step(self, steps: int) -> None: ...
    def run(self, until: str | None) -> None: ...
    def fields(self) -> dict[str, NDArray[Any]]: ...
    def on_device(self, name: str) -> Any: ...
    def measure(
        self,
        what: str,
        mesh: int,
        linking_length: float,
        least_members: int,
        centre: tuple[float, float, float] | None,
    ) -> list[tuple[str, list[float]]]: ...
    def save(self, path: str | os.PathLike[str], format: str) -> list[str]: ...
    def render(
        self, width: int, height: int, path: str | os.PathLike[str] | None
    ) -> tuple[NDArray[Any], list[str]]: ...
