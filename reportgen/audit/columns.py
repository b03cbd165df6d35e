"""One pass over the inputs, in which each column is fetched once and shown to all that need it."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from reportgen import progress
from reportgen.audit.measures import leaks
from reportgen.audit.measures.calibration import fit_along
from reportgen.audit.measures.drift import Comparer
from reportgen.audit.measures.profile import profile_column
from reportgen.audit.measures.weak_spots import Search
from reportgen.audit.stats.scored import Scored
from reportgen.config import Config
from reportgen.core.table import Table
from reportgen.results import ColumnProfile, FeatureFit, Results


@dataclass(frozen=True, eq=False)
class ColumnEvidence:
    profiles: list[ColumnProfile] = field(default_factory=list)
    fits: list[FeatureFit] = field(default_factory=list)
    found_leaks: list[leaks.Leak] = field(default_factory=list)


def visit_columns(
    results: Results,
    table: Table,
    config: Config,
    scored: Scored | None,
    labelled: NDArray[np.bool_] | slice,
    search: Search | None,
    comparer: Comparer | None,
) -> ColumnEvidence:
    found = ColumnEvidence()
    sections = list(dict.fromkeys(effect.feature for effect in results.effects))
    coded = {feature.name for feature in config.features or [] if feature.categorical}
    importance = results.importance_shares()
    with progress.step("Auditing the inputs", len(table.features)) as advance:
        for feature in table.features:
            name, column = feature.name, table.column(feature.name)
            as_levels = name in coded
            found.profiles.append(profile_column(name, column, table.weights, as_levels=as_levels))
            if comparer:
                comparer.add(name, column, as_levels=as_levels)
            if scored is not None:
                column = column.iloc[labelled]
                if name in sections:
                    found.fits.extend(fit_along(name, column, scored, results.model, as_levels=as_levels))
                if search:
                    search.add(name, column, as_levels=as_levels)
                if importance.get(name, 1.0) >= leaks.IMPORTANCE and (
                    leak := leaks.find_leak(name, column, scored)
                ):
                    found.found_leaks.append(leak)
            advance(1)
    found.fits.sort(key=lambda fit: sections.index(fit.feature))
    return found
