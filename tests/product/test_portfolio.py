import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import reportgen
from reportgen.cli import building
from reportgen.config.loading import load_config
from reportgen.portfolio import BuildOptions, find_jobs, unchanged
from tests.product.project import COMMAND, rewrite, run, wait_for, write_callable_config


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
        return [job.failed(reportgen.ReportgenError("not run")) for job in jobs]

    monkeypatch.setattr(building, "build_portfolio", cluster)
    building.build_one(Path("card.yaml"), Path("cards"), BuildOptions(scheduler="unused"), as_json=False)
    assert [(job.config, job.output) for job in sent] == [(project / "card.yaml", project / "cards")]


def holds(history, pdf=True):
    return unchanged.run_that_still_holds(load_config(Path("card.yaml")), history, pdf=pdf) is not None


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
    monkeypatch.setattr("reportgen.provenance.__version__", "99")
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


@pytest.mark.slow
def test_dask_survives_a_lost_worker_and_gives_the_local_numbers(project, built):
    # The first attempt names the Dask worker that runs it, then waits to be killed.
    announce = "p = pathlib.Path('victim'); p.exists() or (p.write_text(str(os.getppid())), time.sleep(600))"
    write_callable_config("slow", announce)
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
            [*COMMAND, "build", ".", "--trust-model", "--no-pdf", "--scheduler", address], **quiet
        )
        processes.append(build)
        victim = int(wait_for(lambda: Path("victim").exists() and Path("victim").read_text()))
        next(process for process in processes[1:3] if process.pid == victim).kill()
        assert build.wait(200) == 0
    finally:
        for process in processes:
            process.kill()
            process.wait()
    local = {"loans-card": built, "slow": None}
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(project)
        local["slow"] = reportgen.build("slow.yaml", "local", trust_model=True, pdf=False)
    for name, card in local.items():
        remote = reportgen.load(f"output/{name}").results
        assert remote.model_dump(exclude={"provenance"}) == card.results.model_dump(exclude={"provenance"})
