"""How well average predictions agree with what was observed, bin by bin."""

import math
from collections.abc import Sequence

from reportgen.common import wording
from reportgen.prose.formatter import Formatter
from reportgen.prose.text import TOO_LITTLE
from reportgen.results import Estimate
from reportgen.topics import Results


def agreement(results: Results, words: Formatter, bins: Sequence[tuple[str, float, Estimate]]) -> str:
    """Count the bins (where, predicted, observed) whose interval holds the prediction; name the worst."""
    judged = [
        (where, predicted, observed.value, observed.low <= predicted <= observed.high)
        for where, predicted, observed in bins
        if observed.value is not None and observed.low is not None and observed.high is not None
    ]
    if not judged:
        return TOO_LITTLE
    misses = [(where, predicted, value) for where, predicted, value, inside in judged if not inside]
    text = (
        "The average prediction is within the 95% interval of what was observed in "
        f"{len(judged) - len(misses):,} of {wording.count(len(judged), 'bin')}"
        f"{' that can be judged' if len(judged) < len(bins) else ''}."
    )
    if not misses:
        return text
    model = results.model
    is_chance = model.scale == "probability"
    by_ratio = is_chance or model.counts or bool(results.data.exposure)

    def size(miss: tuple[str, float, float]) -> tuple[float, float]:
        _, predicted, value = miss
        low, high = sorted((1 - predicted, 1 - value) if is_chance and predicted + value > 1 else miss[1:])
        return (high / low if low > 0 else math.inf) if by_ratio else 0.0, high - low

    where, predicted, value = max(misses, key=size)
    written = words.predictions([predicted, value])
    miss = "The miss" if len(misses) == 1 else "The widest miss by ratio" if by_ratio else "The widest miss"
    return f"{text} {miss}{where}: {written(predicted)} predicted, {written(value)} observed."
