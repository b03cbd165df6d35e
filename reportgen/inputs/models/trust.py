"""Whatever could run code is loaded only with the operator's consent."""

from reportgen.errors import ModelError


def require_trust(trust: bool, risk: str) -> None:
    if not trust:
        raise ModelError(
            f"{risk}: if you trust its source, pass --trust-model or set REPORTGEN_TRUST_MODEL=1."
        )
