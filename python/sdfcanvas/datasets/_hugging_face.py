"""What Hugging Face's `datasets` needs to know the types of a dataset whose images are mostly empty.

It infers types from the data, and an empty list tells it nothing.
"""

import json
from collections.abc import Iterable
from typing import Any

# `load_dataset(folder)` reads this like the head of a README.md, which is left for the user to write.
CARD = ".huggingface.yaml"
# It has Arrow parse metadata.jsonl in blocks of this many bytes, and passes on no declared types.
METADATA_BLOCK = (10 << 20) // 32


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


def has_untyped_block(rows: Iterable[bytes]) -> bool:
    """Whether some blocks of metadata.jsonl have objects and others none. Arrow then fails, though not every time."""
    typed, size = set(), 0
    for row in rows:
        size += len(row)
        if b'"bbox":[[' in row:
            typed.add((size - 1) // METADATA_BLOCK)
    return 0 < len(typed) <= (size - 1) // METADATA_BLOCK
