"""The host's process: started apart from our environment, watched while it works, and never left behind."""

import inspect
import itertools
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from reportgen.common.caches import private_folder
from reportgen.common.errors import ModelError
from reportgen.models import portable
from reportgen.models.failures import without_secrets
from reportgen.models.files import own_code
from reportgen.models.host import server, start, wire

# Seconds for one call, unless `model.timeout` is set: without using the processor, and in all.
IDLE_LIMIT, BUSY_LIMIT = 120, 600

_SHIPPED = (wire, portable, own_code, server)
_TICK = 0.5  # seconds. Ticks are counted, not the clock, which runs on while a laptop sleeps.
_IDLE_SHARE = 0.01  # of one core
_LONGEST_GREETING = 10_000  # lines
# The host's own threads cannot be relied on to notice that we are gone: C code may hold them all up.
_GUARD = "import os, signal; os.read(0, 1); os.killpg(0, signal.SIGKILL)"
_NAME_A_PYTHON = (
    "Name the interpreter of the model's environment, such as .venv/bin/python. It needs Python 3.8 or "
    "later, and NumPy."
)


class Process:
    def __init__(self, python: Path, folders: Sequence[Path], jobs: int, timeout: float | None) -> None:
        self.doing = "starting"
        self._timeout = timeout
        self._lost: str | None = None
        self._said = b""  # the last line that it printed as it started
        self._numbers = itertools.count(1)
        self._ready: Future[bytes] = Future()
        self._waiting = {0: self._ready}
        self._outgoing: queue.SimpleQueue[tuple[int, bytes] | None] = queue.SimpleQueue()
        self._closing = threading.Lock()
        self._launch(python, jobs)
        cache = private_folder("host")
        sources = [(module.__name__, inspect.getsource(module)) for module in _SHIPPED]
        first = pickle.dumps((sources, cache and str(cache), [str(each.absolute()) for each in folders]), 4)
        threading.Thread(target=self._write, args=[first], daemon=True).start()
        threading.Thread(target=self._read, daemon=True).start()
        self._await(self._ready)

    def _launch(self, python: Path, jobs: int) -> None:
        """In a process group that its guard ends when we close the guard's pipe, or die."""
        self._guard = None
        if os.name == "posix":
            command = [sys.executable, "-I", "-S", "-c", _GUARD]
            self._guard = subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0)
        try:
            self._process = subprocess.Popen(
                [python, "-B", "-c", inspect.getsource(start)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=None if os.environ.get("REPORTGEN_DEBUG") else subprocess.STDOUT,
                env=_variables(python, jobs),
                process_group=self._guard.pid if self._guard else None,
            )
        except OSError as error:
            self._end_group()
            raise ModelError(
                f"`model.python` names {python.name}, which cannot be run: {error.strerror}. {_NAME_A_PYTHON}"
            ) from None

    def ask(self, request: bytes) -> bytes:
        number, answer = next(self._numbers), Future[bytes]()
        self._waiting[number] = answer
        self._outgoing.put((number, request))
        return self._await(answer)

    def _write(self, first: bytes) -> None:
        """In a thread of its own, since a host that hangs stops reading."""
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as requests:
            requests.write(first)
            requests.flush()
            while message := self._outgoing.get():
                wire.send(requests, *message)

    def _read(self) -> None:
        assert self._process.stdout
        with suppress(EOFError, OSError), self._process.stdout as answers:
            # A wrapper script or a site module may print first.
            for line in itertools.islice(iter(lambda: answers.readline(4096), b""), _LONGEST_GREETING):
                if line == wire.READY:
                    self._waiting.pop(0).set_result(b"")
                    while True:
                        number, answer = wire.receive(answers)
                        self._waiting.pop(number).set_result(answer)
                self._said = line.strip() or self._said
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(2)
        self._lost = self._lost or self._why_it_ended()

    def _await(self, answer: Future[bytes]) -> bytes:
        waited = idle = used = 0.0
        has_ended = False
        try:
            while not self._lost and not wait([answer], min(_TICK, self._timeout or _TICK)).done:
                if has_ended:  # and a process that it started holds its pipe open
                    self._lost = self._why_it_ended()
                has_ended = self._process.poll() is not None
                before, used = used, self._processor_time()
                waited += _TICK
                idle = idle + _TICK if abs(used - before) < _IDLE_SHARE * _TICK else 0
                if waited >= (self._timeout or BUSY_LIMIT):
                    self._give_up(f"gave no answer in {self._timeout or BUSY_LIMIT:g} seconds")
                elif idle >= IDLE_LIMIT and not self._timeout:
                    self._give_up(f"did nothing for {IDLE_LIMIT:g} seconds")
        except BaseException:  # such as Ctrl-C
            self.close()
            raise
        return answer.result() if answer.done() else self._fail()

    def _give_up(self, what: str) -> None:
        self._lost = self._lost or (
            f"The interpreter of `model.python` {what} while {self.doing}, and was stopped. "
            "If it is only slow, set `model.timeout` to the seconds that one call may take."
        )

    def _fail(self) -> NoReturn:
        self.close()
        raise ModelError(self._lost) from ChildProcessError()  # so that no trial takes it for a refusal

    def _why_it_ended(self) -> str:
        status = self._process.poll()
        if status is None:
            how = "broke off its answers"
        else:
            how = f"ended with status {status}" if status >= 0 else f"was killed by {_signal_name(-status)}"
        if not self._ready.done():
            said = without_secrets(self._said.decode(errors="replace"))[:200]
            quoted = f" ({said})" if said and said.isprintable() else ""
            return f"`model.python` is no Python that can run a model: it {how}{quoted}. {_NAME_A_PYTHON}"
        return (
            f"The interpreter of `model.python` {how} while {self.doing}. Check its memory, and that the "
            "model runs there. REPORTGEN_DEBUG=1 shows what it prints."
        )

    def _processor_time(self) -> float:
        import psutil

        seconds = 0.0
        with suppress(psutil.Error):
            host = psutil.Process(self._process.pid)
            for member in (host, *host.children(recursive=True)):
                seconds += sum(member.cpu_times()[:4])
        return seconds

    def close(self) -> None:
        import psutil

        with self._closing:
            self._lost = self._lost or "The interpreter of `model.python` has ended. Load the model again."
            if self._process.poll() is None:
                with suppress(psutil.Error):  # those too that have left its group
                    for descendant in psutil.Process(self._process.pid).children(recursive=True):
                        with suppress(psutil.Error):
                            descendant.kill()
                self._process.kill()
            self._end_group()
            self._process.wait()
            self._outgoing.put(None)

    def _end_group(self) -> None:
        guard, self._guard = self._guard, None
        if guard is not None:
            with guard, suppress(ProcessLookupError, PermissionError):
                os.killpg(guard.pid, signal.SIGKILL)


def _variables(python: Path, jobs: int) -> dict[str, str]:
    """Ours, without those that would lead it to our packages, and with its threads limited as ours are."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if name == "PYTHONHASHSEED" or not name.startswith(("PYTHON", "VIRTUAL_ENV", "__PYVENV"))
    }
    cache = private_folder("host")
    return {
        **kept,
        **({"NUMBA_CACHE_DIR": str(cache)} if cache else {}),
        **dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
        "OMP_NUM_THREADS": str(jobs),
        "PATH": os.pathsep.join([str(python.parent), os.environ.get("PATH", os.defpath)]),
        "PYTHONDONTWRITEBYTECODE": "1",
        "MLFLOW_DISABLE_TELEMETRY": "true",
    }


def _signal_name(number: int) -> str:
    return next((each.name for each in signal.Signals if each == number), f"signal {number}")
