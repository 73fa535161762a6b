import random
from dataclasses import replace

import numpy as np
import pytest

from making import random_tune
from mvs_engine.api import Settings, analyse, harmonise, load_model
from mvs_engine.engraving import engraver
from mvs_engine.engraving.engraver import engrave
from mvs_engine.engraving.mei import Row, captions_for
from mvs_engine.engraving.rendering import SPACE
from mvs_engine.engraving.stretches import stretch_of
from mvs_engine.music.notation import CLOSED_SCORE


def rows_of(score, dialect):
    return [Row(score, CLOSED_SCORE, *captions_for(score, analyse(score), dialect), verses=1), Row(score, ((0,),))]


def on_their_staves(engraving):
    staves = {(0, 0): 0, (0, 1): 0, (0, 2): 1, (0, 3): 1, (1, 0): 2}
    return {head[:3]: (head.x, head.y - engraving.staves[staves[head[:2]]]) for head in engraving.heads}


@pytest.mark.parametrize("seed", range(8))
def test_a_line_joined_from_stretches_is_the_line_engraved_whole(bach, monkeypatch, seed):
    tune, chance = random_tune(seed, bars=18), random.Random(seed)
    melody = tuple(note._replace(words=(chance.choice(["la", "glo-", ""]),)) for note in tune.melody)
    bars = [replace(bar, signature=bar.signature + (place >= 8)) for place, bar in enumerate(tune.bars)]
    bars[11:13] = replace(bars[11], ending="1", barline="repeat"), replace(bars[12], ending="2")
    tune = replace(tune, voices=(melody, (), (), ()), bars=tuple(bars))
    rows = rows_of(harmonise(tune, load_model("v2"), bach, Settings("sample")).score, ("uk", "figures")[seed % 2])
    joined = engrave(rows)
    monkeypatch.setattr(engraver, "STRETCH_BARS", 1000)
    whole = engrave(rows)
    ours, theirs = on_their_staves(joined), on_their_staves(whole)
    assert ours.keys() == theirs.keys()
    assert np.allclose([ours[note] for note in theirs], list(theirs.values()), rtol=0.01, atol=2)
    # Verovio may widen a bar a little for a syllable or label that lies some bars back.
    assert np.allclose(np.diff(joined.barlines), np.diff(whole.barlines), atol=SPACE)
    assert joined.height == pytest.approx(whole.height, rel=0.1)
    for shape in (b"<use", b"<text", b" C"):
        counts = [sum(tile.svg.split(b"</defs>")[1].count(shape) for tile in one.tiles) for one in (joined, whole)]
        assert counts[0] == counts[1]


def test_a_changed_note_is_engraved_with_its_neighbours_alone():
    tune = random_tune(2, "4/4", bars=80)
    engrave([Row(tune)])
    before, (first, note, *rest) = stretch_of.cache_info().misses, tune.melody
    changed = note._replace(pitch=note.pitch.moved(12))
    engraving = engrave([Row(replace(tune, voices=((first, changed, *rest), (), (), ())))])
    assert stretch_of.cache_info().misses == before + 1
    assert len(engraving.barlines) == len(tune.bars)
