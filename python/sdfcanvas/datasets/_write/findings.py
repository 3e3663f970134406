"""Examining one shard of a finished folder. These jobs change nothing, and may run on an executor."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from sdfcanvas.datasets._write.batches import encoded, prepared, reviewed
from sdfcanvas.datasets._write.disk.receipts import Receipt
from sdfcanvas.datasets._write.flaws import flaw
from sdfcanvas.datasets._write.formats import Format
from sdfcanvas.datasets._write.formats.conditions import Condition
from sdfcanvas.datasets._write.likeness import verdicts

Kind = Literal[Condition, "resized", "changed", "flawed", "doubtful", "other"]


class Finding(NamedTuple):
    kind: Kind
    subject: str
    """A file's name, or words about scenes."""
    shard: int | None = None


def condition_of(layout: Format, name: str) -> Condition:
    try:
        return layout.condition(name)
    except FileNotFoundError:
        return "lost"


def not_as_written(layout: Format, name: str, shard: int | None = None) -> Finding:
    """For a file that is known to differ from what was written."""
    return Finding("lost" if condition_of(layout, name) == "lost" else "edited", name, shard)


def against_receipt(layout: Format, job: tuple[int, Receipt]) -> list[Finding]:
    """Compares the size of the files, and a digest of what `build` and `transform` make now."""
    (shard, receipt), plan, size = job, layout.plan, None
    with suppress(FileNotFoundError):
        # Arrays have their own sizes in the manifest.
        size = receipt.files_size if layout.fills_arrays else layout.stored_size(shard)
    found = [] if size == receipt.files_size else [Finding("resized", "", shard)]
    if not plan.source.user_code:
        return found
    digest, flaws = reviewed(plan, shard)
    found += [Finding("flawed", message, shard) for message in flaws]
    if digest != receipt.scenes:
        found.append(Finding("changed", f"shard {shard}", shard))
    return found


def by_their_ends(layout: Format, shard: int) -> list[Finding]:
    """The files that are not plainly whole."""
    conditions = ((condition_of(layout, name), name) for name in layout.shard_files(shard))
    return [Finding(kind, name, shard) for kind, name in conditions if kind != "whole"]


def against_fresh_bytes(layout: Format, shard: int) -> list[Finding]:
    """Tells lost files from edited ones, in a shard of unchanged scenes whose size is not its receipt's."""
    found, unseen = [], set(layout.shard_files(shard))
    for places in layout.plan.batches(shard):
        for name, content in layout.loose_files(encoded(layout, prepared(layout.plan, places))):
            unseen.discard(name)
            file = layout.folder.path / name
            if (stored := file.read_bytes() if file.exists() else None) != content:
                # People's own label files often lack the last line end.
                is_broken = not name.endswith(".txt") and condition_of(layout, name) == "lost"
                is_lost = stored is None or is_broken or content.startswith(stored.rstrip(b"\0"))
                found.append(Finding("lost" if is_lost else "edited", name, shard))
    return found + [not_as_written(layout, name, shard) for name in unseen]


def against_scenes(layout: Format, job: tuple[int, bytes | None, list[range]]) -> list[Finding]:
    """Reads these places of a shard back, and compares them with today's scenes."""
    shard, records, stretches = job
    # One finding of each kind is enough.
    found: dict[Kind, Finding] = {}
    for places in stretches:
        for kind, subject in differences(layout, shard, records, places):
            found.setdefault(kind, Finding(kind, subject, shard))
    return list(found.values())


def differences(layout: Format, shard: int, records: bytes | None, places: range) -> Iterator[tuple[Kind, str]]:
    plan, stored = layout.plan, layout.read_shard(shard, records, places)
    for start in range(0, len(places), plan.batch_size):
        batch = prepared(plan, places[start : start + plan.batch_size])
        if message := flaw(plan, batch.drawing, batch.rendering):
            yield "flawed", message
        for place, number, (scene, verdict) in zip(batch.places, batch.drawing.scenes, verdicts(plan, batch, stored)):
            for value in (scene.extras or {}).values():
                if isinstance(value, Path):
                    yield "lost", value.relative_to(plan.folder.path).as_posix()
            if scene.labels == [] and verdict.needs_labels and verdict.pixels == "same":
                yield from (("lost", name) for name in layout.label_files(range(place, place + 1)))
            for kind in {verdict.pixels, verdict.labels, verdict.extras}:
                if kind != "same":
                    yield kind, f"scene {number}"
