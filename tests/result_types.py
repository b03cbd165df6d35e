"""Every result type under one name, for the tests that make up results."""

# ruff: noqa: F401, F403
from reportgen.results import *
from reportgen.runs.listings import *
from reportgen.topics import Results
from reportgen.topics.change.result import *
from reportgen.topics.data.result import *
from reportgen.topics.drift.result import *
from reportgen.topics.drivers.result import *
from reportgen.topics.features.result import *
from reportgen.topics.groups.result import *
from reportgen.topics.interactions.result import *
from reportgen.topics.method.result import *
from reportgen.topics.performance.result import *
from reportgen.topics.samples.result import *
