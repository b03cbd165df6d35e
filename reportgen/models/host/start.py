"""The host's first lines, given to it with `-c`. Any Python can parse them, so that an old one can say so.

The modules that follow come through the pipe, so the host reads none of our files.
"""

import os
import pickle
import sys
import types


def main():  # type: ignore[no-untyped-def]
    if sys.version_info[:2] < (3, 8):  # noqa: UP036 (to tell an older one so)
        sys.exit("this is Python " + sys.version.split()[0])
    from importlib.util import cache_from_source, find_spec

    sys.path[:] = [folder for folder in sys.path if folder]  # not the working folder
    # Keep the pipes private, so that a model that prints or reads cannot garble them.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    sources, cache, folders = pickle.load(requests)
    numpy = find_spec("numpy")
    if numpy is None:
        sys.exit("it has no NumPy")
    # Some installers compile nothing, and compiling the libraries anew would take seconds of every run.
    if cache and numpy.origin and not os.path.exists(cache_from_source(numpy.origin)):  # noqa: PTH110
        sys.pycache_prefix, sys.dont_write_bytecode = cache, False
    for name, source in sources:
        module = sys.modules[name] = types.ModuleType(name)
        exec(compile(source, name, "exec"), vars(module))
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    if not os.environ.get("REPORTGEN_DEBUG"):
        os.dup2(nowhere, 2)
    os.dup2(2, 1)
    module.serve(requests, answers, folders)


if __name__ == "__main__":
    main()  # type: ignore[no-untyped-call]
