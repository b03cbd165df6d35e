"""The finding that a factor is mispriced."""

from collections.abc import Iterator

from reportgen.audit.evidence import Evidence
from reportgen.audit.rules import Audit, FindingRule, Found, Retest, Rule
from reportgen.common import wording
from reportgen.common.metrics import PRICED
from reportgen.prose.text import joined
from reportgen.stats.intervals import ends
from reportgen.stats.significance import ALPHA, holm, p_beyond
from reportgen.topics.pricing.measure import PricingMeter

MATERIAL = 1.1  # the factor by which a band's ratio must differ from that of all rows


def mispriced(evidence: Evidence) -> Iterator[Found]:
    """Against the ratio of all rows, since a wrong level has a finding of its own."""
    pricing = evidence.results.pricing
    if pricing is None or not (level := pricing.overall.ratio.value):
        return
    bands = [(factor, band) for factor in pricing.factors for band in factor.bands]
    sure = holm([p_beyond(band.ratio, level) for _, band in bands], alpha=ALPHA / 2)
    off = [
        (factor, band)
        for (factor, band), is_sure in zip(bands, sure, strict=True)
        if is_sure and not 1 / MATERIAL < ends(band.ratio)[0] / level < MATERIAL
    ]
    if off:
        labels = dict.fromkeys(factor.label for factor, _ in off)
        places = [
            f"{ends(band.ratio)[0]:.2f} where {factor.label} is "
            f"{evidence.names.of_bin(factor.feature, band.bin).label}"
            for factor, band in off
        ]
        yield Found(
            severity="medium",
            title=f"Actual and expected differ along {joined(labels, 4)}",
            detail=f"Actual over expected is {joined(places, 8)}, against {level:.2f} on all rows. That is "
            f"more than chance explains, even among {wording.count(len(bands), 'band')}.",
            next_step="Revisit how the model treats these factors.",
        )


def _retested(runs: Retest) -> bool:
    return runs.after.pricing is not None


def _not_tested(evidence: Evidence) -> Iterator[str]:
    if evidence.scored and evidence.scored.family in PRICED and evidence.results.pricing is None:
        yield (
            "Actual over expected by factor was not measured: it needs enough rows, predictions above zero, "
            "and no negative outcome."
        )


AUDIT = Audit(
    needs=("performance", "groups"),
    measure=PricingMeter,
    findings=(FindingRule("factor_mispriced", mispriced, retested=_retested, rank=44),),
    not_tested=(Rule(_not_tested, rank=56),),
)
