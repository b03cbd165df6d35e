"""The back-test in words."""

from collections.abc import Sequence

from reportgen.common import wording
from reportgen.prose.text import joined
from reportgen.topics import Results
from reportgen.topics.grades.result import Grade


def named(grades: Sequence[str], most: int | None = None) -> str:
    return f"grade{'s' if len(grades) > 1 else ''} {joined(grades, most)}"


def in_brief(results: Results) -> str:
    return f"{lights(results)} {order(results)}".strip()


def lights(results: Results) -> str:
    held = [grade for grade in results.grades if grade.share]
    tested = [grade for grade in held if grade.light]
    if not tested:
        return "No grade has both a predicted rate and enough outcomes to test it."
    found = {light: [each.grade for each in tested if each.light == light] for light in ("red", "amber")}
    parts = [f"{light} for {named(grades, 6)}" for light, grades in found.items() if grades]
    if green := len(tested) - sum(map(len, found.values())):
        every = "the only grade" if green == 1 else f"all {green} grades"
        every += " tested" if len(tested) < len(held) else ""
        parts.append(f"green for {wording.count(green, 'other') if parts else every}")
    rest = (
        f" {wording.count(len(held) - len(tested), 'grade')} could not be tested." if held != tested else ""
    )
    return f"The test of whether predicted rates are too low is {'; '.join(parts)}.{rest}"


def order(results: Results) -> str:
    scale = results.rating_scale
    assert scale
    if sum(bool(grade.observed) and grade.is_listed for grade in results.grades) < 2:
        return ""
    if not scale.reversals:
        return "No grade has a higher observed rate than a worse one."
    sure = [each for each in scale.reversals if each.is_significant]
    pairs = joined((f"grade {each.better} than in {each.worse}" for each in sure or scale.reversals), 3)
    return f"The observed rate is higher in {pairs}, {'beyond' if sure else 'within'} what chance explains."


def spread(results: Results) -> str:
    scale = results.rating_scale
    assert scale
    if not any(grade.share for grade in results.grades):
        return "No row has a grade."
    largest = max(results.grades, key=lambda grade: grade.share)
    said = f"Grade {largest.grade} is the largest, with {wording.percent(largest.share)} of rows."
    if scale.concentration is not None:
        said += (
            f" Concentration is {scale.concentration:.3f}, where 0 is an even spread and 1 a single grade."
        )
    if scale.psi and scale.psi.value is not None:
        said += f" Against the reference, the PSI of the grades is {scale.psi.value:.3f}"
        said += (
            "." if scale.psi_is_judged else "; it is not judged, as the model may have been trained on it."
        )
    return said


def p_value(p: float | None) -> str:
    """Rounded down, so that none looks to be on the better side of a light's limit.

    >>> p_value(0.0499), p_value(0.0004), p_value(1.0)
    ('0.049', '<0.001', '1.000')
    """
    return "" if p is None else "<0.001" if p < 0.001 else f"{int(p * 1000) / 1000:.3f}"


def rates(results: Results) -> wording.Format:
    """With the digits that the best grade needs."""
    lowest = min((grade.predicted for grade in results.grades if grade.predicted), default=1.0)
    return lambda rate: wording.percent(rate, 3 if lowest < 0.001 else 2 if lowest < 0.02 else 1)


def scores(results: Results, grade: Grade) -> str:
    factor, unit = (100, "%") if results.model.scale == "probability" else (1, "")
    low, high = (
        None if end is None else wording.number(factor * end, 8) + unit
        for end in (grade.score_from, grade.score_below)
    )
    return f"{low} to <{high}" if low and high else f"{low} or more" if low else f"below {high}"
