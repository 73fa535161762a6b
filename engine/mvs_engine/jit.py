"""Compilation of the engine's inner loops. Numba is slow to import, so that waits for the first call.

Numba notices a change only in the file of the kernel that it loads, not in the files of those it
calls. So compiled code is kept in a folder named after every file that imports this one, and every
file of the rules. The constants that kernels read must live in such files too.
"""

import sys
import tempfile
import threading
from collections.abc import Callable
from functools import cache, wraps
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from mvs_engine.storage import ENGINE, cache_folder, fingerprint

if TYPE_CHECKING:
    from multiprocessing.process import BaseProcess

F = TypeVar("F", bound=Callable[..., Any])

# Kernels allocate nothing, so reference counting, which costs more than the shortest of them, is off.
# Nor have they any array expressions to rewrite.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True, "no_rewrites": True}
_unregistered: list[tuple[Callable[..., Any], dict[str, Any]]] = []
_lock = threading.Lock()
compilers: list["BaseProcess"] = []
"""Processes that are filling the cache. It is quicker to wait for them than to do their work again."""


@cache
def kernel_folder() -> Path | None:
    """None if it cannot be written to. Numba would then use a folder of its own, and miss changes."""
    sources = ((path.parent.name, path.read_bytes()) for path in sorted(ENGINE.rglob("*.py")))
    compiled = (source for folder, source in sources if folder == "rules" or b"mvs_engine.jit import" in source)
    folder = cache_folder() / "kernels" / fingerprint(compiled)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


def import_numba() -> None:
    """A caller with something else to do meanwhile may do this ahead, in a thread."""
    with _lock:
        import_module("numba.extending")
        # If SciPy is there, Numba spends 0.1 s importing it, for a quicker convolution that no kernel needs.
        if (blas := "scipy.linalg.cython_blas") not in sys.modules and "numba.np.arraymath" not in sys.modules:
            sys.modules[blas] = None  # type: ignore[assignment]
            try:
                import_module("numba.np.arraymath")
            finally:
                del sys.modules[blas]


@cache
def _dispatcher(function: Callable[..., Any]) -> Any:
    import_numba()
    import numba

    with _lock:
        for process in compilers:
            process.join()
        while _unregistered:
            called, options = _unregistered.pop()
            numba.extending.register_jitable(**_OPTIONS, **options)(called)
        theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(kernel_folder())
        try:
            return numba.njit(cache=kernel_folder() is not None, **_OPTIONS)(function)
        finally:
            numba.config.CACHE_DIR = theirs


def kernel(function: F) -> F:
    """Compile a function that Python calls. It releases the GIL."""

    @wraps(function)
    def call(*arguments: Any) -> Any:
        try:
            return _dispatcher(function)(*arguments)
        except OSError:
            # A full disk stops the code from being saved, but by then it has been compiled.
            return _dispatcher(function)(*arguments)

    return cast(F, call)


def inner(function: F) -> F:
    """Compile a function that only kernels call."""
    _unregistered.append((function, {}))
    return function


def vectorised(function: F) -> F:
    """The same, for loops whose sums may be taken in any order, several values at a time."""
    _unregistered.append((function, {"fastmath": {"reassoc", "contract", "arcp", "nsz", "nnan"}}))
    return function
