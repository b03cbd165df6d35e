"""How predictions move when one or two inputs are changed: partial dependence, ICE, ALE and Friedman's H."""

from reportgen.explain.dependence.cross_checks import cross_check
from reportgen.explain.dependence.curves import effects
from reportgen.explain.dependence.surfaces import interactions

__all__ = ["cross_check", "effects", "interactions"]
