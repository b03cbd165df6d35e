"""Which of the pairs that the author asked for were left out."""

from collections.abc import Iterator

from reportgen.audit.evidence import Evidence
from reportgen.audit.rules import NO_COMMON_VALUE, Audit, Rule
from reportgen.prose.text import joined


def _not_tested(evidence: Evidence) -> Iterator[str]:
    results = evidence.results
    computed = {frozenset(interaction.features) for interaction in results.interactions}
    for pair in evidence.config.interactions.pairs or []:
        if frozenset(pair) not in computed:
            labels = joined([results.feature(name).label for name in pair])
            yield f"The interaction of {labels} was not computed: in one of them {NO_COMMON_VALUE}."


AUDIT = Audit(not_tested=(Rule(_not_tested, rank=50),))
