"""Ending promptly on Ctrl-C or SIGTERM, whatever the run is doing."""

import os
import signal
import socket
import sys
import threading
import time
from types import FrameType

SIGNALS = (signal.SIGINT, signal.SIGTERM)
GRACE = 2.0  # seconds to unwind in
SHOW_CURSOR = "\x1b[?25h\n"


class Stopped(BaseException):
    """A signal arrived. Not SystemExit, which is taken for a fault when a model raises it."""


def stop_on_signals() -> None:
    for number in SIGNALS:
        signal.signal(number, _unwind)
    arrivals, wakeup = socket.socketpair()
    wakeup.setblocking(False)
    signal.set_wakeup_fd(wakeup.detach())
    threading.Thread(target=_enforce, args=[arrivals], daemon=True).start()


def _unwind(number: int, _: FrameType | None) -> None:
    signal.signal(number, signal.SIG_DFL)  # a second signal ends the process at once
    raise Stopped(128 + number)


def _enforce(arrivals: socket.socket) -> None:
    """Python runs a handler only between calls, and one call into a model can take minutes."""
    while (number := arrivals.recv(1)[0]) not in SIGNALS:
        pass
    time.sleep(GRACE)
    from reportgen.common.worker import Worker

    Worker.kill_all()
    if sys.stderr.isatty():
        sys.stderr.write(SHOW_CURSOR)
    os._exit(128 + number)
