"""What the layouts share."""

import json
import os
import re
import tarfile
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from numpy.typing import NDArray

from sdfcanvas._native import Annotations
from sdfcanvas.datasets._base.extras import Extras, named
from sdfcanvas.datasets._base.random import Integers
from sdfcanvas.datasets._write.formats.conditions import Condition, condition
from sdfcanvas.datasets._write.planning.plan import Plan

Settings = dict[str, Any]
"""As a manifest holds them."""

# With a stem and two suffixes, this fits in the 100 bytes of a name in a tar archive.
MAX_KEY_BYTES = 64
# What reading a file that is missing, cut short or edited may raise.
UNREADABLE = (FileNotFoundError, EOFError, ValueError, LookupError, TypeError, tarfile.TarError)


@dataclass(frozen=True)
class Batch:
    places: range
    """In the order of writing."""
    scenes: list[int]
    fingerprint: bytes
    """Of the scenes, where the settings do not decide them."""
    classes: list[int]
    """The labels that occur."""
    images: Any
    """From the format's `encode_images`."""
    labels: Any
    """From the format's `encode_labels`, or None without objects."""
    extras: Any
    """From the format's `encode_extras`."""
    factors: Integers | None


class StoredScene(NamedTuple):
    """A scene as it is read back from a folder. A part that cannot be read, or is not stored, is None."""

    pixels: bytes | None
    """In C order."""
    labels: list[int] | None
    extras: dict[str, Any] | None
    """A large one whose file cannot be read is that file's `Path`."""


def stem(scene: int) -> str:
    return f"{scene:08}"


def is_scene_file(name: str, folders: Iterable[str], suffixes: Iterable[str], settings: Settings) -> bool:
    """Whether the name is one of the folders, the stem of one of the dataset's scenes, and one of the suffixes."""
    found = re.fullmatch(r"(.*)/([0-9]{8}|[1-9][0-9]{8,})\.(.*)", name)
    if not found or found[1] not in folders or found[3] not in suffixes:
        return False
    scenes = settings["scenes"]
    place, rest = divmod(int(found[2]) - scenes["start"], scenes["step"])
    return not rest and 0 <= place < scenes["length"]


def split_names(settings: Settings) -> list[str]:
    return list(settings.get("splits", ["train"]))


def compact(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":"), check_circular=False).encode()


def yaml_escape(character: re.Match[str]) -> str:
    """YAML does not join JSON's surrogate pairs."""
    return f"\\U{ord(character[0]):08x}"


def yaml_text(text: str) -> str:
    """Quoted, or YAML would read "no" and "1" as other types."""
    return '"' + re.sub(r'[^ -~]|["\\]', yaml_escape, text) + '"'


class Format(ABC):
    """Shards are written in any order and by any process. Then one process finishes."""

    # Whether its usual readers take the colours of an RGBA image and ignore the alpha.
    drops_alpha = False
    # Whether shards write into its summaries, and have no files of their own.
    fills_arrays = False

    def __init__(self, plan: Plan) -> None:
        """Refuses a dataset that the format cannot hold, as far as its schema shows."""
        self.plan, self.run, self.folder = plan, plan.run, plan.folder
        self.schema, self.settings, self.name = plan.schema, plan.settings, plan.settings["format"]

    @staticmethod
    @abstractmethod
    def folders(settings: Settings) -> list[str]:
        """Every subfolder that a dataset with these settings may have, each after its parent."""

    @staticmethod
    @abstractmethod
    def owns(name: str, settings: Settings) -> bool:
        """Whether a dataset with these settings has a file of this name."""

    def begin(self, first: Batch) -> None:
        """Makes what the shards are written into. The batch shows the types and shapes."""
        for name in self.folders(self.settings):
            (self.folder.path / name).mkdir(exist_ok=True)

    @abstractmethod
    def encode_images(self, images: NDArray[Any]) -> Any: ...

    @abstractmethod
    def encode_labels(self, found: Annotations, scenes: list[int]) -> Any: ...

    @abstractmethod
    def encode_extras(self, extras: Sequence[Extras], scenes: list[int]) -> Any: ...

    @abstractmethod
    def write_shard(self, shard: int, batches: Iterable[Batch], records: BinaryIO) -> int:
        """Writes the shard's own files, and to `records` whatever `finish` needs. Returns the size of the former."""

    @abstractmethod
    def shard_files(self, shard: int) -> Iterator[str]:
        """The dataset's files that this shard alone writes."""

    def label_files(self, places: range) -> list[str]:
        """Where each scene's labels have a file of their own, these scenes' files."""
        return []

    def working_files(self, shard: int) -> list[Path]:
        """What else the shard writes to."""
        return [self.folder.records(shard)]

    def summaries(self, split: str) -> list[str]:
        """The files that hold something of every scene of the split."""
        return []

    def descriptions(self) -> list[str]:
        """The files that tell a reader what the dataset is."""
        return []

    def shared_files(self) -> list[str]:
        """All the dataset's files that are not one shard's."""
        summaries = dict.fromkeys(name for split in self.plan.splits for name in self.summaries(split))
        return [*summaries, *self.descriptions()]

    def stored_size(self, shard: int) -> int:
        """The size that the shard's own files have now."""
        root = os.path.join(self.folder.path, "")
        return sum(os.path.getsize(root + name) for name in self.shard_files(shard))

    @abstractmethod
    def finish(self, labels: list[int]) -> None:
        """Writes the files that describe the whole dataset. It may be interrupted and run again."""

    def caches(self) -> Iterator[Path]:
        """The files in which readers have kept what they read from the dataset."""
        return iter(())

    def condition(self, name: str) -> Condition:
        """What one of the dataset's files shows of itself."""
        return condition(os.path.join(self.folder.path, name))

    def loose_files(self, batch: Batch) -> Iterator[tuple[str, bytes]]:
        """The name and content of each file that holds something of one scene only."""
        return iter(())

    def recover_records(self, split: str) -> Iterator[bytes]:
        """Undoes `finish`: the records of each of the split's shards, from its summaries."""
        return (b"" for _ in self.plan.shards_of[split])

    def recover_working_files(self, shard: int) -> None:
        """Writes again what else `finish` took from the shard."""
        return

    @abstractmethod
    def read_shard(self, shard: int, records: bytes | None, places: range) -> Iterator[StoredScene]:
        """Undoes `write_shard`, for some of its places. The records are None if they are lost."""

    def open_records(self, shards: Iterable[int]) -> Iterator[BinaryIO]:
        for shard in shards:
            with self.folder.records(shard).open("rb") as records:
                yield records

    def record_lines(self, shards: Iterable[int]) -> Iterator[bytes]:
        return (line for records in self.open_records(shards) for line in records)

    def refusal(self, key: str, problem: str) -> ValueError:
        """An error about an extra that occurs in the first scenes."""
        return ValueError(f"{named(key, self.schema.columns[key].scene)} {problem}")

    def check_file_names(self, keys: Iterable[str], taken: Iterable[str] = ()) -> None:
        """Checks the keys of extras that are stored as files. File systems and readers may ignore letter case."""
        used = set(taken)
        for key in keys:
            if not re.fullmatch(r"\w[\w -]*", key) or len(key.encode()) > MAX_KEY_BYTES:
                raise self.refusal(
                    key,
                    f"is stored as a file in the format {self.name!r}, so its key must be at most {MAX_KEY_BYTES} "
                    "bytes of letters, digits, spaces, underscores and hyphens, and not start with a space or a hyphen",
                )
            if key.casefold() in used:
                raise self.refusal(
                    key, f"would have the same name as another file in the format {self.name!r}; rename it"
                )
            used.add(key.casefold())
