"""Evidence on all rows, a verdict on it, and what changed since another run.

`run` has the stages in order. Imports point one way: checks, findings -> measures -> stats.
"""

from reportgen.audit.outcome import describe_outcome
from reportgen.audit.run import audit, check_request
from reportgen.topics.change.comparison import compare
from reportgen.topics.change.history import History

__all__ = ["History", "audit", "check_request", "compare", "describe_outcome"]
