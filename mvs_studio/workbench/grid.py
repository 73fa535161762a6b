"""A viewpoint and one of its contexts, drawn as a grid of voices against time."""

from collections import defaultdict

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from mvs_engine.music import VOICES
from mvs_engine.viewpoints.notation import Term, Viewpoint
from mvs_engine.viewpoints.primitives import PRIMITIVES
from mvs_studio import theme
from mvs_studio.panels.widgets import across, bold, choice, down, having, label, offer

# A context of the viewpoint's own past is drawn this far back at most.
LONGEST = 6


class ContextGrid(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._viewpoint, self._contexts = Viewpoint(()), list[tuple[Term, ...]]()
        self.level = choice("Context", {}, lambda _: self._draw(), "The contexts, in the order in which they are tried")
        self.table = having(QTableWidget(4, 1), accessibleName="Voices against time", wordWrap=False)
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setVerticalHeaderLabels(list(VOICES))
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.horizontalHeader().setMinimumSectionSize(48)
        self.table.verticalHeader().setMinimumSectionSize(line := self.fontMetrics().height() + 2)
        self.table.verticalHeader().setDefaultSectionSize(line)
        bars = self.table.horizontalHeader(), self.table.horizontalScrollBar()
        self.table.setFixedHeight(4 * line + sum(bar.sizeHint().height() for bar in bars) + 4)
        self.table.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.setLayout(
            down(across(label("Bold is the symbol; the rest, its context"), None, self.level), self.table, margin=0)
        )

    def show_viewpoint(self, viewpoint: Viewpoint | None, order: int | None) -> None:
        """`order` is how far it looks into its own past, if it has no sequence."""
        self._viewpoint = viewpoint = viewpoint or Viewpoint(())
        past = [
            tuple(term._replace(offset=term.offset - back) for term in viewpoint.terms for back in range(1, length + 1))
            for length in range(1, 1 + min(LONGEST if order is None else order, LONGEST))
        ]
        self._contexts = [*reversed([context.terms for context in viewpoint.contexts] or past), ()]
        count = len(self._contexts)
        offer(self.level, {str(place): f"Tried {place + 1} of {count}" for place in range(count)}, "0")
        self._draw()

    def _draw(self) -> None:
        cells = defaultdict[tuple[int, int], list[Term]](list)
        for term in dict.fromkeys([*self._viewpoint.terms, *self._contexts[self.level.currentIndex()]]):
            cells[term.voice, term.offset].append(term)
        offsets = [0, *(term.offset for terms in (self._viewpoint.terms, *self._contexts) for term in terms)]
        times = range(min(*offsets, -1), max(*offsets, 1) + 1)
        self.table.clearContents()
        self.table.setColumnCount(len(times))
        self.table.setHorizontalHeaderLabels([f"{time:+}".replace("-", "−") if time else "now" for time in times])
        for (voice, offset), terms in cells.items():
            item = QTableWidgetItem(", ".join(PRIMITIVES[term.name].words for term in terms))
            item.setToolTip("\n".join(term.words for term in terms))
            item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            in_symbol = any(term in self._viewpoint.terms for term in terms)
            item.setBackground(theme.faded(theme.SELECTION, 0.45 if in_symbol else 0.15))
            item.setFont(bold(self) if in_symbol else self.font())
            self.table.setItem(voice, times.index(offset), item)
        self.table.scrollTo(self.table.model().index(0, times.index(0)), QTableWidget.ScrollHint.PositionAtCenter)
