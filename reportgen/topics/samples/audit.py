"""The adverse reasons of each explained prediction."""

from reportgen.audit.rules import Audit, Meter, Update
from reportgen.common import wording
from reportgen.results import ModelInfo, Outcome
from reportgen.topics.samples.result import Sample

ADVERSE_REASONS = 4


class AdverseMeter(Meter):
    def finish(self) -> Update:
        results = self.evidence.results
        return {"samples": [with_adverse(each, results.model, results.outcome) for each in results.samples]}


def with_adverse(sample: Sample, model: ModelInfo, outcome: Outcome) -> Sample:
    """Name the features that push this prediction hardest from the favourable outcome."""
    if outcome.favourable is None or (model.task == "multiclass" and sample.output != outcome.favourable):
        return sample
    wanted = "high" if model.task == "regression" else sample.output
    away = -1.0 if outcome.favourable == wanted else 1.0
    pushes = {name: away * value for name, value in sample.contributions.items()}
    noise = 1e-9 * sum(map(abs, pushes.values()))
    written = wording.amounts(pushes.values(), sample.scale)  # a push that the card shows as 0 is no reason
    adverse = [name for name, push in pushes.items() if push > noise and written(push) != written(0)]
    adverse.sort(key=lambda name: -pushes[name])
    return sample.model_copy(update={"adverse": adverse[:ADVERSE_REASONS]})


AUDIT = Audit(measure=AdverseMeter)
