import pytest
from PySide6.QtCore import Qt

from mvs_engine.api import Plan, evaluate, load_corpus, load_model, select


@pytest.fixture
def corpus_source(few_chorales):
    return few_chorales


def open_bench(user):
    user.command("Edit, select, train and compare models")
    return user.window.workbench


def texts(table, column):
    return [table.topLevelItem(row).text(column) for row in range(table.topLevelItemCount())]


def test_an_edit_is_measured_undone_saved_and_set_beside_the_versions(user, corpus_source, tmp_path):
    user.pick("St Anne")
    bench = open_bench(user)
    editor, builder, corpus = bench.editor, bench.editor.builder, load_corpus(corpus_source)
    user.choose(bench.models, "Version 2")
    user.click_item(editor.tasks, 2)
    assert bench.version.text().split()[-1] == "2"
    user.click_item(builder.primitives, 4)
    assert [builder.values.item(0, column).text() for column in range(3)] == ["–", "-3", "+5"]
    user.press(builder.link)
    user.click_item(builder.primitives, 6)
    builder.voices["S"].setChecked(True)
    user.press(builder.link)
    assert builder.notation.text() == "(ScaleDegree)S * (Interval*ScaleDegree)B"
    user.press(builder.add)
    edited, before = evaluate(bench.draft.model, corpus), evaluate(load_model("v2"), corpus)
    assert bench.version.text().split()[-1] == "3"
    assert editor.total.text() == f"{edited.estimate()} bits a chord"
    assert texts(editor.tasks, 2) == ["", "", f"{edited.bits_per_chord - before.bits_per_chord:+.4f}", "", "", ""]
    user.press(bench.undo)
    assert bench.draft.model == load_model("v2")
    user.press(bench.redo)

    user.press(bench.save)
    user.name_file(tmp_path / "mine.json")
    assert load_model(tmp_path / "mine.json").stages == bench.draft.model.stages
    user.press(bench.use)
    user.press(user.window.main_bar.harmonise)
    assert [take.title for take in user.studio.document.rows][-2:] == ["Version 3", "Version 2, edited"]
    assert all(user.score(3).voices)


def test_what_is_invalid_is_explained_and_not_done(user):
    bench = open_bench(user)
    editor, builder = bench.editor, bench.editor.builder
    user.choose(bench.models, "Version 1")
    user.bot.keyClicks(builder.notation, "(Pich)B")
    assert "no viewpoint “Pich”" in builder.words.text()
    assert not builder.add.isEnabled()
    builder.notation.setText("(Metre)SATB")
    user.press(builder.add)
    assert "cannot predict Pitch" in editor.problem.text()
    user.choose(editor.domain, "full domain")
    assert "too large" in editor.problem.text()
    assert (bench.draft.model, editor.domain.currentText()) == (load_model("v1"), "augmented domain")


def test_stages_attributes_and_a_short_term_system_are_edited_and_outlive_the_window(user, new_user):
    editor = open_bench(user).editor
    user.choose(editor.stages, "Tenor, then alto and bass")
    user.choose(editor.attributes, "Pitch, Cont, Duration")
    editor.combining.controls["stm"].click()
    user.choose(editor.side, "Short-term")
    user.choose(editor.smoothing.controls["escape"], "AX")
    assert texts(editor.tasks, 0) == ["T Duration", "T Cont", "T Pitch", "AB Pitch", "AB Cont", "AB Duration"]
    system = editor.draft.model.system(editor.task)
    assert (system.escape, system.stm.escape) == ("C", "AX")
    user.window.close()
    assert open_bench(new_user()).draft.model.stages == editor.draft.model.stages


def test_a_selection_is_paused_survives_a_restart_and_ends_as_an_unbroken_one(user, new_user, corpus_source):
    bench = open_bench(user)
    user.choose(bench.models, "Version 0")
    bench.tabs.setCurrentWidget(selector := bench.selector)
    user.choose(selector.tasks, "S Pitch")
    selector.start.click()
    user.bot.waitUntil(lambda: len(selector.rounds) > 1, timeout=60_000)
    user.press(selector.start)
    assert (selector.start.text(), "Paused" in selector.status.text()) == ("Resume", True)
    user.window.close()

    bench = open_bench(user := new_user())
    bench.tabs.setCurrentWidget(selector := bench.selector)
    user.settle()
    assert (selector.start.text(), selector.table.topLevelItemCount() > 1) == ("Resume", True)
    user.press(selector.start)
    unbroken = select(load_model("v0"), load_corpus(corpus_source), Plan(tasks=("S Pitch",)))
    assert user.studio.shelf.own["Version 0, selected"].stages == bench.draft.model.stages == unbroken.model.stages
    assert selector.chart.listDataItems()[0].yData.tolist() == [played.bits for played in unbroken.rounds]
    assert "Version 0, selected" in new_user().studio.shelf.own


def test_a_cancelled_selection_is_not_offered_again(user):
    bench = open_bench(user)
    bench.tabs.setCurrentWidget(selector := bench.selector)
    selector.start.click()
    user.bot.waitUntil(lambda: len(selector.rounds) > 0, timeout=60_000)
    user.press(selector.cancel)
    bench.tabs.setCurrentIndex(0)
    bench.tabs.setCurrentWidget(selector)
    user.settle()
    assert selector.start.text() == "Select"


def test_models_are_compared_and_mixed(user, corpus_source):
    bench = open_bench(user)
    bench.tabs.setCurrentWidget(comparer := bench.comparer)
    user.settle()
    results = [evaluate(load_model(name), load_corpus(corpus_source)) for name in ("v1", "v2", "v3")]
    assert texts(comparer.table, 4) == [str(result.estimate("Pitch")) for result in results]
    (published,) = comparer.list.findItems("Version 3, as published", Qt.MatchFlag.MatchExactly)
    published.setCheckState(Qt.CheckState.Checked)
    comparer.list.setCurrentItem(published)
    user.press(comparer.mix)
    assert texts(comparer.table, 0)[-1] == "Version 3, as published+"
    assert texts(comparer.table, 5)[-1] == "best"


def test_a_melody_is_composed_explained_and_harmonised(user):
    user.command("Compose")
    composer = user.window.composer
    user.choose(composer.key, "E minor")
    user.choose(composer.metre, "3/4")
    composer.phrases.setText("6.6")
    user.press(composer.go)
    assert (str(user.score(0).key), user.score(0).phrase_ends) == ("E minor", (5, 11))
    user.click(0, 3)
    assert "Version 0 gave it" in user.window.inspector.sentences.text()
    user.press(user.window.main_bar.harmonise)
    assert all(user.score(2).voices)


def test_a_context_is_built_drawn_and_selected_as_a_later_version(user):
    bench = open_bench(user)
    editor, builder, grid = bench.editor, bench.editor.builder, bench.editor.grid
    user.choose(bench.models, "Version 2")
    user.click_item(editor.tasks, 2)
    user.click_item(builder.primitives, 4)
    user.press(builder.link)
    user.choose(builder.when, "1 back")
    user.press(builder.context)
    user.choose(builder.when, "1 ahead")
    user.press(builder.context)
    assert "only the soprano" in editor.problem.text()
    for voice, box in builder.voices.items():
        box.setChecked(voice == "S")
    user.press(builder.context)
    assert builder.notation.text() == "(Interval)B | (Interval+1)S * (Interval-1)B > (Interval-1)B"
    user.press(builder.add)

    def drawn():
        cells = ((voice, time) for voice in range(4) for time in range(grid.table.columnCount()))
        return {("SATB"[v], grid.table.horizontalHeaderItem(t).text()) for v, t in cells if grid.table.item(v, t)}

    assert drawn() == {("S", "+1"), ("B", "−1"), ("B", "now")}
    user.choose(grid.level, "Tried 2 of 3")
    assert drawn() == {("B", "−1"), ("B", "now")}
    user.choose(editor.attributes, "Cadence, Duration, Cont, Pitch")
    assert texts(editor.tasks, 0)[0] == "B Cadence" and float(texts(editor.tasks, 1)[0]) > 0

    bench.tabs.setCurrentWidget(selector := bench.selector)
    user.choose(selector.tasks, "B Cont")
    user.choose(selector.fields.controls["version"], "6")
    selector.fields.controls["halt"].setValue(1)
    user.press(selector.start)
    assert bench.version.text().split()[-1] == "6"


def test_blend_is_offered_first_and_its_features_can_be_edited(user):
    user.harmonise()
    user.window.menus.models.aboutToShow.emit()
    offered = [action.text() for action in user.window.menus.models.actions()]
    assert offered[:5] == ["Version 1", "Version 2", "Version 3", "Blend", "Research"]
    assert {"Version 4", "Version 9", "Neural", "Cadence first"} < set(offered[5:])
    user.command("Blend")
    user.click(0, 5)
    inspector = user.window.inspector
    for page in (inspector.viewpoints, inspector.passages):
        inspector.tabs.setCurrentWidget(page)
        user.settle()
    assert user.studio.take.model.title == "Blend"
    assert inspector.viewpoints.table.topLevelItemCount() > 50 and inspector.passages.passages
    bench = open_bench(user)
    user.choose(bench.models, "Blend")
    count = bench.editor.viewpoints.count()
    user.press(bench.editor.remove)
    assert len(bench.draft.model.system(bench.editor.task).features) == count - 1
    assert "The last change" in bench.editor.change.text()
