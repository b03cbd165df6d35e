"""How predictions move when one or two inputs are changed: partial dependence, ICE, ALE and Friedman's H."""

from reportgen.explain.dependence.cross_checks import cross_check
from reportgen.explain.dependence.curves import effects, further_curves
from reportgen.explain.dependence.levels import level_ranges
from reportgen.explain.dependence.surfaces import interactions
from reportgen.explain.dependence.sweeps import with_sweeps

__all__ = ["cross_check", "effects", "further_curves", "interactions", "level_ranges", "with_sweeps"]
