import importlib
import json
import os
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from importlib import metadata
from pathlib import Path

import joblib
import psutil
import pytest
from sklearn.preprocessing import FunctionTransformer

import reportgen
from reportgen.cli import building
from reportgen.config.loading import load_config
from reportgen.portfolio import BuildOptions, find_jobs, unchanged
from tests.product.project import COMMAND, is_alive, rewrite, run, wait_for, write_callable_config


@pytest.mark.slow
def test_a_model_that_fails_hangs_or_crashes_stops_no_other(project):
    write_callable_config("hangs", "time.sleep(600)")
    write_callable_config("crashes", "os.kill(os.getpid(), 9)")
    Path("broken.yaml").write_text("modle: x")
    done = run("build", ".", "--trust-model", "--no-pdf", "--timeout", 25, "--json", "--jobs", 2)
    cards = {card["id"]: card for card in json.loads(done.stdout)["cards"]}
    assert (done.returncode, cards["loans-card"]["verdict"]) == (2, "passed")
    for name, words in {
        "hangs": "stopped after 25 s",
        "crashes": "signal 9",
        "loans-broken": "modle",
    }.items():
        assert words in cards[name]["error"]
    overview = Path("output/index.html").read_text(encoding="utf-8")
    assert f"loans-card/{cards['loans-card']['run_id']}/card.html" in overview
    assert "signal 9" in overview


def test_a_card_cannot_disturb_the_next_in_its_process_family(project):
    write_callable_config("a", "__import__('numpy').marked = True; pathlib.Path('marked').touch()")
    write_callable_config("b", "assert not hasattr(__import__('numpy'), 'marked')")
    write_callable_config("c", "os._exit(7)")
    done = run("build", "a.yaml", "c.yaml", "b.yaml", "--trust-model", "--no-pdf", "--json", "--jobs", 1)
    errors = {card["id"]: card["error"] for card in json.loads(done.stdout)["cards"]}
    assert Path("marked").exists() and not errors["a"] and not errors["b"]
    assert "status 7" in errors["c"]


def test_a_folder_yields_its_cards_but_not_their_shared_settings(project):
    Path("shared.yaml").write_text("seed: 1")
    rewrite("title:", "extends: shared.yaml\ntitle:")
    Path("challenger.yml").write_text("extends: card.yaml")
    assert [job.id for job in find_jobs([project], Path(), BuildOptions())] == [
        "loans-card",
        "loans-challenger",
    ]
    Path("twin.yaml").write_text("extends: card.yaml\nid: Loans-card")
    with pytest.raises(reportgen.ReportgenError, match="share the history"):
        find_jobs([project], Path(), BuildOptions())


def test_a_job_for_another_machine_does_not_depend_on_its_working_directory(project, monkeypatch):
    sent = []

    def cluster(jobs, options):
        sent.extend(jobs)
        return [job.failed("not run") for job in jobs]

    monkeypatch.setattr(building, "build_portfolio", cluster)
    building.build_one(Path("card.yaml"), Path("cards"), BuildOptions(scheduler="unused"), as_json=False)
    assert [(job.config, job.output) for job in sent] == [(project / "card.yaml", project / "cards")]


def holds(history, pdf=True, **options):
    loaded = load_config(Path("card.yaml"), **options)
    return unchanged.run_that_still_holds(loaded, history, pdf=pdf) is not None


def test_another_period_baseline_or_theme_ends_the_skipping(history, built):
    assert not holds(history, period="Q2")
    assert not holds(history, baseline=built.folder)
    Path("house.css").write_text("p {}")
    rewrite("title:", "theme: {css: house.css}\ntitle:")
    reportgen.build("card.yaml", trust_model=True, pdf=False, period="Q2")
    assert holds(history, pdf=False, period="Q2")
    Path("house.css").write_text("h1 {}")
    assert not holds(history, pdf=False, period="Q2")
    Path("house.css").write_text("p {}")
    reportgen.build("card.yaml", trust_model=True, pdf=False, period="Q1")  # Q2's baseline from now on
    assert (holds(history, pdf=False, period="Q1"), holds(history, pdf=False, period="Q2")) == (True, False)


def test_a_change_in_the_models_own_code_ends_the_skipping(project, monkeypatch):
    Path("own_steps.py").write_text("def prepare(rows):\n    return rows\n")
    monkeypatch.syspath_prepend(project)
    model = joblib.load("model.joblib")
    model.steps.insert(0, ("own", FunctionTransformer(importlib.import_module("own_steps").prepare)))
    joblib.dump(model, "model.joblib")
    history = reportgen.build("card.yaml", trust_model=True, pdf=False).folder.parent
    assert holds(history, pdf=False)
    rewrite("return rows", "return rows.assign(income=-rows.income)", "own_steps.py")
    assert not holds(history, pdf=False)


def test_another_version_of_a_library_ends_the_skipping(history, monkeypatch):
    real = metadata.version
    monkeypatch.setattr(metadata, "version", lambda name: "99" if name == "scikit-learn" else real(name))
    assert not holds(history)


@pytest.mark.parametrize(
    "changed", ["card.yaml", "data.csv", "model.joblib", "output/loans-card/latest/card.html"]
)
def test_any_change_ends_the_skipping(history, changed):
    assert holds(history)
    with Path(changed).open("ab") as stream:
        stream.write(b"\n")
    assert not holds(history)


def test_a_new_version_ends_the_skipping(history, monkeypatch):
    assert json.loads(run("build", "card.yaml", "--skip-unchanged", "--json").stdout)["cards"][0]["unchanged"]
    monkeypatch.setattr("reportgen.runs.provenance.__version__", "99")
    assert not holds(history)


def test_an_expired_waiver_ends_the_skipping(project, monkeypatch):
    later = datetime.now(UTC) + timedelta(days=3)
    rewrite(
        "min: 0.6", f"min: 0.999, waiver: {{reason: Known, expires: {later - timedelta(days=1):%Y-%m-%d}}}"
    )
    history = reportgen.build("card.yaml", trust_model=True, pdf=False).folder.parent
    assert (holds(history, pdf=False), holds(history, pdf=True)) == (True, False)
    monkeypatch.setattr(unchanged, "datetime", type("Later", (), {"now": lambda _: later}))
    assert not holds(history, pdf=False)


@contextmanager
def building_on_dask(project, config):
    """The command and the cluster's two workers."""
    quiet = {
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.DEVNULL,
        "env": os.environ | {"PYTHONPATH": str(project)},
    }
    loopback = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        "dask.json",
    ]
    dask = [sys.executable, "-m", "dask"]
    processes = [subprocess.Popen([*dask, "scheduler", "--port", "0", *loopback], **quiet)]
    try:
        wait_for(lambda: Path("dask.json").exists() and Path("dask.json").read_text().endswith("}"))
        processes += [
            subprocess.Popen([*dask, "worker", "--no-nanny", "--nthreads", "1", *loopback], **quiet)
            for _ in "ab"
        ]
        address = json.loads(Path("dask.json").read_text())["address"]
        build = subprocess.Popen(
            [*COMMAND, "build", config, "--trust-model", "--no-pdf", "--scheduler", address], **quiet
        )
        processes.append(build)
        yield build, processes[1:3]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.slow
def test_a_dask_task_stops_with_its_command(project):
    write_callable_config("slow", "pathlib.Path('started').write_text(str(os.getpid())); time.sleep(600)")
    with building_on_dask(project, "slow.yaml") as (build, workers):
        task = psutil.Process(int(wait_for(lambda: Path("started").exists() and Path("started").read_text())))
        build.terminate()
        assert build.wait(60) == 143
        wait_for(lambda: not is_alive(task), seconds=30)
        assert [worker.poll() for worker in workers] == [None, None]
    assert not Path("output").exists()


@pytest.mark.slow
def test_dask_survives_a_lost_worker_and_gives_the_local_numbers(project, built):
    # The first attempt names the Dask worker that runs it, then waits to be killed.
    announce = "p = pathlib.Path('victim'); p.exists() or (p.write_text(str(os.getppid())), time.sleep(600))"
    write_callable_config("slow", announce)
    with building_on_dask(project, ".") as (build, workers):
        victim = int(wait_for(lambda: Path("victim").exists() and Path("victim").read_text()))
        next(worker for worker in workers if worker.pid == victim).kill()
        assert build.wait(200) == 0
    local = {"loans-card": built, "slow": None}
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(project)
        local["slow"] = reportgen.build("slow.yaml", "local", trust_model=True, pdf=False)
    for name, card in local.items():
        remote = reportgen.load(f"output/{name}").results
        assert remote.model_dump(exclude={"provenance"}) == card.results.model_dump(exclude={"provenance"})
