"""An error that nobody expected is logged in full, and shown briefly."""

import logging
from contextlib import closing, suppress
from logging.handlers import RotatingFileHandler

from mvs_engine.errors import InputError
from mvs_engine.storage import data_folder

LOG_BYTES, LONGEST = 1 << 20, 160


def describe(error: BaseException) -> str:
    if isinstance(error, InputError):
        return str(error)
    path, logged = data_folder() / "errors.log", ""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(
            RotatingFileHandler(path, maxBytes=LOG_BYTES, backupCount=1, encoding="utf-8", errors="replace")
        ) as log:
            log.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
            log.handle(
                logging.makeLogRecord(
                    {"msg": "Unexpected error", "exc_info": (type(error), error, error.__traceback__)}
                )
            )
        logged = f" The details are in {path}."
    cause = " ".join(f"{type(error).__name__}: {error}".split())[:LONGEST]
    return f"Something unexpected went wrong ({cause}). Your work is unchanged.{logged}"
