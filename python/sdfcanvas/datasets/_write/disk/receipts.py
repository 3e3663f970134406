"""Receipts, which say what a shard or a run wrote, so that a later run can tell whether to keep it."""

import json
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from sdfcanvas.datasets._write.disk.folder import Folder
from sdfcanvas.datasets._write.disk.run import BUFFER_BYTES, Run


class Receipt(NamedTuple):
    labels: list[int]
    """Those that occur."""
    scenes: str
    """A digest of the scenes, where the settings do not decide them."""
    files_size: int
    records_size: int


class Stamp(NamedTuple):
    """Of a file that is not one shard's."""

    size: int
    crc32: int | None
    """None for an array, which would take too long to read."""


def stamp_of(file: Path) -> Stamp:
    if file.suffix == ".npy":
        return Stamp(file.stat().st_size, None)
    with file.open("rb") as stream:
        checksum = 0
        while part := stream.read(BUFFER_BYTES):
            checksum = zlib.crc32(part, checksum)
        return Stamp(stream.tell(), checksum)


def as_stamp(value: Any) -> Stamp | None:
    """None if the JSON value is not one."""
    return Stamp(**value) if type(value) is dict and value.keys() == set(Stamp._fields) else None


def as_receipt(value: Any) -> Receipt | None:
    """None if the JSON value is not one."""
    if type(value) is not dict or value.keys() != set(Receipt._fields) or type(labels := value["labels"]) is not list:
        return None
    return Receipt(**value) if all(type(label) is int and label >= 0 for label in labels) else None


def write_receipt(run: Run, shard: int, receipt: Receipt) -> None:
    with run.creating(run.folder.receipt(shard)) as file:
        file.write(json.dumps(receipt._asdict()).encode())


def read_receipt(folder: Folder, shard: int) -> Receipt | None:
    """The shard's receipt, or None if it or the shard's records are missing or damaged."""
    try:
        receipt = as_receipt(json.loads(folder.receipt(shard).read_bytes()))
        return receipt if receipt and folder.records(shard).stat().st_size == receipt.records_size else None
    except (FileNotFoundError, ValueError, RecursionError):
        return None
