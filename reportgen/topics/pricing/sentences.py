"""Actual against expected, in words."""

from reportgen.common import wording
from reportgen.topics.pricing.result import DoubleLiftBand, Pricing


def in_brief(pricing: Pricing) -> str:
    bands = [band for factor in pricing.factors for band in factor.bands]
    if not bands:
        return "No factor has enough rows to set actual against expected by band."
    off = sum(band.is_off for band in bands)
    return (
        f"Actual differs clearly from expected in {off or 'none'} of the {wording.count(len(bands), 'band')} "
        f"of {wording.count(len(pricing.factors), 'factor')}; about 1 in 20 would by chance."
    )


def double_lift(bands: list[DoubleLiftBand]) -> str:
    whole = sum(band.actual for band in bands)
    if not whole:
        return "No row has an outcome above zero."
    champion = sum(abs(band.actual - band.expected) for band in bands) / whole
    challenger = sum(abs(band.actual - band.challenger_expected) for band in bands) / whole
    return (
        f"Band by band, the champion misses the actual total by {wording.percent(champion)}, and the "
        f"challenger by {wording.percent(challenger)}. Some of each is chance."
    )
