"""Running a model's code quietly and repeatably, on no more threads than the config allows."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import joblib
import numpy as np
from threadpoolctl import ThreadpoolController

from reportgen.models.files.imports import CodeFolder, importing_from
from reportgen.models.shared_context import SharedContext

_whole_process = SharedContext()


class ThreadLimits:
    """BLAS and joblib run on one thread, because their sums depend on how the work is shared out."""

    def __init__(self, jobs: int, folder: CodeFolder | None) -> None:
        self._jobs, self._folder = jobs, folder
        pools = ThreadpoolController()
        self._blas, self._openmp = pools.select(user_api="blas"), pools.select(user_api="openmp")

    @contextmanager
    def _process_settings(self) -> Iterator[None]:
        with warnings.catch_warnings(action="ignore", record=True), self._blas.limit(limits=1):
            yield

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with (
            importing_from(self._folder),
            _whole_process.held(self._process_settings),
            self._openmp.limit(limits=self._jobs),
            joblib.parallel_config(backend="sequential"),
            np.errstate(all="ignore"),
        ):
            yield
