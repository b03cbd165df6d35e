"""Which earlier run a new one is compared with."""

from collections.abc import Callable
from dataclasses import dataclass

from reportgen.audit.comparison import measures_the_same
from reportgen.results import Results


@dataclass(frozen=True)
class History:
    newest: Results | None = None
    baseline_of: Callable[[Results], Results | None] = lambda _: None  # the run that one was compared with

    def baseline_for(self, results: Results) -> Results | None:
        """The newest run. A rerun of it takes over its baseline, or a failed check on change would pass.

        Figures tell a rerun, not hashes: a callable has none, and a file that is saved again gets another.
        """
        if self.newest is None or not measures_the_same(self.newest, results):
            return self.newest
        earlier = self.baseline_of(self.newest)
        return self.newest if earlier is None or measures_the_same(earlier, results) else earlier
