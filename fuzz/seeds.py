"""Writes the first inputs of a fuzz target into a folder: `seeds.py TARGET FOLDER`."""

import pickletools
import sys
from collections.abc import Iterator
from pathlib import Path

STORED = Path(__file__).parent.parent / "tests" / "stored"

PATHS = [
    "M3 3H20V20L9 22Z",
    "M3 3Q20 0 20 20T4 9C9 22 3 15 3 9S1 1 8 2Z",
    "m8 7 7 2a4 3 20 0 1-6 6zl3 3",
    "M2 12A10 10 0 1 0 22 12 10 10 0 1 0 2 12",
    "M2 2C30 20-6 20 22 2M5 5z",
    "M1e9-1e9 12 12q1e-9 0 1e-9 1e-9",
]


def pickles() -> Iterator[bytes]:
    """Our own bytes inside the stored samples, which have every shape and option."""
    for file in sorted(STORED.glob("*.pickle")):
        yield from (value for _, value, _ in pickletools.genops(file.read_bytes()) if isinstance(value, bytes))


def paths() -> Iterator[bytes]:
    """Each path behind two bytes that choose a fill or a stroke."""
    for data in PATHS:
        yield from (choices.to_bytes(2, "little") + data.encode() for choices in range(0, 4000, 131))


if __name__ == "__main__":
    target, folder = sys.argv[1], Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate({"pickle": pickles, "path": paths}[target]()):
        (folder / f"seed-{number}").write_bytes(seed)
