"""Names for array types, for annotations."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]

# In a kernel, Python's numbers and NumPy's are the same thing.
Whole = int | np.integer[Any]
Real = float | np.floating[Any]
