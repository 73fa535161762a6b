"""What each viewpoint said."""

from html import escape
from itertools import groupby

import numpy as np
from PySide6.QtCore import QEvent
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QTreeWidgetItem

from mvs_engine.explanation.decisions import LEARNT, Decision, Opinion
from mvs_engine.explanation.passages import notes_seen
from mvs_engine.explanation.sentences import percent
from mvs_engine.words import counted
from mvs_studio.inspector.page import Bench, Page, Subject, task_words
from mvs_studio.panels.widgets import VALUE, bold, choice, down, entry, label, offer, table, wrapped

HEADINGS = {
    "Memory": "Long-term: the corpus, and this piece so far. Short-term: this piece so far, alone.",
    "Weight": "Its share of the final mean. The surer a viewpoint is, the more it gets.",
    "Context": "How many chords before this one matched something heard before",
    "Count": "How often this choice followed that context, out of all the choices that did",
    "Said": "The probability that it gave this choice",
}


class ViewpointsPage(Page):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.task = choice("Decision", {}, lambda _: self._show())
        self.table = table("Viewpoints", list(HEADINGS), stretch=0)
        for column, tip in enumerate(HEADINGS.values()):
            self.table.headerItem().setToolTip(column, tip)
        self.table.setMouseTracking(True)
        self.table.setIndentation(8)
        self.table.setAlternatingRowColors(False)
        self.sum = label(wrap=True)
        self.setLayout(down(self.task, self.table, self.sum, margin=2))
        self.table.itemEntered.connect(self._light)
        self.table.currentItemChanged.connect(self._light)

    @property
    def decision(self) -> Decision | None:
        return self.subject.explanation.decisions[self.task.currentIndex()] if self.subject else None

    def fill(self, subject: Subject) -> None:
        options = {
            str(d.task): f"{task_words(d.task)} ({d.task.attribute}), {percent(d.probability)}"
            for d in subject.explanation.decisions
        }
        first = next((task for task in options if task.endswith("Pitch")), "")
        offer(self.task, options, self.task.currentData() if self.task.currentData() in options else first)
        self._show()

    def _show(self) -> None:
        self.table.clear()
        if not (decision := self.decision):
            return
        evidence = decision.evidence()
        for judgement in decision.judgements:
            shares = _share(judgement.weight), _share(judgement.probabilities[decision.chosen])
            self._group(
                evidence[judgement.name], judgement.name, "", [entry(["network", shares[0], "", "", shares[1]])]
            )
        ranked = sorted(
            enumerate(decision.opinions), key=lambda pair: (-evidence[pair[1].viewpoint], str(pair[1].viewpoint))
        )
        for viewpoint, opinions in groupby(ranked, key=lambda pair: pair[1].viewpoint):
            lines = [_line(number, opinion, decision.chosen) for number, opinion in opinions]
            self._group(evidence[viewpoint], viewpoint.words, viewpoint.printed, lines)
        self.table.expandAll()
        self.sum.setText(_working(decision))

    def _group(self, bits: float, words: str, notation: str, lines: list[QTreeWidgetItem]) -> None:
        heading = entry([wrapped(f"{bits:+.2f} bits: {words}", 46)])
        heading.setFont(0, bold(self))
        heading.setToolTip(0, f"<p>{escape(words)}<br>{notation}")
        heading.addChildren(lines)
        self.table.addTopLevelItem(heading)
        heading.setFirstColumnSpanned(True)

    def _light(self, item: QTreeWidgetItem | None) -> None:
        if item and (decision := self.decision) and (number := (item.child(0) or item).data(0, VALUE)) is not None:
            opinion = decision.opinions[number]
            self.ask(
                lambda explainer: notes_seen(explainer.reading, decision, opinion.viewpoint, opinion.order),
                self.bench.view.light,
            )
        else:
            self._darken()

    def _darken(self) -> None:
        self.jobs.cancel(self)
        self.bench.view.light(())

    def leaveEvent(self, event: QEvent) -> None:
        self._darken()

    def hideEvent(self, event: QHideEvent) -> None:
        self._darken()


def _share(share: float) -> str:
    """A network may give an adviser a weight below zero."""
    return ("−" if share <= -0.001 else "") + percent(abs(share)).replace("under ", "<")


def _line(number: int, opinion: Opinion, chosen: int) -> QTreeWidgetItem:
    probability, heard = float(opinion.probabilities[chosen]), opinion.order >= 0
    if opinion.memory == LEARNT:
        return entry([LEARNT, "", "", "", _share(probability)], [number, opinion.weight, None, None, probability])
    count = f"{opinion.counts[opinion.order, chosen]}/{opinion.totals[opinion.order]}" if heard else "–"
    shares = _share(opinion.weight), _share(probability)
    item = entry(
        [opinion.memory, shares[0], str(opinion.order) if heard else "none", count, shares[1]],
        [number, opinion.weight, opinion.order, None, probability],
    )
    backing_off = (
        f"After {counted(order, 'chord')}: {opinion.counts[order, chosen]} in {opinion.totals[order]}"
        for order in range(opinion.order, -1, -1)
    )
    item.setToolTip(3, "\n".join(backing_off))
    return item


def _working(decision: Decision) -> str:
    size = len(decision.values)
    silent = f" {counted(len(decision.silent), 'other viewpoint')} had nothing to go on here." * bool(decision.silent)
    if not decision.speakers:
        return (
            "There was only one choice."
            if size == 1
            else f"No viewpoint is defined here, so all {size} choices were equal."
        )
    if not decision.opinions and len(decision.judgements) == 1:
        return f"The network gave it {decision.probability:.4g}, among {size} choices."
    if not decision.geometric:
        return f"The weighted mean is {decision.probability:.4g}, among {size} choices.{silent}"
    means = np.prod([speaker.probabilities**speaker.weight for speaker in decision.speakers], axis=0)
    if any(opinion.memory == LEARNT for opinion in decision.opinions):
        total = f"{np.log2(decision.probability):.2f}: a probability of {decision.probability:.4g}"
        return f"A blind guess among {size} is {-np.log2(size):.2f} bits. With the bits above, that makes {total}."
    quotient = f"{means[decision.chosen]:.4g} ÷ {means.sum():.4g} = {decision.probability:.4g}"
    return f"Weighted geometric mean ÷ its sum over all {size} choices: {quotient}.{silent}"
