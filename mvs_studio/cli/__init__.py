"""`mvs`: the window's work without a display. Nothing heavy is imported until a command needs it."""

import atexit
import gc
import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from mvs_studio.cli.options import parse
from mvs_studio.cli.reporting import Report, complain


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse(arguments)
    if arguments is None:
        # Searching the libraries' objects for garbage would take a fifth of a short command's time.
        gc.set_threshold(500_000)
        atexit.register(gc.freeze)
    try:
        report: Report = import_module(f"mvs_studio.cli.{options.command}").run(options)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        from mvs_studio.trouble import describe

        complain(describe(error))
        return 1
    text = json.dumps(report.data) if options.json else "\n".join(report.lines)
    # A Windows console or pipe may have no sharp sign.
    encoding = sys.stdout.encoding or "utf-8"
    with suppress(BrokenPipeError):  # A reader such as `head` may want no more.
        print(text.encode(encoding, "replace").decode(encoding), end="\n" * bool(text))
    return int(report.failed)


def command() -> int:
    """The installed `mvs`. It does not wait for Python to take Numba and LLVM apart, which takes 30 ms."""
    status = 1

    # Being registered before any library is imported, this runs after their own clearing up.
    @atexit.register
    def leave() -> None:
        with suppress(BrokenPipeError):
            sys.stdout.flush()
        os._exit(status)

    try:
        status = main()
    except SystemExit as stop:
        status = int(stop.code or 0)
    return status
