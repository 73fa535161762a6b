import numpy as np
import pytest

from mvs_engine.api import typed_score
from mvs_engine.sound.performance import Manner, perform
from mvs_engine.sound.synthesis import RATE, render

SCORE = typed_score("A4:2^ C5:2", "", "", "A2:2 F3:2")


def loudest(samples):
    return np.abs(np.fft.rfft(samples[:, 0])).argmax() * RATE / len(samples)


@pytest.mark.parametrize("instrument", ["organ", "piano"])
def test_a_voice_alone_sounds_its_own_pitch(instrument):
    for voice, hertz in (("S", 440), ("B", 110)):
        samples = render(perform(SCORE, Manner(voices=voice, instrument=instrument)), 0, RATE)
        assert loudest(samples) == pytest.approx(hertz, abs=1)


def test_tempo_and_fermatas_set_the_length():
    assert perform(SCORE, Manner(tempo=60, pauses=False)).length == 4
    assert perform(SCORE, Manner(tempo=120, pauses=True)).length == 3


def test_stretches_rendered_apart_join_exactly():
    performance = perform(SCORE, Manner())
    pieces = [render(performance, first, 1000) for first in range(0, 200_000, 1000)]
    assert (np.concatenate(pieces) == render(performance, 0, 200_000)).all()
