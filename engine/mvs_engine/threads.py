"""Sharing work between the cores. Kernels and JAX release the GIL."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")
THREADS = min(os.cpu_count() or 1, 8)


def in_parallel(work: Callable[[Job], Result], jobs: Sequence[Job], threads: int = THREADS) -> list[Result]:
    """The first error, or cancellation, stops the jobs that have not started."""
    if min(threads, len(jobs)) <= 1:
        return list(map(work, jobs))
    pool = ThreadPoolExecutor(threads, "mvs-fold")
    try:
        return list(pool.map(work, jobs))
    finally:
        pool.shutdown(cancel_futures=True)
