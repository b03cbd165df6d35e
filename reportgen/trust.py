"""Consent to run a model file's code. It comes from the operator, never from a config."""

import os


def is_trusted(flag: bool) -> bool:
    return flag or os.environ.get("REPORTGEN_TRUST_MODEL") == "1"
