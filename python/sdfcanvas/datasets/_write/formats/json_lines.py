"""Reading back the files that have a line of JSON for each image."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from sdfcanvas.datasets._write.formats.conditions import Condition
from sdfcanvas.datasets._write.planning.plan import Plan


def condition_of_rows(file: Path, places: range, plan: Plan) -> Condition:
    """A file that was cut short has the first rows only. One that the user has filtered lacks others."""
    count, last = 0, b""
    with file.open("rb") as lines:
        for line in lines:
            if line.endswith(b"\n"):
                count, last = count + 1, line
    if count:
        found = re.search(rb'"image_id":(\d+)', last)
        if not found or [int(found[1])] != plan.scenes(places[count - 1 : count]):
            return "edited"
    return "whole" if count == len(places) else "lost"


def shards_of_rows(file: Path, skipped: int, plan: Plan, split: str) -> Iterator[bytes]:
    """The lines of each of the split's shards, without padding."""
    with file.open("rb") as lines:
        own = islice(lines, skipped, None)
        for shard in plan.shards_of[split]:
            yield b"".join(line.rstrip() + b"\n" for line in islice(own, len(plan.places(shard))))
