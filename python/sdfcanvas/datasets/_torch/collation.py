"""How PyTorch's DataLoader collates samples. Nothing here imports PyTorch unless it is in use."""

import importlib
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdfcanvas.datasets._base.extras import NUMERIC
from sdfcanvas.datasets._base.targets import Target

COLLATE = "torch.utils.data._utils.collate"


class BatchedSample(tuple[Any, Any]):
    """An `(image, target)` whose arrays may be rows of its batch's, which then need no copy to be stacked."""

    __slots__ = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (tuple(self),)


class Subclassed(NamedTuple):
    """A tensor of a subclass, such as torchvision's boxes, on its way out of a worker."""

    values: NDArray[Any]
    type: type
    attributes: dict[str, Any]


def as_tensors(batch: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    from_numpy = importlib.import_module("torch").from_numpy

    def rebuilt(value: Subclassed) -> Any:
        vars(tensor := from_numpy(value.values).as_subclass(value.type)).update(value.attributes)
        return tensor

    found = list(map(dict, batch))
    for target in found:
        for key, value in target.items():
            if isinstance(value, np.ndarray) and value.dtype.kind in NUMERIC:
                target[key] = from_numpy(value)
            elif type(value) is Subclassed:
                target[key] = rebuilt(value)
    return found


class TensorTargets(list[dict[str, Any]]):
    """Targets as tensors. They are pickled as NumPy arrays, as a file descriptor per tensor could hit the limit."""

    def __init__(self, batch: Sequence[Target], **_options: Any) -> None:
        super().__init__(as_tensors(batch))

    def __reduce__(self) -> tuple[Any, ...]:
        tensor = importlib.import_module("torch").Tensor

        def converted(value: Any) -> Any:
            if not isinstance(value, tensor):
                return value
            try:
                array = value.numpy()
            except (TypeError, RuntimeError):
                # A transform may have made one that NumPy has no form for.
                return value
            return array if type(value) is tensor else Subclassed(array, type(value), vars(value))

        return as_tensors, ([{key: converted(value) for key, value in target.items()} for target in self],)


def are_consecutive_rows(rows: Sequence[Any]) -> bool:
    """Whether they are views that lie one after another in the same array of numbers."""
    first = rows[0]
    if type(first) is not np.ndarray or first.base is None or first.dtype.kind not in NUMERIC:
        return False
    start, size, layout = first.ctypes.data, first.nbytes, (first.shape, first.strides, first.dtype)
    return first.flags.c_contiguous and all(
        type(row) is np.ndarray
        and row.base is first.base
        and (row.shape, row.strides, row.dtype) == layout
        and row.ctypes.data == start + index * size
        for index, row in enumerate(rows)
    )


def collate_samples(batch: Sequence[BatchedSample], **options: Any) -> list[Any]:
    """Collates as PyTorch does, but without copying the images, which would take longer than rendering them."""

    def stacked(rows: Sequence[Any]) -> Any:
        first = rows[0]
        if type(first) is dict:
            return {key: column(key, [row[key] for row in rows]) for key in first}
        if not are_consecutive_rows(rows):
            return sys.modules[COLLATE].collate(rows, **options)
        whole = np.lib.stride_tricks.as_strided(first, (len(rows), *first.shape), (first.nbytes, *first.strides))
        return sys.modules["torch"].from_numpy(whole)

    def column(key: str, values: list[Any]) -> Any:
        # PyTorch would turn lists of strings inside out, and refuse those of different lengths.
        if type(values[0]) is list:
            return values
        if type(values[0]) is np.ndarray and len(shapes := {np.shape(value) for value in values}) > 1:
            raise ValueError(
                f"the targets of a batch cannot be stacked, because {key!r} has the shapes {min(shapes)} and "
                f"{max(shapes)}; pad it to one shape, or pass a collate_fn to the DataLoader"
            )
        return stacked(values)

    return [stacked(part) for part in zip(*batch)]


def register_collation() -> None:
    """Teaches `default_collate` about our types, by the table that PyTorch documents for it, if PyTorch is in use."""
    table = getattr(sys.modules.get(COLLATE), "default_collate_fn_map", {})
    table.setdefault(Target, TensorTargets)
    table.setdefault(BatchedSample, collate_samples)
