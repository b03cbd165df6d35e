"""Scenarios and noise in words."""

from collections.abc import Callable, Iterator

from reportgen.common import limits, wording
from reportgen.prose.formatter import Formatter
from reportgen.prose.text import joined, quoted
from reportgen.results import Estimate
from reportgen.topics import Results
from reportgen.topics.stress.result import InputChange, MeanShift, Scenario

NO_FIGURES = {
    "refused": "the model cannot score many of the changed rows",
    "too_few_people": f"it changes fewer than {limits.SMALLEST_SHOWN} people, whose predictions would show",
}
NO_FLIP_RATE = {
    "no_amounts": "no input is a numeric amount",
    "refused": "the model cannot score the rows once they have noise",
}


def noise(results: Results) -> str:
    found = results.noise
    assert found
    if found.not_measured:
        return f"Whether small noise flips decisions was not measured: {NO_FLIP_RATE[found.not_measured]}."
    rate = found.flip_rate
    assert rate and rate.value is not None
    interval = wording.interval_in_brackets(rate.low, rate.high, wording.percent)
    sample = "a sample of " if rate.rows < results.data.rows else ""
    return (
        f"Small random errors in {wording.count(len(found.inputs), 'numeric input')} flip "
        f"{wording.percent(rate.value)} of decisions{interval}, on {sample}{wording.count(rate.rows)}; the "
        f"errors are normal, with a standard deviation of {wording.percent(found.size, 0)} of each input’s "
        "interquartile range."
    )


def change(edit: InputChange, words: Formatter) -> str:
    label = words.label(edit.feature)
    if edit.operation == "set":
        return f"{label} set to {words.quoted_value(edit.feature, edit.value)}"
    assert isinstance(edit.value, int | float)
    if edit.operation == "times":
        return f"{label} × {wording.number(edit.value, 10)}"
    amount = " ".join(filter(None, [wording.number(abs(edit.value), 10), words.unit(edit.feature)]))
    return f"{label} {wording.MINUS if edit.value < 0 else '+'} {amount}"


def leading(scenario: Scenario) -> MeanShift:
    """Of many classes, the one that moves most; of two that move alike, the one that rises."""
    return max(scenario.means, key=lambda mean: (round(abs(_shift(mean)), 12), _shift(mean)))


def _shift(mean: MeanShift) -> float:
    return mean.shift.value or 0.0


def by_size(results: Results) -> list[Scenario]:
    """The measured scenarios, with the largest shift first."""
    measured = [each for each in results.scenarios if each.means]
    return sorted(measured, key=lambda each: -abs(_shift(leading(each))))


def formats(results: Results, words: Formatter) -> tuple[wording.Format, wording.Format]:
    """For means, and for their shifts."""
    means = [leading(each) for each in by_size(results)]
    levels = words.bare_predictions([end for mean in means for end in (mean.before, mean.after.value or 0.0)])
    return levels, words.amounts(map(_shift, means), words.scale, signed=True)


def lead(results: Results, words: Formatter) -> str:
    if not (ranked := by_size(results)):
        return "No scenario could be measured."
    scenario = ranked[0]
    mean, (write, _) = leading(scenario), formats(results, words)
    subject = f"the mean predicted {words.predicted(mean.output)}"
    unit = f" {results.outcome.unit}" if results.outcome.unit and words.scale == "response" else ""
    if not _shift(mean):
        opening = "No scenario moves" if len(ranked) > 1 else f"{quoted(scenario.name)} does not move"
        return f"{opening} {subject}, which is {write(mean.before)}{unit}."
    assert mean.after.value is not None
    largest = f", the largest move of the {len(ranked):,} scenarios measured" if len(ranked) > 1 else ""
    largest = largest.removesuffix(" measured") if len(ranked) == len(results.scenarios) else largest
    text = (
        f"Under {quoted(scenario.name)}, {subject} {'rises' if _shift(mean) > 0 else 'falls'} from "
        f"{write(mean.before)} to {write(mean.after.value)}{unit}"
        f"{wording.interval_in_brackets(mean.after.low, mean.after.high, write)}{largest}."
    )
    if scenario.decisions and (changed := scenario.decisions.changed.value) is not None:
        text += (
            f" It changes {wording.percent(changed)} of decisions." if changed else " No decision changes."
        )
    return text


def cautions(scenario: Scenario, words: Formatter) -> Iterator[str]:
    """What a reader must know before using the scenario's figures."""
    if scenario.rows_refused and not scenario.not_measured:
        yield f"Leaves out {wording.count(scenario.rows_refused)} that cannot be scored once changed."
    if scenario.changes_nothing:
        yield "It changes no row that was tried." if scenario.is_sample else "It changes no row."
    beyond = []
    for edit in scenario.changes:
        label = words.label(edit.feature)
        if edit.is_unknown_to_model:
            yield f"The model never saw this value of {label}."
        elif leaves_range(edit, words):
            beyond.append(f"{label} in {wording.percent(edit.outside)} of rows")
        elif edit.outside:
            yield f"No row of the data has {'a missing' if edit.value is None else 'this'} value of {label}."
    if beyond:
        yield f"Outside the data’s range: {joined(beyond, 4)}."


def leaves_range(edit: InputChange, words: Formatter) -> bool:
    is_ordered = words.features[edit.feature].kind in ("numeric", "date")
    return bool(edit.outside) and is_ordered and edit.value is not None


def basis(results: Results, words: Formatter) -> Iterator[str]:
    """The notes under the table."""
    scenarios, data = results.scenarios, results.data
    weighted = ", weighted" if data.weight else ""
    if any(each.is_sample for each in scenarios):
        rows = max(each.rows + each.rows_refused for each in scenarios)
        yield (
            f"To keep within the budget of predictions, the figures come from a random sample of {rows:,} of "
            f"the {wording.count(data.rows)}{weighted}, before and after alike. "
            "The ranges are 95% intervals."
        )
    else:
        yield f"Each scenario was applied to all {wording.count(data.rows)} with a score{weighted}."
    yield "Other inputs stay as they are, so this shows how the model responds, and is no forecast."
    if any(leaves_range(edit, words) for each in scenarios for edit in each.changes):
        yield (
            "This model is made of trees, which are flat beyond the values they were trained on: outside the "
            "data’s range the effect is likely understated."
            if results.flat_outside_range
            else "Outside the data’s range nothing here shows that the model is right, and any trees in it "
            "are flat beyond the values they were trained on."
        )


def span(found: Estimate, write: Callable[[float], str]) -> str:
    return "" if found.low is None or found.high is None else f"{write(found.low)} to {write(found.high)}"
