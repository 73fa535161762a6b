"""Messages and progress, in bars that never block."""

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from mvs_studio import theme
from mvs_studio.panels.widgets import across, button, having, label
from mvs_studio.state.studio import Studio


class MessageBar(QFrame):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.hide()
        self.trouble = False
        self.text = label(wrap=True)
        self.text.setAccessibleName("Message")
        layout = across(self.text, button("Dismiss", self.hide))
        layout.setStretch(0, 1)
        layout.setContentsMargins(8, 2, 4, 2)
        self.setLayout(layout)
        studio.said.connect(self.say)
        studio.history.indexChanged.connect(self.hide)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.faded(theme.FAULT if self.trouble else theme.SELECTION, 0.2))

    def say(self, message: str, trouble: bool) -> None:
        self.text.setText(f"⚠ {message}" if trouble else message)
        self.trouble = trouble
        self.update()
        self.setVisible(bool(message))


class ProgressView(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__(visible=False)
        self._jobs = studio.jobs
        self.text, self.bar = label(), having(QProgressBar(), maximumWidth=140, textVisible=False, maximum=1000)
        self.bar.setAccessibleName("Progress")
        self.cancel = button("Cancel", studio.cancel)
        layout = across(None, self.text, self.bar, self.cancel, None)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        studio.jobs.changed.connect(self._refresh)

    def _refresh(self) -> None:
        working = [job for job in self._jobs.running.values() if job.activity]
        self.setVisible(bool(working))
        if working:
            self.text.setText(f"{working[0].activity}…")
            self.bar.setValue(round(1000 * sum(job.share for job in working) / len(working)))
