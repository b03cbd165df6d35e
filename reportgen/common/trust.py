"""Consent to run a model file's code. It comes from the operator, never from a config."""

import os

from reportgen.common.errors import ModelError


def is_trusted(flag: bool) -> bool:
    return flag or os.environ.get("REPORTGEN_TRUST_MODEL") == "1"


def require_trust(trust: bool, risk: str) -> None:
    if not trust:
        raise ModelError(
            f"{risk}: if you trust its source, pass --trust-model or set REPORTGEN_TRUST_MODEL=1."
        )
