"""Libraries that only some cards need."""

from importlib.util import find_spec

from reportgen.common.errors import ReportgenError


def require_extra(extra: str, modules: tuple[str, ...], needed_for: str, fault: type[ReportgenError]) -> None:
    if not all(map(find_spec, modules)):
        raise fault(f"{needed_for} needs {' and '.join(modules)}. Run `pip install 'reportgen[{extra}]'`.")
