"""Short names for the array types used throughout the library."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Labels: TypeAlias = NDArray[Any]  # a target as the user gave it: numbers or text
Solve: TypeAlias = Callable[[Floats], Floats]  # b ↦ A⁻¹ b, for some matrix A

# Arrays, nested lists, DataFrames and Datasets: too many shapes to spell out usefully.
Features: TypeAlias = Any
Target: TypeAlias = Any
