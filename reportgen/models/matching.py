"""Makes a challenger answer the champion's question: the same task, classes and reported class."""

import json
from typing import Any

import numpy as np

from reportgen.common.errors import ModelError, listing
from reportgen.config import Config
from reportgen.core.challenger import Challenger
from reportgen.core.class_names import data_labels, position_among
from reportgen.core.table import Table
from reportgen.results import ModelInfo


def class_positions(champion: ModelInfo, challenger: ModelInfo, config: Config) -> list[int]:
    """Where each of the champion's classes stands among the challenger's. Refuses another task."""
    if not champion.classes:
        if challenger.classes:
            raise ModelError("It is a classifier, but the champion predicts an amount. Name a model like it.")
        return []
    quoted = [json.dumps(name, ensure_ascii=False) for name in champion.classes]
    if not challenger.classes:
        remedy = (
            f"If it returns probabilities, put under `model`, in its order: classes: [{', '.join(quoted)}]"
        )
        if champion.task == "binary":
            remedy += ". If it returns points, give `model.score`"
        raise ModelError(f"It predicts an amount, but the champion is a classifier. {remedy}.")
    stored, own = (each.stored_classes or each.classes for each in (champion, challenger))
    in_data = data_labels(stored, config.data.target_labels)
    for wanted, offered in ((champion.classes, challenger.classes), (stored, own), (in_data, own)):
        found = [position_among(name, offered) for name in wanted]
        if len(found) == len(offered) and set(found) == set(range(len(offered))):
            return [at or 0 for at in found]
    raise ModelError(
        f"Its classes are {listing(challenger.classes)}, but the champion's are {listing(champion.classes)}. "
        "If they are the same classes in codes, name them in `model.classes`, in the order of the codes."
    )


def inherited_keys(champion: ModelInfo, challenger: ModelInfo, config: Config) -> dict[str, Any]:
    """What a challenger takes from the champion: the reported class, and a stated threshold."""
    positions, stated = class_positions(champion, challenger, config), config.challenger
    if champion.task != "binary" or stated is None:
        return {}
    keys: dict[str, Any] = {}
    positive = challenger.classes[positions[champion.classes.index(str(champion.outputs[0]))]]
    if challenger.outputs != [positive]:
        if stated.positive_class is not None:
            raise ModelError(
                f"`model.positive_class` is {stated.positive_class!r}, but the card reports "
                f"{champion.outputs[0]!r}. Remove the key: a challenger reports the champion's class."
            )
        column = f"{config.data.target or 'target'} = " if config.data.target_labels else ""
        keys["positive_class"] = column + positive
    has_no_cut = stated.threshold is None and challenger.threshold == 0.5
    if (
        has_no_cut
        and not (stated.reverse or config.model.reverse)
        and champion.scale == challenger.scale == "probability"
        and config.model.threshold is not None
    ):
        keys["threshold"] = config.model.threshold
    return keys


def in_champions_terms(scores: Table, own: ModelInfo, champion: ModelInfo, config: Config) -> Challenger:
    positions = class_positions(champion, own, config)
    return Challenger(
        has_score=scores.has_score,
        predictions=scores.predictions[:, positions] if own.task == "multiclass" else scores.predictions,
        decisions=None
        if scores.decisions is None
        else np.argsort(positions).astype(np.int16)[scores.decisions],
        info=own.model_copy(update={"classes": champion.classes, "outputs": champion.outputs}),
        features=scores.features,
        notes=tuple(note.text for note in scores.info.notes),
    )
