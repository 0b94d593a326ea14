"""SciPy's LAPACK, where it is installed. Callers use NumPy's slower equivalents without it."""

from functools import cache
from typing import Any


@cache
def scipy_linalg() -> Any:
    """The module `scipy.linalg`, with its `blas` and `lapack`; or None if SciPy is absent."""
    try:
        import scipy.linalg
    except ImportError:
        return None
    return scipy.linalg
