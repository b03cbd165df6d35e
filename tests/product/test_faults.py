import errno
import gc
import itertools
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import psutil
import pytest

import reportgen
from reportgen.runs import store
from reportgen.runs.verification import check_files
from tests.product.project import BUILD, is_alive, start, wait_for, write_callable_config


def assert_whole(history):
    runs = [folder for folder in history.iterdir() if folder.is_dir() and folder.name[0].isdigit()]
    assert (history / "latest").resolve() in [run.resolve() for run in runs]
    assert all(observation.holds for run in runs for observation in check_files(run))
    return len(runs)


def add(history, card, n):
    provenance = card.results.provenance.model_copy(update={"run_id": f"29990101-000000-{n:06d}"})
    results = card.results.model_copy(update={"provenance": provenance})
    files = {"card.json": store.to_json(results), "tables/a.csv": b"a"}
    return store.add_run(history, results, files, lambda runs, *_: str(len(runs)))


def fail_at_call(monkeypatch, step, failure):
    """Make the step-th call that changes the disk fail."""
    calls = itertools.count()

    def failing(real, *arguments, **options):
        return failure() if next(calls) == step else real(*arguments, **options)

    for name in ("fsync", "replace", "symlink"):
        monkeypatch.setattr(os, name, partial(failing, getattr(os, name)))


def test_a_full_disk_at_any_write_leaves_no_partial_run(history, built):
    def full():
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    for step in range(6):
        with pytest.MonkeyPatch.context() as patch, pytest.raises(reportgen.ReportgenError, match="No space"):
            fail_at_call(patch, step, full)
            add(history, built, step)
        assert assert_whole(history) == 1
        assert not list(history.glob("*partial*"))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")  # the child only writes files
def test_sigkill_at_any_write_leaves_every_run_whole(history, built):
    killed = []
    for step in range(10):
        if (child := os.fork()) == 0:
            try:
                fail_at_call(pytest.MonkeyPatch(), step, lambda: os.kill(os.getpid(), signal.SIGKILL))
                add(history, built, step)
            finally:
                os._exit(0)
        killed.append(os.waitpid(child, 0)[1] != 0)
        assert_whole(history)
    assert killed == [True] * 9 + [False], "every step was reached"
    assert not list(history.glob("*partial*"))


def test_runs_into_one_folder_at_once_all_arrive(history, built):
    with ThreadPoolExecutor(6) as pool:
        folders = list(pool.map(lambda n: add(history, built, n), range(6, 0, -1)))
    assert assert_whole(history) == 7
    assert (history / "latest").resolve() == max(folders).resolve()
    assert (history / "index.html").read_text() == "7"


@pytest.mark.parametrize(
    ("number", "configs"),
    [
        (signal.SIGINT, ["slow.yaml"]),
        (signal.SIGTERM, ["slow.yaml", "other.yaml"]),
        (signal.SIGKILL, ["slow.yaml", "other.yaml"]),
        (signal.SIGKILL, ["slow.yaml", "other.yaml", "--jobs", "1"]),  # each in a copy of one worker
    ],
)
def test_a_signal_leaves_no_process_and_no_run(project, number, configs):
    for name in ("slow", "other"):
        # One long call into C, as a slow model's is: Python's own handler cannot interrupt it.
        busy = "__import__('hashlib').pbkdf2_hmac('sha512', b'', b'', 10**9)"
        write_callable_config(name, f"pathlib.Path('started').touch(); {busy}")
    with start("build", *configs, "--trust-model", "--no-pdf") as build:
        wait_for(Path("started").exists)
        family = psutil.Process(build.pid).children(recursive=True)
        build.send_signal(number)
        assert build.wait(60) == (-number if number == signal.SIGKILL else 128 + number)
    assert family
    wait_for(lambda: not any(map(is_alive, family)), seconds=60)
    assert not Path("output").exists()


@pytest.mark.slow
def test_two_commands_at_once_and_one_killed_while_writing(history):
    with start(*BUILD) as first, start(*BUILD) as second:
        assert (first.wait(), second.wait()) == (0, 0)
    with start(*BUILD) as third:
        wait_for(lambda: list(history.glob("*partial*")) or third.poll() is not None, pause=0.001)
        third.kill()
    assert assert_whole(history) >= 3


@pytest.mark.slow
def test_memory_stays_flat_over_50_cards(project):
    sizes = []
    for _ in range(50):
        reportgen.build("card.yaml", trust_model=True, pdf=False)
        gc.collect()
        sizes.append(psutil.Process().memory_info().rss)
    assert sizes[-1] - sizes[9] < 40 * 2**20
