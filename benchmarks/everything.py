"""Each feature through the Python functions, the command line and the window, on three lengths and two corpora.

Then come the times of starting up. It needs a display, and takes about 11 minutes.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from commands import MVS, seconds, timed
from medleys import medley
from mvs_engine import api
from mvs_engine.corpus import cache
from mvs_studio.app import share_the_interpreter
from mvs_studio.state import edits
from mvs_studio.state.document import Selection
from scaling import tenfold
from starting import starting
from window_speed import Driver

BARS = (4, 16, 500)


def tenfold_source(folder):
    """A folder that the cache already knows as the chorales in ten keys, which saves writing 3,560 files."""
    (folder := Path(folder, "tenfold").resolve()).mkdir()
    api.write_score(api.hymn_tunes()["St Anne"], file := folder / "mark.musicxml")
    cache.remember(f"tenfold {folder}", cache.stamp([file]), replace(tenfold(api.load_corpus()), name="tenfold"))
    return str(folder)


def on_a_tune(folder, source, bars, user):
    """For each feature: its name, its call, its command's arguments, and what is done in the window."""
    corpus, blend, window = api.load_corpus(source), api.load_model("blend"), user.window
    tune, bare, full, out = medley(bars), *(Path(folder, f"{name}.musicxml") for name in ("bare", "full", "out"))
    score, style, actions = api.harmonise(tune, blend, corpus).score, ("--corpus", source), window.menus.actions
    last_notes = score.melody[score.phrase_ends[0] - 2].onset, score.melody[score.phrase_ends[0]].end
    for own, path in ((tune, bare), (score, full)):
        api.write_score(own, path)

    def ask():
        user.studio.select(Selection(0, *last_notes))
        actions["Ask the corpus"].trigger()

    def change_a_note():
        window.writer.start()
        QTest.keySequence(window.view, "Up")
        window.writer.stop()

    def export():
        actions["Export the highlighted row"].trigger()
        user.name_file(Path(folder, f"window {bars}.pdf"), "PDF, A4 (*.pdf)")

    def worksheet():
        actions["Make a worksheet"].trigger()
        user.settle()
        window.worksheets.save.click()
        user.name_file(Path(folder, f"sheet {bars}.pdf"))
        window.worksheets.close()

    harmonise, explain = ("harmonise", bare, "-o", out, *style), ("explain", full, *style)
    yield "open", lambda: api.read_score(bare), ("info", bare), lambda: window.files.open_path(bare)
    yield "harmonise", lambda: api.harmonise(tune, blend, corpus), harmonise, actions["Harmonise"].trigger
    yield "explain", lambda: api.Explainer(score, blend, corpus).explain(5), explain, lambda: user.click(0, 5)
    yield "ask", lambda: api.ask_corpus(score, *last_notes, corpus), None, ask
    yield "mark", lambda: api.mark([full], corpus), ("mark", full, *style), lambda: window.marking.open([full])
    yield "change a note", None, None, change_a_note
    if source == "bach":
        pdf, sheet = out.with_suffix(".pdf"), ("worksheet", full, "-o", out.with_suffix(".pdf"))
        printing = "harmonise", full, "--keep", "ATB", "-o", pdf
        yield "check", lambda: api.check(score), ("check", full), actions["Faults panel"].trigger
        yield "PDF", lambda: api.write_score(score, pdf, labels="uk"), printing, export
        yield "worksheet", lambda: api.make_worksheet(score).write(pdf), sheet, worksheet
    else:
        classifier = api.Classifier(api.load_model("v0"), [api.load_corpus(), corpus])
        classify = "classify", bare, "--corpus", "bach", *style
        yield "classify", lambda: classifier.bits(tune), classify, window.workbench.classifier.ask.click


def on_a_corpus(folder, source, user):
    """The same, for those that need no tune."""
    corpus, bench, style = api.load_corpus(source), user.window.workbench, ("--corpus", source)
    v0, v3, fnn = map(api.load_model, ("v0", "v3", "fnn"))
    plan = api.Plan(tasks=("S Duration",), halt=0.05)

    def evaluate():
        bench.draft.start_from(v0)  # Or the editor would measure the model before it too.
        bench.draft.start_from(v3)

    def select():
        bench.draft.start_from(v0)
        bench.selector.tasks.setCurrentText(*plan.tasks)
        bench.selector.fields.controls["halt"].setValue(plan.halt)
        bench.selector.start.click()

    def train():
        bench.trainer.design.setCurrentText(fnn.title)
        bench.trainer.design.activated.emit(bench.trainer.design.currentIndex())
        bench.trainer.texts["patience"].setText("2")
        bench.trainer.start.click()

    selecting = "select", "--model", "v0", "--task", *plan.tasks, "--halt", str(plan.halt), "-o", folder, *style
    training = "train", "--model", "fnn", "--patience", "2", "-o", folder, *style
    composing = "compose", "-o", folder, *style
    yield "compose", lambda: api.compose(api.Form(), v0, corpus), composing, user.window.composer.go.click
    yield "evaluate", lambda: api.evaluate(v3, corpus), ("evaluate", *style), evaluate
    yield "select", lambda: api.select(v0, corpus, plan), selecting, select
    yield "train", lambda: api.train(fnn, corpus, {"patience": [2]}), training, train


def table(folder, user):
    def report(source, size, features):
        for name, call, command, act in features:
            times = call and seconds(call), command and timed(MVS, *command, "--json").wall
            times += (seconds(lambda act=act: (act(), user.settle())),)
            print(Path(source).name, size, name, *(f"{t:.3f}" if t else "–" for t in times), sep=" | ", flush=True)

    user.studio.before_leaving = lambda leave: leave()
    user.studio.said.connect(lambda message, trouble: trouble and print(f"The window complained: {message}"))
    user.studio.edit("", lambda document: edits.with_models(document, [api.load_model("blend")]))
    print("corpus | bars | feature | Python | command | window")
    for source in ("bach", tenfold_source(folder)):
        user.studio.edit("", lambda document, own=source: edits.with_corpus(replace(document, versions=()), (own,)))
        for bars in BARS:
            user.settle()
            report(source, bars, on_a_tune(folder, source, bars, user))
        report(source, "–", on_a_corpus(folder, source, user))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        share_the_interpreter()
        application = QApplication([])
        table(name, driver := Driver())
        driver.window.leave()
        starting(name)
