"""Running jobs side by side, here or on Dask, so that one that hangs or crashes stops no other."""

import gc
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib import import_module

from reportgen.common import progress
from reportgen.common.caches import house_matplotlib
from reportgen.common.errors import ConfigError, ReportgenError
from reportgen.common.worker import CAN_FORK, Worker, in_fork
from reportgen.portfolio.job import BuildOptions, Job, run_job
from reportgen.runs.listings import OverviewEntry

DEFAULT_TIMEOUT = 3600.0
CONNECT_TIMEOUT = 30.0
GLANCE = 0.1  # seconds between looks at a running job


def build_portfolio(
    jobs: list[Job], options: BuildOptions, on_entry: Callable[[OverviewEntry], None] = lambda _: None
) -> list[OverviewEntry]:
    from joblib import cpu_count  # it honours a container's quota

    cores = options.jobs or cpu_count()
    at_once = min(cores, len(jobs))
    if options.scheduler is None and at_once > 1:
        jobs = [replace(job, options=replace(options, jobs=cores // at_once)) for job in jobs]
    pool = _cluster(options.scheduler) if options.scheduler else _local(at_once)
    shares_imports = CAN_FORK and options.scheduler is None and len(jobs) > at_once
    run = partial(_run_in_copy, threading.local()) if shares_imports else run_apart
    with pool as executor, progress.step("Building cards", len(jobs)) as advance:
        futures = [executor.submit(run, job) for job in jobs]
        waiting = dict(zip(futures, jobs, strict=True))
        # A job stops itself at its timeout, so a longer silence means that no worker is taking any.
        patience = (options.timeout or DEFAULT_TIMEOUT) + CONNECT_TIMEOUT
        while waiting and (done := wait(waiting, patience, FIRST_COMPLETED).done):
            for future in done:
                on_entry(_entry(waiting.pop(future), future))
                advance(1)
        for future, job in waiting.items():
            future.cancel()
            on_entry(_entry(job, future))
    return list(map(_entry, jobs, futures))


def run_apart(job: Job) -> OverviewEntry:
    with Worker() as worker:  # leaving it ends the process
        return _awaited(job, worker, worker.submit(run_job, job))


def _run_in_copy(own: threading.local, job: Job) -> OverviewEntry:
    """Each thread keeps a worker that has the libraries loaded. A card still gets a process of its own."""
    if not (hasattr(own, "worker") and own.worker.is_alive):
        own.worker = Worker()
        own.worker.submit(_load_libraries, job.options)
    return _awaited(job, own.worker, own.worker.submit(in_fork, run_job, job))


def _load_libraries(options: BuildOptions) -> None:
    """Nothing here may start a pool of threads, which a copy would lack: no model runs, and no layout."""
    if options.skip_unchanged:  # most cards will need none of it
        return
    from reportgen.writers import pdf, renderer

    house_matplotlib()
    renderer.warm_up(with_pdf=False)
    for name in ("reportgen.pipeline", "sklearn.ensemble", "sklearn.compose"):
        import_module(name)
    if options.pdf:
        pdf.load_weasyprint()
    gc.freeze()


def _awaited(job: Job, worker: Worker, building: Future[OverviewEntry]) -> OverviewEntry:
    timeout = job.options.timeout or DEFAULT_TIMEOUT
    deadline = time.monotonic() + timeout
    while not wait([building], min(GLANCE, timeout)).done:
        if job.options.scheduler and _is_abandoned():
            return job.failed("It was stopped, since nobody waits for it any more.")
        if time.monotonic() >= deadline:
            worker.close()
            return job.failed(f"It was stopped after {timeout:g} s. If it is only slow, raise --timeout.")
    try:
        return building.result()
    except ReportgenError as error:
        return job.failed(str(error))


def _is_abandoned() -> bool:
    """Dask cannot interrupt a task whose client has gone. It only marks it as cancelled."""
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks.get(worker.get_current_task())
    return task is None or task.state == "cancelled"


def _entry(job: Job, future: Future[OverviewEntry]) -> OverviewEntry:
    if not future.done() or future.cancelled() or future.exception():
        return job.failed(
            "The cluster lost this job, or has no worker for it. See the scheduler's log, and rerun."
        )
    return future.result()


@contextmanager
def _local(at_once: int) -> Iterator[Executor]:
    executor = ThreadPoolExecutor(at_once)
    try:
        yield executor
    finally:  # on Ctrl-C, start no more and end those that run
        executor.shutdown(wait=False, cancel_futures=True)
        Worker.kill_all()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise ConfigError("--scheduler needs Dask. Install reportgen with its `dask` extra.") from None
    try:
        client = Client(address, timeout=CONNECT_TIMEOUT, set_as_default=False)
    except (OSError, ValueError):
        raise ConfigError("No Dask scheduler answers at the address given. Check --scheduler.") from None
    with client:
        yield client.get_executor(pure=False)
