"""Stored predictions in a model's place: a column of the data, and what it stands for."""

import json
from dataclasses import dataclass, replace

import numpy as np

from reportgen.common.errors import ModelError, listing
from reportgen.common.names import as_number, find, fold
from reportgen.config import Config
from reportgen.config.model import ModelConfig, ScoreConfig
from reportgen.core.arrays import Floats
from reportgen.core.class_names import NO, YES, position_among
from reportgen.core.dataset import Dataset
from reportgen.core.model import Input
from reportgen.core.table import Scores, Table
from reportgen.results import ModelInfo

_STRAY = 0.2  # with a smaller share outside 0 to 1, those are faults among probabilities


@dataclass(frozen=True, eq=False)
class StoredModel:
    """Its first input is the column itself. The others are only audited."""

    info: ModelInfo
    inputs: tuple[Input, ...]
    is_reversed: bool = False

    def score(self, dataset: Dataset) -> Table:
        info, (own, *features) = self.info, dataset.features
        values = dataset.column(own.name).to_numpy(dtype=float)[dataset.scorable]
        predictions = values
        if info.scale == "probability" and not ((values >= 0) & (values <= 1)).all():
            raise ModelError(
                f"{own.name!r} of {dataset.info.source} has values outside 0 to 1. Correct them."
            )
        if self.is_reversed:
            predictions = 1 - values if info.scale == "probability" else -values
        decisions = None
        if info.threshold is not None:
            positive = info.classes.index(str(info.outputs[0]))
            # A value on the threshold goes with the higher values of the column.
            cut = round(1 - info.threshold, 12) if info.scale == "probability" else -info.threshold
            flagged = values < cut if self.is_reversed else values >= info.threshold
            decisions = np.where(flagged, positive, 1 - positive).astype(np.int16)
        without = replace(dataset, features=tuple(features), take=lambda at: dataset.take(at).iloc[:, 1:])
        return Table.of(without, Scores(dataset.scorable, predictions[:, None], decisions))


def stored_model(
    config: Config, scores: Floats, labels: list[str], like: ModelInfo | None = None
) -> StoredModel:
    """`labels` are the target's values. A challenger is `like` its champion."""
    stated, name = config.model, config.model.column or ""
    others = [each for each in stated.inputs or () if find(each, [name]) is None]
    inputs = Input(name, "numeric"), *map(Input, others)
    known = scores[np.isfinite(scores)]
    if not len(known):
        raise ModelError(f"`model.column` names {name!r}, which holds no number. Name the predictions.")
    info = ModelInfo(
        source=f"column {name}",
        format="stored predictions",
        sha256=None,
        trusted=False,
        estimator="Stored predictions",
        library="no model was run",
        column=name,
        task="regression",
        outputs=[None],
        scale="response",
    )
    outside = float(np.mean((known < 0) | (known > 1)))
    classes = _classes(config, labels, like, are_shares=not outside)
    if classes is None:
        if key := next((key for key in _OF_CLASSES if getattr(stated, key) not in (None, False)), None):
            raise ModelError(
                f"`model.{key}` is for two classes, but {name!r} is taken for an amount. Remove it."
            )
        return StoredModel(info, inputs)
    if 0 < outside < _STRAY and not stated.score:
        raise ModelError(
            f"{name!r} looks like a probability, but {outside * len(known):,.0f} of its values lie outside "
            "0 to 1. List any code for a missing value in `data.missing`. If it is a score, give "
            "`model.score`."
        )
    positive = _positive(stated, classes, like, config)
    is_probability = not outside and not stated.score
    is_reversed, threshold = stated.reverse, stated.threshold
    if stated.score:
        is_reversed, threshold = position_among(stated.score.low, classes) == positive, stated.score.threshold
    if is_probability and threshold is not None and not 0 <= threshold <= 1:
        raise ModelError(f"`model.threshold` is {threshold:g}. Give a probability, from 0 to 1.")
    if threshold is not None and is_reversed:
        threshold = round(1 - threshold, 12) if is_probability else -threshold
    facts = {
        "task": "binary",
        "classes": classes,
        "outputs": [classes[positive]],
        "scale": "probability" if is_probability else "margin",
        "threshold": 0.5 if threshold is None and is_probability else threshold,
        "is_negated": is_reversed and not is_probability,
        "notes": [_note(name, classes[positive], is_probability=is_probability, is_reversed=is_reversed)],
    }
    return StoredModel(info.model_copy(update=facts), inputs, is_reversed)


_OF_CLASSES = ("reverse", "threshold", "positive_class", "classes", "score")


def _classes(
    config: Config, labels: list[str], like: ModelInfo | None, *, are_shares: bool
) -> list[str] | None:
    """None for an amount."""
    stated, relabelled = config.model, config.data.target_labels
    if like:
        if like.task == "multiclass":
            raise ModelError(
                "One column cannot stand for the probabilities of several classes. Name a model."
            )
        return (like.stored_classes or like.classes) or None
    if stated.task or config.outcome.family or config.data.exposure:
        return None
    if stated.classes or stated.score:
        return _two(stated.classes or _in_order(stated.score))
    labels = [relabelled.get(find(label, relabelled) or "", label) for label in labels]
    found = sorted({_likeness(label): label for label in labels}.values(), key=_likeness)
    if len(found) > 2 and all(as_number(label) is not None for label in found):
        return None
    says_classes = any(getattr(stated, key) not in (None, False) for key in _OF_CLASSES)
    if not found and not (are_shares or says_classes):
        return None
    for pair in (("0", "1"), ("False", "True"), ("no", "yes")):
        if len(found) < 2 and all(
            position_among(each, pair) is not None
            for each in [*found, *filter(None, [stated.positive_class])]
        ):
            return list(pair)
    return _two(found)


def _in_order(score: ScoreConfig | None) -> list[str]:
    assert score
    return [score.low, score.high]


def _likeness(label: str) -> tuple[float, str]:
    number = as_number(label)
    return (np.inf, fold(label)) if number is None else (number, "")


def _two(classes: list[str]) -> list[str]:
    if len(classes) != 2:
        raise ModelError(
            f"`model.column` is for an amount or for two classes, and here there are "
            f"{listing(classes, 6) or 'none'}. Name the two in `model.classes`, and map any other label to "
            "one of them in `data.target_labels`."
        )
    return [label.removesuffix(".0") if as_number(label) is not None else label for label in classes]


def _positive(stated: ModelConfig, classes: list[str], like: ModelInfo | None, config: Config) -> int:
    """A column does not say whose probability it holds, and a guess could turn every result round."""
    if stated.positive_class is not None:
        written = stated.positive_class.rpartition("=")[2].strip()
        relabelled = config.data.target_labels
        for name in (stated.positive_class, written, relabelled.get(written, written)):
            if (found := position_among(name, classes)) is not None:
                return found
        raise ModelError(
            f"`model.positive_class` is {stated.positive_class!r}, but the classes are {listing(classes)}."
        )
    if like:
        return like.classes.index(str(like.outputs[0]))
    if stated.classes or stated.score or (fold(classes[0]) in NO and fold(classes[1]) in YES):
        return 1
    first, second = (json.dumps(name, ensure_ascii=False) for name in classes)
    raise ModelError(
        f"Say which class a {'low' if stated.reverse else 'high'} value of {stated.column!r} stands for. "
        f"Paste under `model`: positive_class: {first}, or: positive_class: {second}"
    )


def _note(name: str, positive: str, *, is_probability: bool, is_reversed: bool) -> str:
    if is_probability:
        whose = f"One minus {name!r}" if is_reversed else repr(name)
        return f"{whose} is taken for the probability of {positive!r}."
    side = "low" if is_reversed else "high"
    said = f"{name!r} is taken for a score that is {side} for {positive!r}, and not for a probability."
    return said + (" A mean prediction is minus the mean score." if is_reversed else "")
