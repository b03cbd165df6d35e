"""Compiled kernels are kept, and only where no other user can change them."""

import os
import subprocess
import sys
import tempfile

import pytest

from reportgen.explain.trees import compiling
from tests.support import ROOT

pytestmark = pytest.mark.skipif(os.name != "posix", reason="tests POSIX permissions")


@pytest.fixture
def places(tmp_path, monkeypatch):
    """An install, a home and a shared temporary folder."""
    for name, mode in {"install": 0o755, "home": 0o755, "tmp": 0o1777}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name).chmod(mode)
    monkeypatch.setattr(compiling, "_PACKAGE", tmp_path / "install")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    return tmp_path


def block(places):
    """A file in the way stops root too, which permissions do not."""
    (places / "install" / "__pycache__").touch()
    (places / "home" / ".cache").touch()


def test_a_read_only_install_uses_the_home(places):
    (places / "install" / "__pycache__").touch()
    assert compiling.cache_folder().parent == places / "home" / ".cache" / "reportgen"


def test_no_writable_home_uses_a_private_temporary_folder(places):
    block(places)
    folder = compiling.cache_folder()
    assert folder.parent.parent == places / "tmp"
    assert folder.parent.stat().st_mode & 0o077 == 0


def test_the_users_choice_comes_first_unless_others_can_write_there(places, monkeypatch):
    chosen = places / "chosen"
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(chosen))
    assert compiling.cache_folder().parent == chosen
    chosen.chmod(0o775)
    assert compiling.cache_folder().parent == places / "install" / "__pycache__"


def test_with_no_private_folder_nothing_is_cached(places):
    block(places)
    compiling.cache_folder().chmod(0o1777)
    assert compiling.cache_folder() is None


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can give a folder away")
def test_another_users_folder_is_not_used(places):
    block(places)
    os.chown(compiling.cache_folder().parent, 12345, 12345)
    assert compiling.cache_folder() is None


def test_a_change_to_any_source_file_starts_a_new_cache(places):
    before = compiling.cache_folder()
    assert compiling.cache_folder() == before
    (places / "install" / "simd.py").write_text("WIDTH = 8")
    assert compiling.cache_folder() != before


def kernels_saved(folder, **env):
    """Check every kernel's numbers in a new process, and count those that it wrote to the cache."""
    code = """
import numba
from tests.trees import test_definitions as checks
checks.test_grouped_values_equal_the_enumeration_of_coalitions(5)
checks.test_curves_equal_brute_force(5)
checks.test_surfaces_apply_the_link_to_each_row(5)
assert not numba.config.CACHE_DIR.rpartition("/")[2].startswith("kernels-")
"""
    env = os.environ | {"NUMBA_CACHE_DIR": str(folder), "NUMBA_DEBUG_CACHE": "1"} | env
    said = subprocess.check_output([sys.executable, "-c", code], env=env, cwd=ROOT, text=True)
    return said.count("data saved")


@pytest.mark.slow
@pytest.mark.parametrize("env", [{}, {"NUMBA_CPU_NAME": "generic"}])
def test_a_second_process_compiles_nothing(tmp_path, env):
    assert [kernels_saved(tmp_path, **env), kernels_saved(tmp_path, **env)] == [4, 0]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["nbi", "nbc"])
def test_a_damaged_cache_gives_the_right_numbers_and_is_replaced(tmp_path, kind):
    kernels_saved(tmp_path)
    (damaged,) = tmp_path.rglob(f"paths.*.{kind}")
    damaged.write_bytes(damaged.read_bytes()[:100])
    kernels_saved(tmp_path)
    kernels_saved(tmp_path)
    assert len(list(tmp_path.rglob("*.nbc"))) == 4
    assert damaged.stat().st_size > 100
