"""Compiled kernels are kept, and only where no other user can change them."""

import os
import subprocess
import sys
import tempfile

import pytest

from reportgen.explain.trees import cache
from tests.support import ROOT

pytestmark = pytest.mark.skipif(os.name != "posix", reason="tests POSIX permissions")


@pytest.fixture
def places(tmp_path, monkeypatch):
    """An install, a home and a shared temporary folder."""
    for name, mode in {"install": 0o755, "home": 0o755, "tmp": 0o1777}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name).chmod(mode)
    monkeypatch.setattr(cache, "_PACKAGE", tmp_path / "install")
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
    assert cache.cache_folder().parent == places / "home" / ".cache" / "reportgen"


def test_no_writable_home_uses_a_private_temporary_folder(places):
    block(places)
    folder = cache.cache_folder()
    assert folder.parent.parent == places / "tmp"
    assert folder.parent.stat().st_mode & 0o077 == 0


def test_the_users_choice_comes_first_unless_others_can_write_there(places, monkeypatch):
    chosen = places / "chosen"
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(chosen))
    assert cache.cache_folder().parent == chosen
    chosen.chmod(0o775)
    assert cache.cache_folder().parent == places / "install" / "__pycache__"


def test_with_no_private_folder_nothing_is_cached(places):
    block(places)
    cache.cache_folder().chmod(0o1777)
    assert cache.cache_folder() is None


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can give a folder away")
def test_another_users_folder_is_not_used(places):
    block(places)
    os.chown(cache.cache_folder().parent, 12345, 12345)
    assert cache.cache_folder() is None


def test_a_change_to_any_source_file_starts_a_new_cache(places):
    before = cache.cache_folder()
    assert cache.cache_folder() == before
    (places / "install" / "lanes.py").write_text("WIDTH = 8")
    assert cache.cache_folder() != before


@pytest.mark.slow
@pytest.mark.parametrize("processor", ["", "generic"])
def test_a_second_process_compiles_only_what_was_damaged(tmp_path, processor):
    code = """
import numba
from reportgen.explain.trees import shapley, survey, walk
from tests.trees import test_definitions as checks
checks.test_grouped_values_equal_the_enumeration_of_coalitions(5)
checks.test_curves_equal_brute_force(5)
checks.test_surfaces_apply_the_link_to_each_row(5)
assert not numba.config.CACHE_DIR.rpartition("/")[2].startswith("kernels-")
print(sum(sum(k.stats.cache_misses.values()) for k in (shapley._explain, survey._survey, walk._walk)))
"""
    env = (
        os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)} | ({"NUMBA_CPU_NAME": processor} if processor else {})
    )

    def compilations():
        return int(subprocess.check_output([sys.executable, "-c", code], env=env, cwd=ROOT, text=True))

    assert [compilations(), compilations()] == [3, 0]
    for damaged in [*tmp_path.rglob("survey.*.nbi"), *tmp_path.rglob("shapley.*.nbc")]:
        damaged.write_bytes(damaged.read_bytes()[:100])
    assert [compilations(), compilations()] == [2, 0]
