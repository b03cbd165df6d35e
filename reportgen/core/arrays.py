"""The array types that every stage uses. Apart from `model`, so that drawing need not import pandas."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
