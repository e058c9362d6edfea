"""Names for the kinds of array that the parts pass to one another."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Seeds = NDArray[np.uint64]
Rows = slice | Ints
"""Some machines of a batch."""

ALL = slice(None)
