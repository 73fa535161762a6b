import multiprocessing
import os
import shutil
import subprocess
import sys

import pytest

from monkey import Monkey
from mvs_engine.storage import data_folder
from mvs_studio.cli import main

# One small kernel, and the cache of corpora. With `full`, no file can grow past a few bytes.
USES_THE_CACHE = """
import resource, signal, sys
if "full" in sys.argv:
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))
import numpy as np
from mvs_engine.corpus import load_corpus
from mvs_engine.generation.shortlist import shortlist
print(len(load_corpus(sys.argv[1]).pieces), shortlist(np.array([1.0, 3, 2]), np.zeros(3, int), 2, 9))
"""


@pytest.fixture
def corpus_source(bach, tmp_path):
    (folder := tmp_path / "chorales").mkdir()
    for piece in bach.pieces[::30]:
        shutil.copy(piece.path, folder)
    return str(folder)


def test_a_random_user_breaks_nothing(user):
    with user.bot.captureExceptions() as errors:
        (monkey := Monkey(user.window, 1, errors)).wander(150)
    assert len(monkey.done) > 10


@pytest.mark.skipif(os.name != "posix", reason="it limits the size of files")
@pytest.mark.parametrize("state", ["shared", "unwritable", "full"])
def test_the_cache_may_be_shared_unwritable_or_full(corpus_source, tmp_path, state):
    # Not even the superuser can make a folder inside a file.
    (tmp_path / "file").touch()
    settings = os.environ | {"MVS_CACHE": str(tmp_path / ("file/cache" if state == "unwritable" else "cache"))}
    command = [sys.executable, "-B", "-c", USES_THE_CACHE, corpus_source, state]
    for together in (2, 1) if state == "shared" else (1,):
        runs = [subprocess.Popen(command, env=settings, stdout=subprocess.PIPE, text=True) for _ in range(together)]
        assert [run.communicate()[0] for run in runs] == ["12 [1 2]\n"] * together
    assert bool(list(tmp_path.rglob("*.nbc"))) == (state == "shared")


def test_a_style_whose_folder_disappears_costs_no_work(user, corpus_source):
    user.harmonise()
    scores = [user.score(row) for row in range(3)]
    shutil.rmtree(corpus_source)
    user.command("Another")
    assert "there is no such corpus" in user.message
    user.command("Undo")
    assert [user.score(row) for row in range(3)] == scores
    user.choose(user.window.main_bar.corpus, "Bach")
    assert all(take.outcome for take in user.studio.document.rows)


def test_a_sound_device_that_goes_away_is_reported_and_opened_again(user):
    user.pick("St Anne")
    user.command("Play")
    user.window.speakers._device.stop()
    user.bot.waitUntil(lambda: "stopped answering" in user.message, timeout=10_000)
    served = user.window.speakers.frames
    user.command("Play")
    user.bot.waitUntil(lambda: user.window.speakers.frames > served)


def test_the_engraving_process_is_started_again(user):
    user.pick("St Anne")
    for child in multiprocessing.active_children():
        child.kill()
        child.join()
    user.pick("Dundee")
    assert (user.score(0).title.split()[0], user.message) == ("Dundee", "")


def test_an_unexpected_error_is_logged_and_shown_briefly(user, monkeypatch, capsys):
    def fail(*_):
        raise ZeroDivisionError("far\ntoo long " * 100)

    user.harmonise()
    scores = [user.score(row) for row in range(3)]
    monkeypatch.setattr("mvs_studio.state.work.harmonise", fail)
    user.command("Another")
    assert "ZeroDivisionError: far too long" in user.message and len(user.message) < 400
    assert "in fail" in (data_folder() / "errors.log").read_text("utf-8")
    user.command("Undo")
    assert [user.score(row) for row in range(3)] == scores
    monkeypatch.setattr("mvs_studio.cli.info.run", fail)
    assert main(["info", "St Anne"]) == 1
    assert len(capsys.readouterr().err.splitlines()) == 1
