"""Checking a finished folder, without changing it.

The manifest's receipts clear most shards quickly. If this process can reproduce the folder's bytes, any other shard is
damaged, edited or changed. If it cannot, or there are no receipts, the files are read back and must speak for
themselves.
"""

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import closing, suppress
from functools import cached_property, partial
from itertools import chain, repeat
from typing import Any

from sdfcanvas.datasets._upgrade import has_consecutive_splits, was_never_written
from sdfcanvas.datasets._write.disk.receipts import Receipt, Stamp, stamp_of
from sdfcanvas.datasets._write.executors import results
from sdfcanvas.datasets._write.findings import (
    Finding,
    Kind,
    against_fresh_bytes,
    against_receipt,
    against_scenes,
    by_their_ends,
    condition_of,
    not_as_written,
)
from sdfcanvas.datasets._write.formats import UNREADABLE, Format, layout_of
from sdfcanvas.datasets._write.manifest import Manifest
from sdfcanvas.datasets._write.matching import ADVICE, as_recorded, original_engine
from sdfcanvas.datasets._write.planning.plan import Plan

# A check that takes longer than this many seconds shows its progress.
QUIET_SECONDS = 1


class Report:
    """What is amiss with a finished folder."""

    def __init__(self, plan: Plan, manifest: Manifest, executor: Executor | None, *, progress: bool) -> None:
        self.manifest, self.executor, self.progress = manifest, executor, progress
        self.plan = as_recorded(plan, manifest)
        self.has_consecutive_splits = has_consecutive_splits(manifest, plan.settings)
        self.findings: list[Finding] = []

    def subjects(self, *kinds: Kind) -> list[str]:
        return sorted(finding.subject for finding in self.findings if finding.kind in kinds)

    def shards(self, *kinds: Kind) -> set[int]:
        return {found.shard for found in self.findings if found.kind in kinds and found.shard is not None}

    @cached_property
    def engine(self) -> str | None:
        """Found only when needed, as it may open a GPU."""
        return original_engine(self.plan, self.manifest) if self.receipts else None

    @property
    def is_reproducible(self) -> bool:
        return self.engine is not None

    @cached_property
    def receipts(self) -> list[Receipt]:
        found = [Receipt(**receipt) for receipt in self.manifest.get("shards", ())]
        return found if len(found) == len(self.plan.shards) else []

    @property
    def damage(self) -> str | None:
        """Why the folder needs mending, if it does."""
        if lost := self.subjects("lost"):
            return f"{lost[0]} is missing or cut short"
        if changed := self.subjects("changed"):
            return f"{' or '.join(self.plan.source.user_code)} has changed the scenes of {changed[0]}"
        return None

    @property
    def warnings(self) -> Iterator[str]:
        """What the user should know about a folder that is kept."""
        if flaws := self.subjects("flawed"):
            yield f"{flaws[0]}. To write the folder again, pass overwrite=True"
        if scenes := self.subjects("doubtful"):
            yield f"{self.difference(scenes[0])}; to write it again, pass overwrite=True"
        if self.has_consecutive_splits:
            yield (
                "its splits are consecutive parts of the grid, so they hold different shapes; for splits that each "
                "sample all of it, pass overwrite=True"
            )

    def difference(self, scene: str) -> str:
        code, engine = " or ".join(self.plan.source.user_code), self.manifest["engine"]["name"]
        return (
            f"its {scene} differs from this dataset's. Either {f'{code} has changed, ' * bool(code)}the files were "
            f"edited, or sdfcanvas {self.manifest['sdfcanvas']} on {engine!r} drew or labelled it differently"
        )

    def layout(self, engine: str | None = None) -> Format:
        return layout_of(self.plan, engine or "cpu")

    def run(
        self, job: Callable[[Format, Any], list[Finding]], items: Iterable[Any], engine: str | None = None
    ) -> Iterator[Finding]:
        from tqdm import tqdm  # It is slow to import.

        bar = partial(tqdm, desc="checking", unit=" shards", leave=False, delay=QUIET_SECONDS)
        with closing(results(self.executor, partial(job, self.layout(engine)), items)) as found:
            yield from chain.from_iterable(bar(found) if self.progress else found)

    def search(self) -> Generator[Finding, None, None]:
        """Each step relies on the caller having added the findings so far."""
        yield from self.search_shared_files()
        resized = changed = set(self.plan.shards)
        if self.receipts:
            resized, changed = set(), set()
            engine = self.engine if "transform" in self.plan.source.user_code else None
            for found in self.run(against_receipt, enumerate(self.receipts), engine):
                if found.kind == "flawed" or (found.kind == "changed" and self.is_reproducible):
                    yield found
                elif found.shard is not None:
                    (resized if found.kind == "resized" else changed).add(found.shard)
        if resized and self.is_reproducible:
            resized -= self.shards("changed")
            comparable = resized - self.shards("flawed")
            yield from self.run(against_fresh_bytes, sorted(comparable), self.engine)
            resized -= comparable
        yield from self.run(by_their_ends, sorted(resized))
        yield from self.search_scenes(changed if self.plan.source.user_code else set())

    def search_shared_files(self) -> Iterator[Finding]:
        layout, stamps = self.layout(), self.manifest.get("files", {})
        for name in layout.shared_files():
            file, stamp = self.plan.folder.path / name, stamps.get(name)
            if not file.exists():
                if not was_never_written(name, self.manifest):
                    yield Finding("lost", name)
            elif not stamp or stamp["size"] != file.stat().st_size:
                condition = condition_of(layout, name)
                if condition != "whole" or name in stamps:
                    yield Finding("lost" if condition == "lost" else "edited", name)

    def search_checksums(self) -> Iterator[Finding]:
        """Finds edits that left a file's size alone. They matter only if the file is about to be replaced."""
        layout, known = self.layout(), self.subjects("lost", "edited")
        for name in layout.shared_files():
            stamp = self.manifest.get("files", {}).get(name)
            if stamp and name not in known and stamp_of(self.plan.folder.path / name) != Stamp(**stamp):
                yield not_as_written(layout, name)

    def search_scenes(self, shards: set[int]) -> Iterator[Finding]:
        """Reads these shards back. Of others, it reads the scenes whose label files are empty."""
        layout, plan, empty = self.layout(), self.plan, set(self.subjects("empty"))
        if self.damage and not self.is_reproducible:
            # All the files are about to be replaced, so edits must show now.
            shards = set(plan.shards)

        def jobs() -> Iterator[tuple[int, bytes | None, list[range]]]:
            for shard, records in self.records(layout):
                places = plan.places(shard)
                if shard in shards:
                    yield shard, records, [places]
                elif own := [place for place, name in zip(places, layout.label_files(places)) if name in empty]:
                    yield shard, records, [range(place, place + 1) for place in own]

        return self.run(against_scenes, jobs()) if shards or empty else iter(())

    def records(self, layout: Format) -> Iterator[tuple[int, bytes | None]]:
        """Those of each shard, or None where the files that hold them are lost or edited."""

        def readable(split: str) -> Iterator[bytes]:
            if set(layout.summaries(split)).isdisjoint(self.subjects("lost", "edited")):
                with suppress(*UNREADABLE):
                    yield from layout.recover_records(split)

        for split, shards in self.plan.shards_of.items():
            yield from zip(shards, chain(readable(split), repeat(None)))


def checked(plan: Plan, manifest: Manifest, executor: Executor | None, *, progress: bool, is_hasty: bool) -> Report:
    """A hasty check stops at the first damage."""
    report = Report(plan, manifest, executor, progress=progress)
    with closing(report.search()) as search:
        for found in search:
            if found.kind == "other":
                raise FileExistsError(
                    f"{plan.folder.path} holds another dataset: {report.difference(found.subject)}; {ADVICE}"
                )
            report.findings.append(found)
            if is_hasty and found.kind in ("lost", "changed"):
                return report
    if report.damage:
        report.findings += report.search_checksums()
    return report
