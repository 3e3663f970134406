"""`sdfcanvas.json`, which says what a folder holds and whether it is complete."""

import json
import os
import reprlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from sdfcanvas.datasets._base.source import MAX_FRAMES
from sdfcanvas.datasets._base.splits import SPLITS
from sdfcanvas.datasets._upgrade import upgraded_settings
from sdfcanvas.datasets._write.disk.files import retrying
from sdfcanvas.datasets._write.disk.folder import LITTER, LOCK, MANIFEST, UNFINISHED, Folder
from sdfcanvas.datasets._write.disk.receipts import as_receipt, as_stamp
from sdfcanvas.datasets._write.disk.run import Run
from sdfcanvas.datasets._write.formats import FORMATS

# The only version that is written. Earlier ones are upgraded as they are read.
FORMAT_VERSION = 3

Manifest = dict[str, Any]
Rule = tuple[str, Callable[[Any], bool]]
"""What a field must be, in words and as a test."""


def of_type(words: str, *types: type) -> Rule:
    return words, lambda value: type(value) in types


def are_splits(value: Any) -> bool:
    return type(value) is dict and bool(value) and all(name in SPLITS and POSITIVE[1](value[name]) for name in value)


def are_stamps(value: Any) -> bool:
    return type(value) is dict and all(stamp is None or as_stamp(stamp) for stamp in value.values())


TEXT, WHOLE, NUMBER = of_type("a string", str), of_type("an integer", int), of_type("a number", int, float)
FLAG, LIST, OBJECT = of_type("true or false", bool), of_type("a list", list), of_type("an object", dict)
POSITIVE: Rule = "a positive integer", lambda value: type(value) is int and value > 0
TEXTS: Rule = "a list of strings", lambda value: type(value) is list and all(type(item) is str for item in value)
FIELDS: dict[str, Any] = {
    "sdfcanvas": TEXT,
    "complete": FLAG,
    "engine": {"engine": TEXT, "name": TEXT},
    "settings": {
        "format": (f"one of {', '.join(FORMATS)}", lambda value: type(value) is str and value in FORMATS),
        "shard_size": POSITIVE,
        "scenes": {
            "start": WHOLE,
            "step": ("an integer other than 0", lambda value: type(value) is int and value != 0),
            "length": POSITIVE,
        },
        "size": LIST,
        "channels": TEXT,
        "antialias": TEXT,
        "names": of_type("a list or null", list, type(None)),
        "type": TEXT,
    },
}
# Settings that only some formats or datasets have.
OPTIONAL_SETTINGS = {
    **dict.fromkeys(["task", "first_scenes", "segmentation", "textures"], TEXT),
    **dict.fromkeys(["seed", "shuffle_seed", "split_seed"], WHOLE),
    **dict.fromkeys(["min_contrast", "min_visible", "exponent", "min_area", "speed"], NUMBER),
    "validation": ("a number from 0 to 1", lambda value: NUMBER[1](value) and 0 <= value <= 1),
    **dict.fromkeys(["count", "radius"], of_type("a number or a list", int, float, list)),
    **dict.fromkeys(["colors", "background"], of_type("a string or a list", str, list)),
    "seamless": ('"auto", true or false', lambda value: value == "auto" or type(value) is bool),
    "grid": LIST,
    "splits": (f"an object with a positive integer for some of {', '.join(SPLITS)}", are_splits),
    **dict.fromkeys(["extras", "large_extras", "keypoints"], TEXTS),
    **dict.fromkeys(["objects", "transform", "overlap"], FLAG),
    "frames": (f"an integer from 2 to {MAX_FRAMES}", lambda value: type(value) is int and 2 <= value <= MAX_FRAMES),
}
OPTIONAL_FIELDS = {
    # Of a finished run: what was written.
    "files": ("an object with a size and a checksum, or null, for each file", are_stamps),
    "shards": ("a list of receipts", lambda value: type(value) is list and all(map(as_receipt, value))),
    # Of a run that mends a folder: the files that it must leave alone.
    "edited": TEXTS,
}


def faults(found: dict[str, Any], fields: dict[str, Any], within: str = "") -> Iterator[str]:
    for name, rule in fields.items():
        words, is_valid = OBJECT if isinstance(rule, dict) else rule
        if name not in found:
            yield f"has no valid {within + name!r}: it is missing"
        elif not is_valid(found[name]):
            yield f"has no valid {within + name!r}: it must be {words}, not {reprlib.repr(found[name])}"
        elif isinstance(rule, dict):
            yield from faults(found[name], rule, f"{within}{name}.")


def present(fields: dict[str, Any], found: dict[str, Any]) -> dict[str, Any]:
    return {name: rule for name, rule in fields.items() if name in found}


def number(text: str) -> float:
    """Some tools write 2 as 2.0."""
    return int(value) if (value := float(text)).is_integer() else value


def parsed(content: bytes) -> Manifest:
    """Raises a `ValueError` that says why this is no manifest."""
    if not content.strip(b"\0 \t\r\n"):
        raise ValueError("it is empty")
    try:
        manifest = json.loads(content, parse_float=number)
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not valid JSON at line {error.lineno}, column {error.colno} ({error.msg})") from None
    except UnicodeDecodeError as error:
        raise ValueError(f"it is not {error.encoding.upper()} text at byte {error.start}") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(manifest, dict):
        raise ValueError(f"it must be a JSON object, not {reprlib.repr(manifest)}")
    if fault := next(faults(manifest, {"format_version": NUMBER}), None):
        raise ValueError(f"it {fault}")
    return manifest


def read_manifest(folder: Folder) -> Manifest | None:
    """None for a folder that is new or empty. Any other without a valid manifest is refused."""
    # Systems differ in the error that they give for this.
    if file := next(filter(Path.is_file, (folder.path, *folder.path.parents)), None):
        raise NotADirectoryError(f"{file} is a file; choose a new or empty folder")
    try:
        entries = set(os.listdir(folder.path))
    except FileNotFoundError:
        return None
    if MANIFEST not in entries:
        if other := min(entries - LITTER - {LOCK, UNFINISHED}, default=None):
            raise FileExistsError(f"{folder.path} holds other files, such as {other!r}; choose a new or empty folder")
        return None

    file, advice = folder.manifest, "restore it, or choose a new or empty folder"
    try:
        manifest = parsed(retrying(file.read_bytes))
    except ValueError as error:
        raise FileExistsError(f"{file} is not a dataset's manifest: {error}; {advice}") from None
    if (version := manifest["format_version"]) not in range(1, FORMAT_VERSION + 1):
        raise FileExistsError(
            f"{file} has format version {version!r}, but this release reads only versions 1 to {FORMAT_VERSION}; "
            "upgrade sdfcanvas, or choose a new or empty folder"
        )
    if fault := (
        next(faults(manifest, FIELDS | present(OPTIONAL_FIELDS, manifest)), None)
        or next(faults(settings := manifest["settings"], present(OPTIONAL_SETTINGS, settings), "settings."), None)
    ):
        raise FileExistsError(f"{file} {fault}; {advice}")
    return manifest | {"format_version": FORMAT_VERSION, "settings": upgraded_settings(manifest["settings"])}


def unfinished(manifest: Manifest, run: Run) -> Manifest:
    """The manifest of a run that is under way on the same dataset."""
    found = {name: manifest[name] for name in FIELDS} | {"complete": False}
    return found | ({"edited": sorted(run.spared)} if run.spared else {})


def write_manifest(run: Run, manifest: Manifest) -> None:
    fields = {"format_version": FORMAT_VERSION, **manifest}
    shards = fields.pop("shards", None)
    text = json.dumps(fields, indent=2)
    if shards:
        # There may be thousands, so each gets one line.
        lines = ",\n".join(f"    {json.dumps(receipt)}" for receipt in shards)
        text = text.removesuffix("\n}") + f',\n  "shards": [\n{lines}\n  ]\n}}'
    run.commit(MANIFEST, text.encode() + b"\n")
