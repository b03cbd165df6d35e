"""Holding a config's feature names and limits against the model."""

from collections.abc import Collection

from reportgen.common.errors import LocatedConfigError, suggest
from reportgen.common.metrics import METRICS
from reportgen.common.names import find
from reportgen.config.loading import LoadedConfig
from reportgen.config.problems import validated
from reportgen.config.root import Config


def with_input_names(
    loaded: LoadedConfig, inputs: Collection[str], unread: Collection[str] = (), others: Collection[str] = ()
) -> Config:
    """The config with each feature spelt as in `inputs`. Refuses a name that is not among them.

    `others` are a challenger's inputs, which can be redacted too.
    """
    config, known = loaded.config, dict.fromkeys(inputs)

    def exact(name: str, *location: str | int) -> str:
        if (found := find(name, known)) is not None:
            return found
        key = ".".join(part for part in location if isinstance(part, str))
        if key == "redact" and (found := find(name, others)) is not None:
            return found
        opening = f"{loaded.place(*location)}: `{key}` names {name!r}, which"
        if (dropped := find(name, unread)) is None:
            raise LocatedConfigError(f"{opening} is not an input of the model. {suggest(name, known)}")
        if key == "redact":
            return dropped
        raise LocatedConfigError(
            f"{opening} the model drops unread, so it has no effect to show. Remove it; to compare results "
            "across it, list it under `groups`."
        )

    written = config.model_dump(exclude_unset=True)
    for n, feature in enumerate(written.get("features") or []):
        feature["name"] = exact(feature["name"], "features", n)
    for n, check in enumerate(written.get("checks", [])):
        if check.get("feature"):
            check["feature"] = exact(check["feature"], "checks", n, "feature")
        covers = (check.get("waiver") or {}).get("covers")
        if covers and METRICS[check["metric"]].describes == "input":
            check["waiver"]["covers"] = [exact(name, "checks", n, "waiver", "covers") for name in covers]
    for n, scenario in enumerate(written.get("scenarios", [])):
        changes = scenario["change"]
        scenario["change"] = {exact(name, "scenarios", n, "change"): each for name, each in changes.items()}
        if len(scenario["change"]) < len(changes):
            raise LocatedConfigError(
                f"{loaded.place('scenarios', n)}: the scenario changes one input twice. Remove one spelling."
            )
    if config.interactions.pairs:
        written["interactions"]["pairs"] = [
            [exact(name, "interactions", "pairs", n) for name in pair]
            for n, pair in enumerate(config.interactions.pairs)
        ]
    if isinstance(config.redact, list):
        written["redact"] = [exact(name, "redact", n) for n, name in enumerate(config.redact)]
    return validated(Config, written, loaded.source)  # again: two spellings may have become one name


def check_probability_limits(loaded: LoadedConfig) -> None:
    """Refuse a limit that the metrics of a binary model with probabilities can never reach."""
    for n, check in enumerate(loaded.config.checks):
        bounds = check.record.probability_bounds
        if bounds and (problem := check.out_of_range(*bounds)):
            raise LocatedConfigError(f"{loaded.place('checks', n)}: {problem}.")
