import json
import re
from math import log2, prod

import pytest
from PySide6.QtCore import Qt

from mvs_engine.music.score import sounding
from mvs_studio.cli import main
from mvs_studio.panels.widgets import VALUE


def items(table):
    return [table.topLevelItem(row) for row in range(table.topLevelItemCount())]


def test_a_click_or_an_arrow_explains_a_chord_with_the_command_lines_numbers(user, capsys):
    user.harmonise()
    main(["explain", "St Anne", "--model", "v2", "--json"])
    theirs, inspector = json.loads(capsys.readouterr().out)["chords"], user.window.inspector
    user.click(0, 0)
    user.key(Qt.Key.Key_Down)
    for chord in theirs[:6]:
        assert f"surprise {chord['surprise']:.2f} bits, entropy {chord['entropy']:.2f}" in inspector.heading.text()
        assert inspector.sentences.text() == " ".join(chord["sentences"])
        ours = inspector.subject.explanation.alternatives
        assert [a.probability for a in ours] == pytest.approx([a["probability"] for a in chord["alternatives"]])
        assert len({head.onset for head in inspector.alternatives.strip.engraving.heads}) == len(ours)
        user.key(Qt.Key.Key_Right)


def test_the_numbers_on_display_give_the_final_probability(user):
    user.harmonise()
    user.click(2, 4)
    inspector, page, product = user.window.inspector, user.window.inspector.viewpoints, 1
    inspector.tabs.setCurrentWidget(page)
    for index, decision in enumerate(inspector.subject.explanation.decisions):
        user.choose(page.task, page.task.itemText(index))
        lines = [heading.child(row) for heading in items(page.table) for row in range(heading.childCount())]
        if lines:
            mean, total, final = map(
                float, re.search(r"(\S+) ÷ (\S+) = ([\d.e-]+\d|\d)", page.sum.text().split(":")[1]).groups()
            )
            assert prod(line.data(4, VALUE) ** line.data(1, VALUE) for line in lines) == pytest.approx(mean, rel=1e-3)
            assert (mean / total, final) == pytest.approx((decision.probability,) * 2, rel=2e-3)
        product *= decision.probability
    assert product == pytest.approx(inspector.subject.explanation.chosen.probability, rel=1e-6)
    page.table.itemEntered.emit(items(page.table)[0], 0)
    user.settle()
    assert max(time for _, time in user.window.view.lit) == user.studio.selection.start


def test_an_alternative_plays_is_questioned_and_is_taken(user):
    user.harmonise()
    user.click(2, 10)
    inspector, before, time = user.window.inspector, user.score(2), user.studio.selection.start
    row, other = next((row, a) for row, a in enumerate(inspector.subject.explanation.alternatives) if not a.chosen)
    user.click_item(inspector.alternatives.list, row)
    assert {pitch.midi for pitch in other.pitches} <= set(user.window.player.performance.pitches)
    user.press(inspector.alternatives.why_not)
    bits = sum(item.data(0, VALUE) for item in items(inspector.why_not.table))
    assert bits == pytest.approx(log2(inspector.subject.explanation.chosen.probability / other.probability), abs=1e-6)
    user.press(inspector.why_not.use)
    after = user.score(2)
    assert tuple(sounding(voice, time).pitch for voice in after.voices) == other.pitches
    assert [[n for n in v if n.end < time] for v in after.voices] == [
        [n for n in v if n.end < time] for v in before.voices
    ]
    assert (all(user.studio.document.locks[1:]), inspector.subject.explanation.chosen.verdict) == (True, "locked")


def test_a_typed_chord_is_compared_or_refused(user):
    user.harmonise()
    user.click(0, 0)
    page = user.window.inspector.why_not
    user.window.inspector.tabs.setCurrentWidget(page)
    for typed, answer in (("g2 b3 d4", "This chord (V) has"), ("H3 C4 E4", "is not a pitch"), ("C3", "Type the bass")):
        page.notes.setText(typed)
        user.bot.keyClick(page.notes, Qt.Key.Key_Return)
        user.settle()
        assert answer in page.result.text()


def test_a_chorale_cites_other_tunes_and_says_so(user):
    user.pick("Aus meines Herzens")
    user.click(0, 6)
    page = user.window.inspector.passages
    user.window.inspector.tabs.setCurrentWidget(page)
    user.settle()
    assert "left out" in user.window.inspector.sentences.text()
    assert re.fullmatch(r"(?!Aus meines).+ \(BWV .+\), bar \d+", page.list.item(0).text())
    assert page.strip.engraving.heads
    user.click_item(page.list, 0)
    assert len(user.window.player.performance.pitches) == sum(map(len, page.passages[0].score.voices))
