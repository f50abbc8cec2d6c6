"""Where submissions are run: on this machine's cores, or on a Dask cluster."""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from importlib.util import find_spec

lazy from distributed import Client

from autograder.errors import UserError
from autograder.execution.pool import close_idle


@contextmanager
def local(jobs: int) -> Iterator[tuple[Executor, int]]:
    """An executor and its width. Threads suffice: each only waits on a process of its own."""
    executor = ThreadPoolExecutor(jobs)
    try:
        yield executor, jobs
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
        close_idle()


@contextmanager
def cluster(address: str) -> Iterator[tuple[Executor, int]]:
    if not find_spec("distributed"):
        raise UserError(
            '--scheduler needs the `dask` extra. In the checkout: pip install ".[dask]"'
        )

    try:
        client = Client(address, timeout="15s", set_as_default=False)
        client.wait_for_workers(1, timeout=60)
    except (OSError, ValueError) as error:
        raise UserError(
            f"No Dask scheduler with a worker answers at {address} ({error}). Start `dask "
            "scheduler` and `dask worker`, or leave out --scheduler."
        ) from error
    with client:
        yield client.get_executor(pure=False), sum(client.nthreads().values())
