"""Evidence on all rows, a verdict on it, and what changed since another run.

`run` has the stages in order. Imports point one way: checks, findings -> measures -> stats.
"""

from reportgen.audit.comparison import compare
from reportgen.audit.history import History
from reportgen.audit.outcome import describe_outcome
from reportgen.audit.run import audit, check_request

__all__ = ["History", "audit", "check_request", "compare", "describe_outcome"]
