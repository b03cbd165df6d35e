"""Running a model's code quietly and repeatably, on no more threads than the config allows."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import joblib
import numpy as np
from threadpoolctl import ThreadpoolController

from reportgen.models.files.imports import CodeFolder, importing_from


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


class ThreadLimits:
    """BLAS and joblib run on one thread, because their sums depend on how the work is shared out."""

    def __init__(self, jobs: int, folder: CodeFolder | None) -> None:
        self._jobs, self._folder = jobs, folder
        pools = ThreadpoolController()
        self._blas, self._openmp = pools.select(user_api="blas"), pools.select(user_api="openmp")

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with (
            importing_from(self._folder),
            _whole_process.held(self._blas),
            self._openmp.limit(limits=self._jobs),
            joblib.parallel_config(backend="sequential"),
            np.errstate(all="ignore"),
        ):
            yield
