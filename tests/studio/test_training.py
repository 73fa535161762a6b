import numpy as np
import pytest
from PySide6.QtCore import Qt

from mvs_engine.api import Classifier, load_corpus, load_model


@pytest.fixture
def corpus_source(few_chorales):
    return few_chorales


def page(user, name):
    user.command("Edit, select, train and compare models")
    user.window.workbench.tabs.setCurrentWidget(found := getattr(user.window.workbench, name))
    user.settle()
    return found


def test_a_network_is_trained_read_beside_version_0_explained_and_kept(user, new_user, tmp_path):
    user.pick("St Anne")
    trainer = page(user, "trainer")
    for name, text in {"hidden": "12", "rate": "0.00001, 0.02", "patience": "a few"}.items():
        trainer.texts[name].setText(text)
    user.press(trainer.start)
    assert "Patience must be numbers" in trainer.status.text()
    trainer.texts["patience"].setText("2")
    user.bot.mouseClick(trainer.start, Qt.MouseButton.LeftButton)
    user.bot.waitUntil(lambda: bool(trainer.chart.listDataItems()), timeout=60_000)
    user.press(trainer.cancel)
    assert (trainer.status.text(), trainer.trained, trainer.use.isEnabled()) == ("Cancelled.", None, False)
    user.press(trainer.start)
    assert trainer.table.topLevelItem(1).text(0) == "2: rtdrbm, rate 0.02 (kept)"
    user.press(trainer.save)
    user.name_file(tmp_path / "mine")
    assert load_model(tmp_path / "mine.npz").stages == trainer.trained.stages

    user.press(trainer.use)
    assert [take.model.title for take in user.studio.document.rows] == [trainer.trained.title, "Version 0"]
    assert all(len(take.profile.ticks) == 28 for take in user.studio.document.rows)
    user.click(0, 9)
    inspector = user.window.inspector
    inspector.tabs.setCurrentWidget(inspector.viewpoints)
    assert "bits: recurrent temporal" in inspector.viewpoints.table.topLevelItem(0).text(0)
    inspector.tabs.setCurrentWidget(inspector.earlier)
    user.settle()
    assert inspector.earlier.table.topLevelItemCount() == 9
    assert (0, user.score(0).melody[8].onset) in user.window.view.lit
    user.click(1, 9)
    assert not inspector.tabs.isTabVisible(inspector.tabs.indexOf(inspector.earlier))

    user.file_dialog("Save the project", tmp_path / "work.mvs")
    user.window.workbench.close()
    again = new_user()
    assert trainer.trained in again.studio.shelf.own.values()
    again.file_dialog("Open", tmp_path / "work.mvs")
    assert again.studio.document.own.model == trainer.trained
    again.command("Compose")
    again.choose(again.window.composer.model, f"{trainer.trained.title}: a melody")
    again.press(again.window.composer.go)
    assert again.score(0).title.startswith("8.6.8.6")


def test_a_tune_is_set_against_each_style(user, corpus_source):
    user.pick("St Anne")
    classifier = page(user, "classifier")
    user.press(classifier.ask)
    corpora = [load_corpus(), load_corpus(corpus_source)]
    bits = Classifier(load_model("v0"), corpora).bits(user.studio.document.tune)
    assert classifier.verdict.text() == f"{user.score(0).title} sounds most like {corpora[bits.argmin()].name}."
    user.press(classifier.test)
    counts = np.array([[int(classifier.matrix.topLevelItem(row).text(own)) for own in (1, 2)] for row in (0, 1)])
    assert counts.sum(axis=1).tolist() == [len(corpus.pieces) for corpus in corpora]
