"""Arrays of any library, on their way in and out."""

import functools
import sys
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from starling import _core

DeviceName = Literal["auto", "cpu", "gpu"]

_DLPACK_GPUS = (2, 13)  # CUDA's own memory, and its managed memory


@functools.cache
def choose_device(name: DeviceName) -> _core.Device:
    if name not in ("auto", "cpu", "gpu"):
        raise ValueError(f'device must be "auto", "cpu" or "gpu", not {name!r}')
    return _core.choose_device(None if name == "auto" else _core.Device[name])


def is_on_gpu(array: Any) -> bool:
    return hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] in _DLPACK_GPUS


def library_of(array: Any) -> Any:
    if hasattr(array, "__array_namespace__"):
        return array.__array_namespace__()
    return sys.modules.get(type(array).__module__.partition(".")[0])


def like(model: Any, result: Any) -> Any:
    """The result as an array of the model's library."""
    library = library_of(model)
    return result if library is np or not hasattr(library, "from_dlpack") else library.from_dlpack(result)


def like_never_copies(model: Any) -> bool:
    """DLPack lets a library copy, as JAX may."""
    return type(model).__module__ in ("cupy", "torch")


def on_host(array: Any, name: str) -> NDArray[Any]:
    if hasattr(array, "cpu"):  # PyTorch, whose bfloat16 NumPy lacks
        array = array.detach().cpu()
        array = array.float() if array.is_floating_point() and array.element_size() < 4 else array
    elif is_on_gpu(array) and hasattr(array, "get"):  # CuPy
        array = array.get()
    if isinstance(array, np.ma.MaskedArray) and array.mask.any():
        raise ValueError(f"{name} has masked values")
    array = np.asarray(array)
    if array.dtype.kind in "cSUO":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    return array  # type: ignore[no-any-return]


def require_shape(shape: tuple[int, ...], wanted: tuple[int | None, ...], name: str) -> None:
    """None stands for any length."""
    if len(shape) != len(wanted) or any(
        want not in (None, has) for has, want in zip(shape, wanted, strict=True)
    ):
        raise ValueError(f"{name} must have shape {str(wanted).replace('None', 'N')}, not {tuple(shape)}")


def readable(
    array: Any, wanted: tuple[int | None, ...], name: str, may_repeat: bool = False
) -> tuple[object, int]:
    """What the solver can read, and its number of rows. An array on a GPU stays as it is.

    If it `may_repeat`, one number or one vector stands for all rows.
    """
    if is_on_gpu(array):
        shape = np.shape(array)
        require_shape(shape, wanted, name)
        return (array.detach() if getattr(array, "requires_grad", False) else array).__dlpack__(), shape[0]
    array = on_host(array, name)
    element = np.float32 if array.dtype.kind == "f" and array.dtype.itemsize <= 4 else np.float64
    array = np.require(array, element, ["C_CONTIGUOUS", "ALIGNED"])
    if array.ndim == 0 and len(wanted) == 1:
        array = np.broadcast_to(array, wanted[0] or 0)
    if may_repeat and array.shape in ((), wanted[1:]):
        array = np.broadcast_to(array, [length or 0 for length in wanted])
    require_shape(array.shape, wanted, name)
    return array, len(array)
