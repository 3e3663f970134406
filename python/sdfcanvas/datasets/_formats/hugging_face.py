"""What Hugging Face's `datasets` needs to know the types of a dataset whose images are mostly empty.

It infers types from the data, and an empty list tells it nothing.
"""

import json
from collections.abc import Iterable, Iterator
from typing import Any

# `load_dataset(folder)` reads this like the head of a README.md, which is left for the user to write.
CARD = ".huggingface.yaml"
# It reads metadata.jsonl in chunks of this many bytes plus the rest of a line. Arrow parses a chunk in blocks, with no
# declared types, and often fails if some blocks have objects and others have none. A row is in the block where it ends.
CHUNK = 10 << 20
BLOCK = CHUNK // 32


def fields(**types: dict[str, Any]) -> list[dict[str, Any]]:
    return [{"name": name, **type} for name, type in types.items()]


def webdataset_card(*, has_factors: bool) -> bytes:
    """Declares the features. It is JSON, which is valid YAML."""
    objects = fields(
        bbox={"list": {"list": "float64"}},
        category={"list": "int64"},
        name={"list": "string"},
        area={"list": "float64"},
        segmentation={"list": fields(size={"list": "int64"}, counts={"dtype": "string"})},
    )
    row = fields(image_id={"dtype": "int64"}, objects={"struct": objects})
    if has_factors:
        row += fields(factors={"list": "int64"})
    text = {"dtype": "string"}
    features = fields(png={"dtype": "image"}, json={"struct": row}, __key__=text, __url__=text)
    return json.dumps({"dataset_info": {"features": features}}, indent=2).encode() + b"\n"


def has_objects(row: bytes) -> bool:
    return b'"bbox":[[' in row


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


def has_untyped_block(rows: Iterable[bytes]) -> bool:
    """Whether Arrow may fail, or the first chunk, from which the features are inferred, lacks a later one's objects."""
    chunks, offset = [(set[int](), set[int]())], 0
    for row in rows:
        offset += len(row)
        chunks[-1][has_objects(row)].add(min(offset - 1, CHUNK) // BLOCK)
        if offset > CHUNK:
            chunks.append((set(), set()))
            offset = 0
    needs_types = any(typed for _, typed in chunks)
    return needs_types and (not chunks[0][1] or any(typed and empty - typed for empty, typed in chunks))
