"""Running a job for each shard, in this process or on an executor."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, InvalidStateError, wait
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Enough to keep a large cluster busy, while memory stays flat for any number of shards.
MAX_SUBMITTED = 1024
# In seconds. On Windows, Ctrl-C does not interrupt a wait.
INTERRUPT_POLL = 0.2


class DaskExecutor(Executor):
    """The one from `Client.get_executor` raises a TypeError if a worker is lost while its result is being fetched."""

    def __init__(self, client: Any) -> None:
        self.client = client

    def submit(self, job: Callable[..., Result], /, *arguments: Any, **options: Any) -> Future[Result]:
        def relay(task: Any) -> None:
            # The future may have been cancelled meanwhile.
            with suppress(InvalidStateError):
                try:
                    result = task.result()
                except BaseException as error:
                    future.set_exception(error)
                else:
                    future.set_result(result)

        future = Future[Result]()
        # Dask would take a pure task's result from an earlier run, and write nothing.
        task = self.client.submit(job, *arguments, pure=False, **options)
        task.add_done_callback(relay)
        future.add_done_callback(lambda _: future.cancelled() and task.cancel())
        return future


def as_executor(given: Any) -> Executor:
    if hasattr(given, "get_executor"):
        given = DaskExecutor(given)
    if isinstance(given, type) or not hasattr(given, "submit"):
        raise TypeError(f"executor must be a concurrent.futures executor or a Dask Client, not {given!r}")
    executor: Executor = given
    return executor


def results(
    executor: Executor | None, job: Callable[[Item], Result], items: Iterable[Item]
) -> Generator[Result, None, None]:
    """In any order. Closing it cancels the jobs that have not begun."""
    if executor is None:
        yield from map(job, items)
        return
    waiting = iter(items)
    submitted: set[Future[Result]] = set()
    try:
        while True:
            for item in islice(waiting, MAX_SUBMITTED - len(submitted)):
                submitted.add(executor.submit(job, item))
            if not submitted:
                return
            done, submitted = wait(submitted, INTERRUPT_POLL, FIRST_COMPLETED)
            for future in done:
                yield future.result()
    finally:
        for future in submitted:
            future.cancel()
