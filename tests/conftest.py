import os
from pathlib import Path

import pytest

# Set before Qt or the engine is imported. The user's own cache is left alone.
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["MVS_CACHE"] = str(Path(__file__).parents[1] / ".cache")


@pytest.fixture(autouse=True)
def own_things(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("MVS_DATA", str(tmp_path_factory.mktemp("data")))


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the folder of shared data is not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def bach():
    from mvs_engine.corpus import load_corpus

    return load_corpus()


@pytest.fixture(scope="session")
def tunes():
    from mvs_engine.music.hymn_tunes import hymn_tunes

    return hymn_tunes()
