"""Compilation of the engine's inner loops.

Numba notices a change only in the file of the kernel that it loads, not in the files of those it
calls. So compiled code is kept in a folder named after every file that imports this one, and the
constants that kernels read must live in such files too.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from mvs_engine.storage import ENGINE, cache_folder, fingerprint

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
F = TypeVar("F", bound=Callable[..., Any])

_sources = (path.read_bytes() for path in sorted(ENGINE.rglob("*.py")))
_FOLDER = cache_folder() / "kernels" / fingerprint(s for s in _sources if b"mvs_engine.jit import" in s)
# Kernels allocate nothing, so reference counting, which costs more than the shortest of them, is off.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Compile a function that Python calls. It releases the GIL."""
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_FOLDER)
    try:
        return cast(F, numba.njit(cache=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = theirs


def inner(function: F) -> F:
    """Compile a function that only kernels call."""
    return cast(F, numba.extending.register_jitable(**_OPTIONS)(function))
