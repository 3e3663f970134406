"""Receipts, which say what a finished shard wrote, so that a later run can tell whether to keep it."""

import json
from typing import NamedTuple

from sdfcanvas.datasets._folder import Folder
from sdfcanvas.datasets._run import Run


class Receipt(NamedTuple):
    labels: list[int]
    """Those that occur."""
    scenes: str
    """A digest of the scenes, where the settings do not decide them."""
    files_size: int
    records_size: int


def write_receipt(run: Run, shard: int, receipt: Receipt) -> None:
    with run.creating(run.folder.receipt(shard)) as file:
        file.write(json.dumps(receipt._asdict()).encode())


def read_receipt(folder: Folder, shard: int) -> Receipt | None:
    """The shard's receipt, or None if it or the shard's records are missing or damaged."""
    try:
        receipt = Receipt(**json.loads(folder.receipt(shard).read_bytes()))
        has_records = folder.records(shard).stat().st_size == receipt.records_size
    except (FileNotFoundError, ValueError, TypeError, RecursionError):
        return None
    has_labels = type(receipt.labels) is list and all(type(label) is int and label >= 0 for label in receipt.labels)
    return receipt if has_records and has_labels else None
