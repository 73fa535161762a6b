"""Keeping a teacher's dismissals and comments, outside the students' folder, for when it is opened again."""

from dataclasses import replace
from pathlib import Path

import msgspec

from mvs_engine.errors import InputError
from mvs_engine.storage import data_folder, write_file
from mvs_engine.teaching.marking import Script, Verdict


def verdict_file(script: Script) -> Path:
    return data_folder() / "marking" / f"{script.identity}.json"


def keep_verdicts(script: Script) -> None:
    write_file(verdict_file(script), msgspec.json.encode(script.verdicts), make_folder=True)


def with_kept_verdicts(script: Script) -> Script:
    if not script.identity or not (path := verdict_file(script)).exists():
        return script
    try:
        return replace(script, verdicts=msgspec.json.decode(path.read_bytes(), type=dict[str, Verdict]))
    except (OSError, msgspec.MsgspecError) as error:
        raise InputError(f"Your comments on {script.student} cannot be read from {path}: {error}") from error
