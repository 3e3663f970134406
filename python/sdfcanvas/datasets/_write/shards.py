"""Writing shards, in this process or on an executor."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from functools import partial
from itertools import chain, islice

from sdfcanvas.datasets._write.batches import batches, reviewed
from sdfcanvas.datasets._write.disk.receipts import Receipt, read_receipt, write_receipt
from sdfcanvas.datasets._write.executors import results
from sdfcanvas.datasets._write.formats import Batch, Format
from sdfcanvas.datasets._write.planning.plan import Plan

Advance = Callable[[int], object]


def write_shard(layout: Format, shard: int, source: Iterator[Batch], advance: Advance) -> None:
    run, classes, scenes = layout.run, set[int](), hashlib.sha256()

    def own_batches() -> Iterator[Batch]:
        for batch in islice(source, len(layout.plan.batches(shard))):
            run.check()
            classes.update(batch.classes)
            scenes.update(batch.fingerprint)
            yield batch
            advance(len(batch.places))

    with run.creating(run.folder.records(shard)) as records:
        files_size = layout.write_shard(shard, own_batches(), records)
        records_size = records.tell()
    # Only the machine that wrote the files can sync them.
    run.sync(chain(layout.shard_files(shard), layout.working_files(shard)))
    write_receipt(run, shard, Receipt(sorted(classes), scenes.hexdigest(), files_size, records_size))


def is_intact(layout: Format, shard: int) -> bool:
    """Whether the shard was finished, and none of its files has been deleted or cut short since."""
    receipt = read_receipt(layout.folder, shard)
    try:
        return receipt is not None and layout.stored_size(shard) == receipt.files_size
    except FileNotFoundError:
        return False


def has_same_scenes(plan: Plan, shard: int) -> bool:
    """Whether an earlier run finished the shard with the scenes that `build` and `transform` make now."""
    receipt = read_receipt(plan.folder, shard)
    return receipt is not None and reviewed(plan, shard, plan.run.check) == (receipt.scenes, [])


def shards_to_do(layout: Format) -> list[int]:
    """The shards that are missing, and those whose scenes the workers must compare with the stored ones."""
    plan = layout.plan
    missing = [shard for shard in plan.shards if not is_intact(layout, shard)]
    # At once, since writing a later shard of an array makes an earlier one that was cut off look whole.
    layout.run.forget(map(plan.folder.receipt, missing))
    return list(plan.shards) if plan.source.user_code else missing


def write_here(layout: Format, shards: Sequence[int], advance: Advance) -> None:
    plan, missing = layout.plan, []
    for shard in shards:
        if plan.source.user_code and has_same_scenes(plan, shard):
            advance(len(plan.places(shard)))
        else:
            missing.append(shard)
    with closing(batches(layout, (places for shard in missing for places in plan.batches(shard)))) as source:
        for shard in missing:
            # An old receipt must not vouch for a shard that is half rewritten.
            layout.run.forget([plan.folder.receipt(shard)])
            write_shard(layout, shard, source, advance)


def write_as_worker(layout: Format, shard: int) -> int:
    """Returns the number of the shard's images."""
    layout.run.check()
    write_here(layout, [shard], lambda _: None)
    return len(layout.plan.places(shard))


def write_on(executor: Executor, layout: Format, shards: Iterable[int], advance: Advance) -> None:
    # Shards that have begun stop by themselves once the run has ended.
    with closing(results(executor, partial(write_as_worker, layout), shards)) as counts:
        for count in counts:
            advance(count)
