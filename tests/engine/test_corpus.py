import shutil

import pytest

from mvs_engine.api import InputError, load_corpus, write_score
from mvs_engine.corpus import loading
from mvs_engine.music.editing import transposed


@pytest.fixture
def folder(tmp_path, bach, monkeypatch):
    monkeypatch.setenv("MVS_CACHE", str(tmp_path / "cache"))
    (tmp_path / "scores").mkdir()
    for piece in bach.pieces[:4]:
        shutil.copy(piece.path, tmp_path / "scores")
    return tmp_path / "scores"


def reads(folder):
    """Load it as a new process would, and say whether the scores themselves were read."""
    loading._loaded.pop(f"{folder.name} {folder}", None)
    steps = []
    return load_corpus(folder, lambda *step: steps.append(step)), bool(steps)


def test_the_default_corpus_has_major_and_minor_and_no_duplicates(bach):
    assert 340 < len(bach.pieces) < 371
    assert 0.3 < bach.slices["minor"].mean() < 0.7
    assert len({bach.slices["pitch"][bach.owners == index].tobytes() for index in range(len(bach.pieces))}) == len(
        bach.pieces
    )


def test_the_cache_is_used_and_rebuilds_itself(folder):
    first, was_read = reads(folder)
    assert was_read
    assert not reads(folder)[1]
    (cache,) = (folder.parent / "cache/corpora").iterdir()
    whole = cache.read_bytes()
    for damaged in (b"", whole[: len(whole) // 2], whole[:2000] + bytes(500) + whole[2500:]):
        cache.write_bytes(damaged)
        again, was_read = reads(folder)
        assert was_read
        assert (again.slices == first.slices).all()
    next(folder.iterdir()).unlink()
    assert len(reads(folder)[0].pieces) == 3


def test_bad_files_and_transposed_copies_are_left_out_with_reasons(folder, bach):
    (folder / "broken.xml").write_text("<score")
    write_score(transposed(bach.pieces[0].read(), 2), folder / "copy.musicxml")
    corpus = load_corpus(folder)
    assert len(corpus.pieces) == 4
    assert ["not well-formed" in corpus.left_out[0], "same setting" in corpus.left_out[1]] == [True, True]


def test_all_settings_of_a_tune_are_found_in_any_key_and_share_a_fold(bach):
    names = [piece.name for piece in bach.pieces]
    passion = {names.index(f"bwv244.{number}") for number in (15, 44, 54, 62)}
    assert passion <= set(bach.settings_of(transposed(bach.pieces[min(passion)].read().melody_alone(), -3)))
    assert any(passion <= set(fold) for fold in bach.folds(10))


def test_a_missing_corpus_is_named(tmp_path):
    with pytest.raises(InputError, match="nowhere: there is no such corpus"):
        load_corpus(tmp_path / "nowhere")
