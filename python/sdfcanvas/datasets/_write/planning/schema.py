"""The shapes and types in a dataset's files, which are inferred from its first scenes before anything is written."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdfcanvas.datasets._base.extras import Extras, as_array, identifying_bytes, named
from sdfcanvas.datasets._base.source import FINGERPRINT_SCENES, SEARCHED_SCENES, Drawing, Source

# An array of more numbers than this gets a file of its own, and not a list in JSON.
MAX_INLINE_VALUES = 1000


def kind_of(dtype: np.dtype[Any]) -> str:
    return "text" if dtype.hasobject else dtype.name


@dataclass(frozen=True)
class Column:
    """The type and shape of one extra across all scenes."""

    dtype: np.dtype[Any]
    """`object` for text."""
    shape: tuple[int, ...]
    is_large: bool
    scene: int
    """The first that has it."""

    @staticmethod
    def of(by_scene: dict[int, NDArray[Any]], *, is_map: bool) -> "Column":
        """Infers a column from its values. The first non-empty one decides between text and numbers."""
        typed = [value for value in by_scene.values() if value.size] or list(by_scene.values())
        alike = [value for value in typed if value.dtype.hasobject == typed[0].dtype.hasobject]
        dtype = np.result_type(*(value.dtype for value in alike))
        is_large = not dtype.hasobject and (is_map or any(value.size > MAX_INLINE_VALUES for value in alike))
        return Column(dtype, typed[0].shape, is_large, next(iter(by_scene)))

    def cast(self, array: NDArray[Any]) -> NDArray[Any] | None:
        """Converts the array to the column's dtype, or returns None if that would change a value."""
        if array.dtype == self.dtype:
            return array
        if not array.size:
            return np.empty(array.shape, self.dtype)
        if self.dtype.hasobject or array.dtype.hasobject or (array.dtype.kind == "c" and self.dtype.kind != "c"):
            return None
        with np.errstate(all="ignore"):
            cast = array.astype(self.dtype)
        # Python compares large integers with floats exactly, which NumPy does not.
        return cast if ((cast.astype(object) == array.astype(object)) | (cast != cast)).all() else None


@dataclass(frozen=True)
class Schema:
    image_shape: tuple[int, ...]
    image_dtype: np.dtype[Any]
    columns: dict[str, Column]
    keypoint_names: tuple[str, ...]
    has_keys: bool
    has_factors: bool
    digest: bytes
    """Of the extras, the keypoints and what a transform makes. Empty without any of those."""

    @property
    def texts(self) -> list[str]:
        """The keys of the extras that are text."""
        return [key for key, column in self.columns.items() if column.dtype.hasobject]

    @property
    def settings(self) -> dict[str, Any]:
        """For the manifest."""
        large = sorted(key for key, column in self.columns.items() if column.is_large)
        found = {"keypoints": self.keypoint_names, "extras": sorted(self.columns), "large_extras": large}
        return {name: value for name, value in found.items() if value}

    def conformed(self, extras: Extras, scene: int, format: str, *, same_shapes: bool) -> dict[str, NDArray[Any]]:
        """The extras with the columns' types, for a format that is a table."""
        if extras.keys() != self.columns.keys():
            key = min(extras.keys() ^ self.columns.keys())
            problem = "does not occur in the first scenes" if key in extras else "is missing"
            raise ValueError(f"{named(key, scene)} {problem}; the format {format!r} needs the same keys in all scenes")
        arrays = {}
        for key, column in self.columns.items():
            array = as_array(extras[key])
            has_same_axes = array.ndim == len(column.shape) or (array.shape == (0,) and column.shape != ())
            if not (array.shape == column.shape if same_shapes else has_same_axes):
                raise ValueError(
                    f"{named(key, scene)} has the shape {array.shape}, but {column.shape} in the first scenes; the "
                    f"format {format!r} needs the same {'shape' if same_shapes else 'number of axes'} in all scenes"
                )
            if (cast := column.cast(array)) is None:
                raise ValueError(
                    f"{named(key, scene)} is {kind_of(array.dtype)}, but {kind_of(column.dtype)} in the first scenes; "
                    f"the format {format!r} needs the same type in all scenes, so convert it, as with float()"
                )
            arrays[key] = cast
        return arrays


def first_scenes(source: Source) -> Iterator[Drawing]:
    with_draws = 0
    for scene in source.scenes[: SEARCHED_SCENES if source.user_code else 1]:
        yield (drawing := source.draw(np.array([scene], np.int64)))
        with_draws += drawing.canvas.draw_count > 0
        if with_draws == FINGERPRINT_SCENES:
            return


def survey(source: Source) -> Schema:
    """Infers the schema. It renders on the CPU, so that the digest does not depend on the engine."""
    values: dict[str, dict[int, NDArray[Any]]] = {}
    forms, parts, keypoints, has_keys = [], list[bytes](), 0, False
    for drawing in first_scenes(source):
        images, labels, (extras,), _ = source.render(drawing, "cpu")
        forms.append((images.shape[1:], images.dtype))
        for key, value in extras.items():
            values.setdefault(key, {})[int(drawing.scenes[0])] = as_array(value)
        parts += identifying_bytes(extras)
        if "transform" in source.user_code:
            parts.append(hashlib.sha256(images.data).digest())
        if labels is not None:
            keypoints, has_keys = max(keypoints, *drawing.keypoint_counts), has_keys or drawing.canvas._has_keys
            parts += [labels.keypoints.astype("<f4").tobytes()] if labels.keypoints.size else []
    columns = {key: Column.of(own, is_map=key in source.maps) for key, own in values.items()}
    names = (source.keypoint_names or tuple(map(str, range(keypoints)))) if keypoints else ()
    digest = hashlib.sha256(b"".join(parts)).digest() if parts else b""
    return Schema(*forms[0], columns, names, has_keys, drawing.factors is not None, digest)
