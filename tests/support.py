"""What tests need from outside the checkout."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
REAL_DATA = Path(os.environ.get("REPORTGEN_REAL_DATA", ROOT.parent / "shared" / "data"))


def lacking(what):
    """Skip for want of a system program, unless CI has promised to install it."""
    if os.environ.get("REPORTGEN_REQUIRE_PROGRAMS"):
        pytest.fail(f"{what} is not installed")
    pytest.skip(f"{what} is not installed")


def program(name):
    return shutil.which(name) or lacking(name)


def real_file(name):
    if not (REAL_DATA / name).exists():
        pytest.skip(f"{name} is not in REPORTGEN_REAL_DATA")
    return REAL_DATA / name
