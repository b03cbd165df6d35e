"""Running a library's code quietly, repeatably, and with its failures as one message."""

import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import joblib
import numpy as np
from threadpoolctl import ThreadpoolController

from reportgen.core.model import Unsupported
from reportgen.errors import ModelError, ReportgenError

_FOLDERS = re.compile(r"(?<![\w.<])(?:[A-Za-z]:)?(?:[/\\][^\s/\\'\"]+)+[/\\](?=[^\s/\\])")
_CREDENTIALS = re.compile(r"(?<=://)\S+(?=@)|\b(?:password|pwd|token|secret|api_?key)=\S+", re.IGNORECASE)
_CPP_PREFIX = re.compile(r"^(\[[\d:]+\] )?\S+\.(cc|cpp|h):\d+: ")


def describe(error: BaseException) -> str:
    """An error's first line, without folders or a C++ trace.

    >>> describe(OSError("[10:00:01] /build/src/tree.cc:12: no /home/me/model.bin.\\nStack trace:"))
    'OSError: no model.bin'
    """
    line = str(error).strip().partition("\n")[0]
    line = _CREDENTIALS.sub("***", line)
    line = _FOLDERS.sub("", _CPP_PREFIX.sub("", line)).rstrip(". :")
    return f"{type(error).__name__}: {line[:300]}" if line else type(error).__name__


@contextmanager
def failing_as(what: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except (ReportgenError, Unsupported, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise ModelError(f"{what} ({describe(error)}). {remedy}") from error


class _WholeProcess:
    """Settings that threads share: the first one in applies them, and the last one out restores them."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._applied = ExitStack()

    @contextmanager
    def held(self, blas: ThreadpoolController) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._applied.enter_context(warnings.catch_warnings(action="ignore", record=True))
                self._applied.enter_context(blas.limit(limits=1))
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._applied.close()


_whole_process = _WholeProcess()


class Guard:
    """BLAS and joblib run on one thread, because their sums depend on how the work is shared out."""

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        pools = ThreadpoolController()
        self._blas, self._openmp = pools.select(user_api="blas"), pools.select(user_api="openmp")

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with (
            _whole_process.held(self._blas),
            self._openmp.limit(limits=self._jobs),
            joblib.parallel_config(backend="sequential"),
            np.errstate(all="ignore"),
        ):
            yield
