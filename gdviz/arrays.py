"""Names for the kinds of array that the modules pass around."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Pixels = NDArray[np.uint8]
Indices = NDArray[np.int_]
