"""How predictions move when one or two inputs are changed: partial dependence, ICE, ALE and Friedman's H."""

from reportgen.explain.dependence.curves import effects
from reportgen.explain.dependence.pairs import interactions
from reportgen.explain.dependence.replication import cross_check

__all__ = ["cross_check", "effects", "interactions"]
