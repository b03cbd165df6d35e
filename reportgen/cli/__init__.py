"""The command line: the only package that prints, or picks an exit code."""

import gc
import logging
import sys

from reportgen.cli.commands import app
from reportgen.cli.printing import WarningFormatter, say_error
from reportgen.cli.stopping import Stopped, stop_on_signals
from reportgen.common.errors import reportable
from reportgen.common.startup import collect_garbage_rarely

NO_CARD = 2


def main() -> None:
    collect_garbage_rarely()
    stop_on_signals()
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]  # names under the C locale
    handler = logging.StreamHandler()
    handler.setFormatter(WarningFormatter())
    logging.getLogger("reportgen").addHandler(handler)
    try:
        app(prog_name="reportgen")
    except Stopped as stopped:
        sys.stderr.write("Stopped. Earlier runs are untouched.\n")
        sys.exit(stopped.args[0])
    except Exception as error:
        say_error(reportable(error))
        sys.exit(NO_CARD)
    finally:
        gc.freeze()  # or exiting would spend half a second on objects that die with the process
