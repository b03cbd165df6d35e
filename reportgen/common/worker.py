"""A child process that runs functions, and never outlives its parent.

multiprocessing will not do. Forking after OpenMP has started can hang; spawning runs the user's
script again unless it has a main guard; and its children survive a parent that is killed. loky's
survive too, and joblib offers it only as an internal module.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from typing import IO, Any, ClassVar, TypeVar, cast

from reportgen.common.errors import ReportgenError, reportable
from reportgen.common.startup import collect_garbage_rarely

START = "import sys; sys.path[:] = sys.argv[1:]; from reportgen.common.worker import serve; serve()"
CAN_FORK = sys.platform == "linux"  # on macOS, system libraries crash in a copy
_Answer = TypeVar("_Answer")


class Worker(AbstractContextManager["Worker"]):
    _living: ClassVar[set["Worker"]] = set()

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-c", START, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C reaches the parent alone, which then ends this process
        )
        self._queue = ThreadPoolExecutor(max_workers=1)
        self._living.add(self)

    def submit(self, function: Callable[..., _Answer], *arguments: Any) -> Future[_Answer]:
        """Queue a call. The function and its arguments are pickled."""
        return self._queue.submit(self._call, function, arguments)

    def _call(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        assert self._process.stdin and self._process.stdout
        try:
            _send(self._process.stdin, pickle.dumps((function, arguments)))
            failed, answer = pickle.load(self._process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise _lost(self._process.wait()) from None
        if failed:
            raise answer
        return answer

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    @classmethod
    def kill_all(cls) -> None:
        for worker in list(cls._living):
            worker._kill()

    def _kill(self) -> None:
        import psutil

        with suppress(psutil.NoSuchProcess):
            family = psutil.Process(self._process.pid).children(recursive=True)
            for descendant in family:
                with suppress(psutil.NoSuchProcess):
                    descendant.kill()
        self._process.kill()

    def close(self) -> None:
        self._living.discard(self)
        self._kill()
        self._queue.shutdown(cancel_futures=True)
        with suppress(BrokenPipeError), self._process:  # closes the pipes and reaps it
            pass

    def __exit__(self, *_: object) -> None:
        self.close()


class InProcess:
    """Takes a worker's place where there is one core to use."""

    def submit(self, function: Callable[..., _Answer], *arguments: Any) -> Future[_Answer]:
        done: Future[_Answer] = Future()
        done.set_result(function(*arguments))
        return done

    def close(self) -> None:
        pass


def in_fork(function: Callable[..., _Answer], *arguments: Any) -> _Answer:
    """Call a function in a copy of this worker, which must have done little but import."""
    import multiprocessing

    forking = multiprocessing.get_context("fork")
    answers, answering = forking.Pipe(duplex=False)
    child = forking.Process(target=lambda: answering.send(_outcome(function, arguments)))
    with answers, warnings.catch_warnings(action="ignore"):  # about the thread that only listens
        with answering:
            child.start()
        try:
            failed, answer = answers.recv()
        except EOFError:
            child.join()
            raise _lost(child.exitcode or 0) from None
    child.kill()  # a model may have left a thread running
    child.join()
    if failed:
        raise answer
    return cast(_Answer, answer)


def _lost(status: int) -> ReportgenError:
    how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
    return ReportgenError(f"The process that was building the card {how}. Check its memory, and rerun.")


def _outcome(function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[bool, Any]:
    try:
        return False, function(*arguments)
    except Exception as error:
        return True, reportable(error)


def _call_pickled(request: bytes) -> Any:
    function, arguments = pickle.loads(request)
    return function(*arguments)


def _send(stream: IO[bytes], message: object) -> None:
    pickle.dump(message, stream)
    stream.flush()


def serve() -> None:
    collect_garbage_rarely()
    # Keep the pipes private, so that a model that prints or reads cannot garble them.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    waiting: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                waiting.put(pickle.load(requests))
        finally:  # the pipe closed, so the parent is gone
            if CAN_FORK and os.getpgrp() == os.getpid():
                os.killpg(0, signal.SIGKILL)  # with any copy of itself
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        answer = _outcome(_call_pickled, (waiting.get(),))
        with suppress(BrokenPipeError):
            _send(answers, answer)
