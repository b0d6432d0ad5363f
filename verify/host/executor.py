"""Where shards are run and checked: here, or on every core once that pays."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Protocol

from verify.core.ports import Done, Task

_POOL_START_SECONDS = 0.5


class Pending(Protocol[Done]):  # type: ignore[misc]
    def result(self) -> Done: ...


def in_order(
    submit: Callable[[Task], Pending[Done]], tasks: Iterable[Task], ahead: int
) -> Iterator[Done]:
    """Takes tasks only a few ahead, so that a large report is never in memory whole."""
    pending: deque[Pending[Done]] = deque()
    for task in tasks:
        pending.append(submit(task))
        if len(pending) >= ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


class LocalExecutor:
    def __init__(self, workers: int | None = None) -> None:
        self._workers = workers

    def map(self, work: Callable[[Task], Done], tasks: Iterable[Task]) -> Iterator[Done]:
        remaining = iter(tasks)
        started = time.monotonic()
        for task in remaining:
            yield work(task)
            if self._workers != 1 and time.monotonic() - started > _POOL_START_SECONDS:
                break
        following = list(islice(remaining, 2))
        if len(following) < 2:
            yield from map(work, following)
            return
        # Unlike multiprocessing, loky neither forks our threads nor runs the caller's script again.
        import loky

        workers = self._workers or loky.cpu_count()
        pool = loky.ProcessPoolExecutor(workers, timeout=30)
        try:
            yield from in_order(
                lambda task: pool.submit(work, task), chain(following, remaining), 3 * workers
            )
        finally:
            pool.shutdown(kill_workers=True)
