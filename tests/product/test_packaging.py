import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, program

UV = [sys.executable, "-m", "uv", "--quiet"]


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_demo_runs_outside_the_checkout(origin, tmp_path):
    """Of the last commit, in an environment with only the declared dependencies."""

    def call(*command):
        subprocess.run(command, cwd=tmp_path, check=True)

    requirement = f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        call(program("git"), "clone", "--quiet", ROOT, "clone")
        call(*UV, "build", "--wheel", "clone", "--out-dir", "dist")
        (requirement,) = (tmp_path / "dist").glob("*.whl")
    call(*UV, "venv", "--python", sys.executable, "env")
    call(*UV, "pip", "install", "--python", "env", requirement)
    call(tmp_path / "env/bin/reportgen", "demo")
    assert Path(tmp_path, "output/lending/latest/card.pdf").read_bytes().startswith(b"%PDF")
