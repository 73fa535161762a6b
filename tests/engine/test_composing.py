import random
from itertools import pairwise

import pytest

from making import METRES, notes_of, spans
from mvs_engine.api import (
    Form,
    InputError,
    Key,
    Metre,
    Settings,
    compose,
    harmonise,
    load_model,
    read_score,
    write_score,
)
from mvs_engine.generation.composing import phrase_lengths


@pytest.mark.parametrize("seed", range(len(METRES)))
def test_a_melody_has_the_form_asked_for_and_can_be_harmonised(bach, tmp_path, seed):
    chance, metre = random.Random(seed), Metre.named(METRES[seed])
    key = Key(chance.randint(-3, 5), chance.choice(["major", "minor"]))
    form = Form(key, metre, chance.randint(1, metre.length // metre.beat), tuple(chance.choices(range(2, 11), k=3)))
    tune = compose(form, load_model("v0"), bach, Settings(seed=seed))
    openings = [0, *(end + 1 for end in tune.phrase_ends)]
    assert tuple(b - a for a, b in pairwise(openings)) == form.phrases
    assert {tune.place(tune.melody[index].onset)[1] for index in openings[:-1]} == {form.start}
    assert (tune.key, tune.bars[0].metre, tune.melody[-1].pitch.fifths) == (key, metre, key.tonic)
    assert all(60 <= note.pitch.midi <= 79 for note in tune.melody)
    write_score(tune, tmp_path / "tune.musicxml")
    assert notes_of(read_score(tmp_path / "tune.musicxml")) == notes_of(tune)
    assert harmonise(tune, load_model("v2"), bach).score.melody == tune.melody


def test_the_seed_decides_the_tune(bach):
    first, again, other = (compose(Form(), load_model("v0"), bach, Settings(seed=seed)).melody for seed in (1, 1, 2))
    assert first == again != other


def test_version_1_composes_four_parts_blind(bach):
    score = compose(Form(Key.named("D minor"), phrases=(6, 6)), load_model("v1"), bach)
    assert [spans(voice) for voice in score.voices] == [spans(score.melody)] * 4
    assert (len(score.melody), score.voices[3][-1].pitch.step, score.melody[-1].pitch.step) == (12, "D", "D")
    assert len({note.pitch for note in score.melody}) > 3


def test_what_cannot_be_composed_is_named(bach):
    assert phrase_lengths("8.7.8.7 D") == (8, 7) * 4
    with pytest.raises(InputError, match="one stage"):
        compose(Form(), load_model("v2"), bach)
    with pytest.raises(InputError, match="from 1 to 3"):
        Form(metre=Metre(3, 4), start=4)
    with pytest.raises(InputError, match="phrase lengths"):
        phrase_lengths("long")
