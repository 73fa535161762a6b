import pytest

from fuzzing import PARSERS, Fuzzer
from making import first_pieces
from mvs_engine.api import InputError, read_score


@pytest.mark.parametrize("parser", PARSERS)
def test_damaged_input_works_or_is_refused(bach, tmp_path, parser):
    fuzzer = Fuzzer(tmp_path, first_pieces(bach, 6))
    assert {fuzzer.accepts(parser, seed) for seed in range(1000 if parser == "notation" else 40)} == {True, False}


def test_a_kern_note_that_cannot_be_read_is_not_skipped(tmp_path):
    (tmp_path / "tune.krn").write_text("**kern\n*M4/4\n4c\n44\n4e\n4f\n*-\n")
    with pytest.raises(InputError, match="44"):
        read_score(tmp_path / "tune.krn")
