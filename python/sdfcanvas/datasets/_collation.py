"""How PyTorch's DataLoader collates targets. Nothing here imports PyTorch unless it is in use."""

import importlib
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdfcanvas.datasets._extras import NUMERIC
from sdfcanvas.datasets._targets import Target


class Subclassed(NamedTuple):
    """A tensor of a subclass, such as torchvision's boxes, on its way out of a worker."""

    values: NDArray[Any]
    type: type
    attributes: dict[str, Any]


def as_tensors(batch: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    from_numpy = importlib.import_module("torch").from_numpy

    def converted(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return from_numpy(value) if value.dtype.kind in NUMERIC else value
        if isinstance(value, Subclassed):
            vars(tensor := from_numpy(value.values).as_subclass(value.type)).update(value.attributes)
            return tensor
        return value

    return [{key: converted(value) for key, value in target.items()} for target in batch]


class TensorTargets(list[dict[str, Any]]):
    """Leaves a worker as NumPy arrays: each tensor would take a file descriptor, and a large batch all of them."""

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


def register_collation() -> None:
    """Teaches `default_collate` about `Target`, by the table that PyTorch documents for it, if PyTorch is in use."""
    if collate := sys.modules.get("torch.utils.data._utils.collate"):
        getattr(collate, "default_collate_fn_map", {}).setdefault(Target, TensorTargets)
