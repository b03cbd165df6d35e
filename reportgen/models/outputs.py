"""A model's outputs as the card reports them: its classes, the positive one, and the threshold."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.common import limits
from reportgen.common.errors import ModelError, listing
from reportgen.common.names import find
from reportgen.config import ModelConfig
from reportgen.core.arrays import Floats
from reportgen.core.class_names import card_names, find_class
from reportgen.core.forest import Forest
from reportgen.core.model import Link
from reportgen.models.libraries.adapter import Adapter, refuse_several_targets
from reportgen.results import Task

ROUNDING = 1e-6  # how far a score may stray in single precision


@dataclass(frozen=True, eq=False)
class Outputs:
    task: Task
    classes: list[str]  # as the card names them
    stored_classes: list[str]
    positive: int  # a binary model's reported class
    link: Link
    mix: Floats  # reported margins = the library's margins @ mix
    threshold: float | None = None

    @property
    def names(self) -> list[str | None]:
        if self.task == "binary":
            return [self.classes[self.positive]]
        return list(self.classes) or [None]

    def reported_margins(self, margins: Floats) -> Floats:
        """From the library's, along the last axis. Not a matrix product, whose last bit may vary by batch."""
        mix = self.mix
        if mix.shape[0] == mix.shape[1]:
            return np.asarray(margins * mix[0, 0])
        return np.asarray(margins[..., :1] * mix[0] + margins[..., 1:] * mix[1])

    def reported_forest(self, forest: Forest) -> Forest:
        mix = self.mix
        if mix.shape[1] == 1 and np.count_nonzero(mix) > 1:
            return forest.combined(mix)
        chosen = int(np.abs(mix[:, 0]).argmax())
        if forest.n_outputs > mix.shape[1]:
            forest = forest.for_output(chosen)
        return forest if mix[chosen, 0] == 1 else forest.scaled(mix[chosen, 0])

    def reported_predictions(self, returned: Floats, *, is_probability: bool) -> Floats:
        classes = len(self.classes)
        if classes == 2 and returned.shape[1] == 1:
            returned = np.hstack([1 - returned if is_probability else -returned, returned])
        if returned.shape[1] != max(1, classes):
            if not classes:
                refuse_several_targets()
            raise ModelError(
                f"The model has {classes} classes but returns {returned.shape[1]} scores for each row. "
                "Check `model.classes`, and that it returns one probability for each class."
            )
        if is_probability and (returned.min() < -ROUNDING or returned.max() > 1 + ROUNDING):
            low, high = (json.dumps(name, ensure_ascii=False) for name in self.classes[:2])
            raise ModelError(
                "The model is taken for a classifier, but returns numbers outside 0 to 1. Make it return "
                "probabilities. If it returns a score for two classes, such as points, put this in place of "
                f"`model.classes`: score: {{low: {low}, high: {high}, threshold: your cut-off}}"
            )
        return returned[:, [self.positive]] if classes == 2 else returned


def read_outputs(final: Adapter, decider: Any) -> Outputs:
    stated = final.config.model
    stored = _class_names(final, stated)
    classes = card_names(stored, final.config.data.target_labels)
    if classes and final.config.data.exposure:
        raise ModelError("`data.exposure` is for models of counts, but this is a classifier. Remove the key.")
    if len(classes) != 2:
        for key in ("positive_class", "threshold"):
            if getattr(stated, key) is not None:
                found = f"has {len(classes)} classes" if classes else "is a regressor"
                raise ModelError(f"`model.{key}` is for two classes, but the model {found}. Remove the key.")
        task: Task = "multiclass" if classes else "regression"
        return Outputs(task, classes, stored, 0, final.link, final.factor * np.eye(max(1, len(classes))))

    positive = _positive(stored, final, stated.positive_class)
    sign = 1.0 if positive else -1.0
    if final.margin_columns == 1:
        mix = [sign]
    elif final.link == "softmax":
        mix = [-sign, sign]
    else:
        mix = [1.0 - positive, float(positive)]
    link: Link = "logit" if final.link == "softmax" else final.link
    threshold = _threshold(final, decider, stated.threshold, positive)
    return Outputs(
        "binary", classes, stored, positive, link, final.factor * np.array(mix)[:, None], threshold
    )


def _class_names(final: Adapter, stated: ModelConfig) -> list[str]:
    if final.classes is None:
        if stated.classes:
            raise ModelError("`model.classes` is set, but the model is a regressor. Remove the key.")
        return []
    own = [str(label) for label in final.classes]
    if len(own) < 2:
        raise ModelError(f"The model knows only the class {listing(own)}. Train it on rows of at least two.")
    if len(own) > limits.CLASSES:
        raise ModelError(
            f"The model has {len(own):,} classes, and a card covers at most {limits.CLASSES}. "
            "Group them through `model.callable`."
        )
    if stated.classes is None:
        return own
    if len(set(stated.classes)) != len(own) or len(stated.classes) != len(own):
        raise ModelError(
            f"`model.classes` must name each of the model's {len(own)} classes once: {listing(own)}."
        )
    is_named = any(isinstance(label, str) for label in final.classes)
    if stated.classes != own and (is_named or set(stated.classes) == set(own)):
        raise ModelError(
            f"`model.classes` differs from the classes that the model stores: {listing(own)}. "
            "Remove the key; `data.target_labels` maps the data's labels to them."
        )
    return stated.classes


def _positive(classes: list[str], final: Adapter, written: str | None) -> int:
    if written is None:
        return 1
    own = _own_position(classes, final, written)
    found = find_class("model.positive_class", written, own, classes, final.config.data)
    if found is None:
        raise ModelError(
            f"`model.positive_class` is {written!r}, but the model's classes are {listing(classes)}."
        )
    return found


def _own_position(classes: list[str], final: Adapter, written: str) -> int | None:
    if (name := find(written, classes)) is not None:
        return classes.index(name)
    for position, label in enumerate(final.classes or ()):  # 1, 1.0 and True are one label
        is_numeric = not isinstance(label, str) and isinstance(label, int | float | np.number | np.bool_)
        if is_numeric and written in (f"{float(label):g}", str(float(label))):
            return position
    return None


def _threshold(final: Adapter, decider: Any, stated: float | None, positive: int) -> float | None:
    is_probability = final.scale == "probability"
    if stated is not None:
        if is_probability and not 0 <= stated <= 1:
            raise ModelError(f"`model.threshold` is {stated:g}. Give a probability, from 0 to 1.")
        return stated
    threshold, of_class = (final.threshold, 1) if decider is None else _moved_threshold(decider, final)
    if threshold is None or of_class == positive:
        return threshold
    return round(1 - threshold, 15) if is_probability else 0.0 - threshold


def _moved_threshold(decider: Any, final: Adapter) -> tuple[float | None, int]:
    """A threshold wrapper's cut, if it is on the reported scale, and the class whose score it cuts."""
    if decider.response_method == "decision_function" and final.scale == "probability":
        return None, 1
    if hasattr(decider, "best_threshold_"):
        try:
            cut, label = decider.best_threshold_, decider._curve_scorer._get_pos_label()
        except (AttributeError, TypeError):  # private names; without them the wrapper decides every row
            return None, 1
    else:
        cut, label = decider.threshold, decider.pos_label
    if cut == "auto":
        cut = 0.5 if final.scale == "probability" else 0.0
    of_class = 1 if label is None else list(decider.classes_).index(label)
    return (float(cut) if np.isfinite(cut) else None), of_class
