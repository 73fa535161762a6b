import pytest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QScrollBar,
    QTabBar,
    QWidget,
)

from mvs_engine.music.score import sounding
from mvs_engine.theory.numerals import cadence_name


def test_the_first_run_hint_follows_the_user_and_does_not_come_back(user, new_user):
    guide = user.window.guide
    user.pick("Dundee")
    assert "Click Harmonise" in guide.text.text()
    user.press(user.window.main_bar.harmonise)
    assert guide.isVisible()
    assert "Click any chord" in guide.text.text()
    user.click(0, 3)
    later = new_user()
    later.pick("Dundee")
    assert not guide.isVisible()
    assert not later.window.guide.isVisible()


def test_the_lesson_on_cadences_is_clean_and_shows_what_it_says(user):
    user.command("Lesson: Cadences")
    guide, outcome = user.window.guide, user.studio.take.outcome
    assert not outcome.findings(user.studio.document.settings.book)
    for name in ("imperfect", "interrupted", "plagal", "perfect"):
        (label,) = (label for label in outcome.labels if label.end == user.studio.selection.end)
        assert cadence_name(label, "uk") == name
        assert f" {name}" in guide.text.text()
        user.press(guide.next)
    assert not user.studio.document.unsaved
    user.click(0, 23, voice=3)
    user.command("Write notes")
    user.type("7 A")
    assert cadence_name(user.studio.take.outcome.labels[-1], "uk") == "interrupted"


def test_the_lesson_on_the_bass_has_one_bass_and_one_cadence_until_it_is_unlocked(user):
    user.command("Lesson: Why the bass comes first")
    assert len({user.score(row).voices[3] for row in range(3)}) == 1
    for row in user.window.view.sheet.rows:
        assert (user.score(0).melody[7].onset, "perfect") in row.above
    user.command("Unlock all")
    user.command("Another")
    assert len({user.score(row).voices[3] for row in range(3)}) == 3


def test_the_lesson_on_surprise_points_at_the_peak(user):
    user.command("Lesson: What surprise measures")
    user.press(user.window.guide.next)
    user.press(user.window.guide.next)
    profile = user.studio.take.profile
    surprise, entropy = profile.surprise.sum(axis=0), profile.entropy.sum(axis=0)
    assert profile.ticks[peak := surprise.argmax()] == user.studio.selection.start
    assert str(sounding(user.score(0).melody, user.studio.selection.start).pitch) == "F5"
    assert entropy.argmax() != peak
    assert surprise[14:].sum() < surprise[:7].sum()


@pytest.mark.parametrize(
    ("command", "window", "words", "shown", "hidden"),
    [
        ("Terms", "terms", "entropy", "How uncertain a model is", "Closed score"),
        ("Terms", "terms", "fifths", "The voices move from one perfect fifth", "Seed"),
        ("Keys", "shortcuts", "vote", "Count a vote", "Harmonise"),
        ("Keys", "shortcuts", "ctrl+r", "Another", "Respell"),
    ],
)
def test_terms_and_keys_can_be_looked_up(user, command, window, words, shown, hidden):
    user.command(command)
    reference = getattr(user.window, window)
    user.bot.keyClicks(reference.search, words)
    assert shown in reference.text.toPlainText()
    assert hidden not in reference.text.toPlainText()


def test_every_control_has_a_name(user):
    user.harmonise("Southwell")
    for name in ("workbench", "composer", "worksheets", "marking", "projector", "terms"):
        getattr(user.window, name)
    kinds = QAbstractButton, QAbstractItemView, QAbstractSlider, QAbstractSpinBox, QComboBox, QLineEdit

    def is_part(widget):
        """Of a control that has the name."""
        parent = widget.parentWidget()
        return bool(parent) and (isinstance(parent, (*kinds, QTabBar)) or is_part(parent))

    nameless = [
        (type(widget.parentWidget()).__name__, type(widget).__name__)
        for widget in user.window.findChildren(QWidget)
        if isinstance(widget, kinds) and not isinstance(widget, QScrollBar | QHeaderView)
        if not is_part(widget) and not widget.objectName().startswith("qt_")
        if not widget.accessibleName() and not (isinstance(widget, QAbstractButton) and widget.text())
    ]
    assert not nameless


def test_layout_and_preferences_are_remembered(user, new_user):
    for command in ("US numerals (I6, V4/3)", "Piano", "Words", "Faults panel"):
        user.command(command)
    user.window.main_bar.tempo.setValue(60)
    user.window.resize(user.window.width(), 650)
    user.window.leave()
    window = new_user().window
    assert (window.view.display.dialect, window.view.display.words) == ("us", False)
    assert (window.player.manner.instrument, window.player.manner.tempo) == ("piano", 60)
    assert window.docks["Faults"].isVisible()
    assert window.height() == 650
