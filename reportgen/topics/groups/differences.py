"""Which differences between groups are both large and beyond chance."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from reportgen.results import Estimate
from reportgen.stats.intervals import Sandwich, difference, ends
from reportgen.stats.losses import WORSE, Excess
from reportgen.stats.significance import DOUBT_ALPHA, holm, p_beyond, p_higher_share, p_nonzero

BIASED = 0.15  # of the outcome's spread
ERROR_RATE_DIFFERENCE = 0.02
ERROR_RATES = {"false_positive_rate": "false_positives", "false_negative_rate": "false_negatives"}

GroupKey = tuple[tuple[str, ...], int]  # the breakdown's columns, and the group's code in it


@dataclass(frozen=True)
class _Test:
    group: GroupKey
    flag: str
    p_value: float
    is_large: bool


class DifferenceTests:
    """Collects tests from several breakdowns, so that Holm's correction covers all of a kind."""

    def __init__(self) -> None:
        self._tests: defaultdict[str, list[_Test]] = defaultdict(list)
        # To pick the best group after seeing the data is to have compared every pair.
        self._implied: Counter[str] = Counter()

    def test_disparity(
        self,
        rates: Mapping[GroupKey, tuple[float, float]],
        reference: GroupKey,
        threshold: float,
        *,
        declared: bool,
    ) -> None:
        """`rates` are each group's share of the favourable outcome, and its trials."""
        rivals = [rates[reference]] if declared else list(rates.values())
        threshold *= 1 - 1e-12  # a ratio that equals it is not below it, however it is rounded
        self._implied["disparity"] += (len(rates) - 1) * len(rivals)
        for group, rate in rates.items():
            # Against each rival, or a tiny group with a lucky lead would hide how large ones differ.
            p_values = [p_higher_share(rival, rate) for rival in rivals if rate[0] < threshold * rival[0]]
            if p_values:
                self._tests["disparity"].append(_Test(group, "disparity", min(p_values), is_large=True))

    def test_losses(self, excesses: Mapping[GroupKey, Excess]) -> None:
        for group, excess in excesses.items():
            if others := [other for key, other in excesses.items() if key != group]:
                rest = Excess.pooled(others)
                self._tests["losses"].append(
                    _Test(group, "weaker", excess.p_worse(rest), excess.is_much_worse(rest))
                )

    def test_biases(self, biases: Mapping[GroupKey, tuple[Sandwich, float]], spread: float) -> None:
        """A bias that all groups share is the model's, and an unbiased group is not the one at fault."""
        for group, (own, _) in biases.items():
            if others := [other for key, other in biases.items() if key != group]:
                rest = Sandwich.pooled(others)
                apart = replace(own, value=own.value - rest.value, error=math.hypot(own.error, rest.error))
                is_large = (
                    own.value * apart.value > 0 and min(abs(own.value), abs(apart.value)) >= BIASED * spread
                )
                flag = "overpredicted" if own.value > 0 else "underpredicted"
                self._tests["biases"].append(
                    _Test(group, flag, max(p_nonzero(own), p_nonzero(apart)), is_large)
                )

    def test_error_rates(self, measured: Mapping[GroupKey, Mapping[str, Estimate]]) -> None:
        for name, flag in ERROR_RATES.items():
            rates = {
                group: own[name]
                for group, own in measured.items()
                if name in own and own[name].value is not None
            }
            if not rates:
                continue
            best = surely_lowest(rates.values())
            self._implied["error rates"] += len(rates) * (len(rates) - 1)
            for group, rate in rates.items():
                own, least = ends(rate)[0], ends(best)[0]
                if own > least:
                    is_large = own >= max(WORSE * least, least + ERROR_RATE_DIFFERENCE)
                    self._tests["error rates"].append(
                        _Test(group, flag, p_beyond(difference(rate, best), 0.0), is_large)
                    )

    def judged(self) -> defaultdict[GroupKey, dict[str, list[str]]]:
        """Each group's `flags` and `unconfirmed` differences."""
        flags: defaultdict[GroupKey, dict[str, list[str]]] = defaultdict(dict)
        for kind, tests in self._tests.items():
            significant = holm([test.p_value for test in tests], tests=self._implied[kind])
            for test, is_clear in zip(tests, significant, strict=True):
                # A ratio below the threshold is read as a problem whatever its interval.
                if test.is_large and (test.p_value <= DOUBT_ALPHA / 2 or kind == "disparity"):
                    flags[test.group].setdefault("flags" if is_clear else "unconfirmed", []).append(test.flag)
        return flags


def surely_lowest(rates: Iterable[Estimate]) -> Estimate:
    return min(rates, key=lambda rate: ends(rate)[2])
