"""Compilation of the engine's inner loops.

Numba notices a change only in the file of the kernel that it loads, not in the files of those it
calls. So compiled code is kept in a folder named after every file that imports this one, and every
file of the rules. The constants that kernels read must live in such files too.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from mvs_engine.storage import ENGINE, cache_folder, fingerprint

F = TypeVar("F", bound=Callable[..., Any])

_sources = ((path.parent.name, path.read_bytes()) for path in sorted(ENGINE.rglob("*.py")))
_compiled = (source for folder, source in _sources if folder == "rules" or b"mvs_engine.jit import" in source)
_FOLDER = cache_folder() / "kernels" / fingerprint(_compiled)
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


def vectorised(function: F) -> F:
    """The same, for loops whose sums may be taken in any order, several values at a time."""
    liberties = {"reassoc", "contract", "arcp", "nsz", "nnan"}
    return cast(F, numba.extending.register_jitable(fastmath=liberties, **_OPTIONS)(function))
