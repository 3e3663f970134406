"""What Hugging Face's `datasets` needs to know the types of a dataset whose images are mostly empty.

It infers types from the data, and an empty list tells it nothing.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from sdfcanvas.datasets._write.formats.base import compact, yaml_escape
from sdfcanvas.datasets._write.formats.pictures import array_suffix
from sdfcanvas.datasets._write.planning.schema import Column

# `load_dataset(folder)` reads this like the head of a README.md, which is left for the user to write.
CARD = ".huggingface.yaml"
# It reads metadata.jsonl in chunks of this many bytes plus the rest of a line. Arrow parses a chunk in blocks, with no
# declared types, and often fails if some blocks have objects and others have none. A row is in the block where it ends.
CHUNK = 10 << 20
BLOCK = CHUNK // 32


Feature = dict[str, Any]
TEXT, INTEGER = {"dtype": "string"}, {"dtype": "int64"}


def fields(types: dict[str, Feature]) -> list[Feature]:
    return [{"name": name, **type} for name, type in types.items()]


def nested(dtype: str, depth: int) -> Feature:
    """Lists of lists of values."""
    return {"list": nested(dtype, depth - 1) if depth > 1 else dtype} if depth else {"dtype": dtype}


def json_feature(column: Column) -> Feature:
    """The feature type of an extra. A large array is represented by its file name."""
    dtype = {"O": "string", "b": "bool", "f": "float64"}.get(column.dtype.kind, "int64")
    return TEXT if column.is_large else nested(dtype, len(column.shape))


def webdataset_card(
    *, pictures: list[str], objects: list[str], has_polygons: bool, has_factors: bool, extras: dict[str, Column]
) -> bytes:
    """Declares the features. It is JSON, which is valid YAML."""
    run_lengths = {"list": fields({"size": nested("int64", 1), "counts": TEXT})}
    columns = {
        "bbox": nested("float64", 2),
        "category": nested("int64", 1),
        "name": nested("string", 1),
        "area": nested("float64", 1),
        "segmentation": nested("float64", 3) if has_polygons else run_lengths,
        "keypoints": nested("float64", 2),
        "key": nested("int64", 1),
    }
    row: dict[str, Feature] = {"image_id": INTEGER}
    if objects:
        row["objects"] = {"struct": fields({name: columns[name] for name in objects})}
    if has_factors:
        row["factors"] = nested("int64", 1)
    row |= {key: json_feature(column) for key, column in extras.items()}
    arrays = {array_suffix(key): nested(c.dtype.name, len(c.shape)) for key, c in extras.items() if c.is_large}
    members = {name: {"dtype": "image"} for name in pictures} | arrays
    features = fields({**members, "json": {"struct": fields(row)}, "__key__": TEXT, "__url__": TEXT})
    text = json.dumps({"dataset_info": {"features": features}}, indent=2, ensure_ascii=False)
    return re.sub("[^\n -~]", yaml_escape, text).encode() + b"\n"


def is_date(text: str) -> bool:
    """Whether Arrow may read it as a time."""
    return bool(re.fullmatch(r"\d{4}-\d\d-\d\d([ T][\d:Z+-]+)?", text))


def has_objects(row: bytes) -> bool:
    return b'"bbox":[[' in row


def has_values(key: str) -> Callable[[bytes], bool]:
    """A test of whether a row's list under this key is not empty."""
    empty = compact(key) + b":[]"
    return lambda row: empty not in row


def runs(rows: Iterable[bytes]) -> Iterator[tuple[list[bytes], bool]]:
    """Each row with objects and up to a block of the empty ones after it, and whether the file ends there."""
    run, size = list[bytes](), 0
    for row in rows:
        if run and (size > BLOCK or has_objects(row)):
            yield run, False
            run, size = [], 0
        run.append(row)
        size += len(row)
    yield run, True


def padded(rows: Iterable[bytes]) -> Iterator[bytes]:
    """The rows of metadata.jsonl, with spaces that bring objects into the last block of each chunk.

    That block is short, often one row, so even a few empty images could leave it without any.
    """
    offset = 0
    for run, is_last in runs(rows):
        if len(run) > 1 and has_objects(run[0]):
            end = offset + sum(map(len, run))
            last_block = CHUNK if end > CHUNK else (end - 1) // BLOCK * BLOCK if is_last else 0
            run[0] = run[0][:-1].ljust(last_block - offset) + b"\n"
        for row in run:
            yield row
            offset = 0 if offset + len(row) > CHUNK else offset + len(row)


def has_untyped_block(rows: Iterable[bytes], is_typed: Callable[[bytes], bool] = has_objects) -> bool:
    """Whether Arrow may fail, or the first chunk, from which the features are inferred, lacks a later one's objects."""
    chunks, offset = [(set[int](), set[int]())], 0
    for row in rows:
        offset += len(row)
        chunks[-1][is_typed(row)].add(min(offset - 1, CHUNK) // BLOCK)
        if offset > CHUNK:
            chunks.append((set(), set()))
            offset = 0
    needs_types = any(typed for _, typed in chunks)
    return needs_types and (not chunks[0][1] or any(typed and empty - typed for empty, typed in chunks))
