"""Writing shards, in this process or on an executor."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import closing
from functools import partial
from itertools import islice
from typing import Any

from sdfcanvas.datasets._batches import batches
from sdfcanvas.datasets._formats import Batch, Format

# Enough to keep a large cluster busy, while memory stays flat for any number of shards.
MOST_SUBMITTED = 1024

Advance = Callable[[int], object]


def write_shard(layout: Format, shard: int, source: Iterator[Batch], advance: Advance) -> None:
    folder, classes = layout.folder, set[int]()

    def own_batches() -> Iterator[Batch]:
        for batch in islice(source, len(layout.plan.batches(shard))):
            classes.update(batch.classes)
            yield batch
            advance(len(batch.places))

    with folder.creating(folder.records(shard)) as records:
        layout.write_shard(shard, own_batches(), records)
    with folder.creating(folder.receipt(shard)) as receipt:
        receipt.write(json.dumps(sorted(classes)).encode())


def write_here(layout: Format, shards: Sequence[int], advance: Advance) -> None:
    with closing(batches(layout, (places for shard in shards for places in layout.plan.batches(shard)))) as source:
        for shard in shards:
            write_shard(layout, shard, source, advance)


def write_as_worker(layout: Format, shard: int) -> int:
    """Returns the number of the shard's images."""
    if not layout.folder.unfinished.is_dir():
        raise FileNotFoundError(f"a worker cannot see {layout.folder.path}; it must be on a file system that all share")
    write_here(layout, [shard], lambda _: None)
    return len(layout.plan.places(shard))


def as_executor(given: Any) -> Executor:
    if hasattr(given, "get_executor"):
        # Dask would take a pure task's result from an earlier run, and write nothing.
        given = given.get_executor(pure=False)
    if isinstance(given, type) or not hasattr(given, "submit"):
        raise TypeError(f"executor must be a concurrent.futures executor or a Dask Client, not {given!r}")
    executor: Executor = given
    return executor


def write_on(executor: Executor, layout: Format, shards: Iterable[int], advance: Advance) -> None:
    waiting, job = iter(shards), partial(write_as_worker, layout)
    submitted: set[Future[int]] = set()
    try:
        while True:
            for shard in islice(waiting, MOST_SUBMITTED - len(submitted)):
                submitted.add(executor.submit(job, shard))
            if not submitted:
                return
            done, submitted = wait(submitted, return_when=FIRST_COMPLETED)
            for future in done:
                advance(future.result())
    finally:
        # After an error, shards that have begun end before the caller can start another run.
        wait([future for future in submitted if not future.cancel()])
