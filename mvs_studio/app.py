"""`mvs-studio [FILE]`"""

import argparse
import ctypes
import gc
import multiprocessing
import os
import sys
import threading
import time
from pathlib import Path

GRACE = 0.5
M_MMAP_THRESHOLD = -3


def share_the_interpreter() -> None:
    """Keep the window lively, and small, while jobs run."""
    # Python's own 5 ms would be paid for every call into Qt.
    sys.setswitchinterval(0.0002)
    # A full collection stops every thread for as long as it takes to visit all that was ever imported.
    gc.set_threshold(20_000)
    gc.freeze()
    if sys.platform == "linux":
        # Or each thread's heap would keep the largest arrays that it ever had, some 130 MB in all.
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 1 << 20)


def main() -> None:
    multiprocessing.freeze_support()
    parser = argparse.ArgumentParser(
        prog="mvs-studio", description="Harmonise hymn tunes, and see why each chord was chosen."
    )
    parser.add_argument("file", nargs="?", type=Path, help="a score or a project to open")
    options = parser.parse_args()

    # The engraving process imports this module too, and needs none of these.
    from PySide6.QtWidgets import QApplication

    from mvs_studio.launching import FileOpener, icon
    from mvs_studio.trouble import describe
    from mvs_studio.window import Window

    share_the_interpreter()
    application = QApplication(sys.argv[:1])
    application.setApplicationName("MVS Studio")
    application.setStyle("Fusion")
    application.setDesktopFileName("mvs-studio")
    application.setWindowIcon(icon())
    window = Window()
    if sys.platform == "darwin":
        application.installEventFilter(FileOpener(window))
    sys.excepthook = lambda _, error, __: window.studio.complain(describe(error))
    window.show()
    if options.file:
        window.files.open_path(options.file)
    status = application.exec()
    # Jobs stop when told, but the first compilation of the kernels cannot be interrupted.
    deadline = time.monotonic() + GRACE
    for thread in threading.enumerate():
        if thread.name.startswith("mvs-"):
            thread.join(None if thread.name.startswith("mvs-files") else max(deadline - time.monotonic(), 0))
    for child in multiprocessing.active_children():
        child.terminate()
    if any(thread.name.startswith("mvs-") for thread in threading.enumerate()):
        os._exit(status)
    sys.exit(status)
