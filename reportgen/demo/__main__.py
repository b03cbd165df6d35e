"""`python -m reportgen.demo configs` trains the models that the example configs name."""

import sys
from pathlib import Path

from reportgen.demo import EXAMPLES, train

if __name__ == "__main__":
    for example in EXAMPLES:
        train(example, Path(sys.argv[1]))
