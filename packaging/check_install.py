"""Install the project into a clean environment outside the checkout, and have its window harmonise a built-in tune.

`wheel` builds one and installs that. `git` installs the last commit from its file URL.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# Runs the installed entry point, and clicks as a user would.
FIRST_LESSON = """
import importlib.util
from importlib.metadata import entry_points
from PySide6.QtCore import QTimer
from mvs_studio.window import Window

def step(window):
    rows = window.studio.document.rows
    if not rows:
        window.picker.search.returnPressed.emit()
    elif not window.studio.document.versions:
        window.main_bar.harmonise.click()
    elif not window.studio.jobs.running:
        shown = [all(row.score.voices) for row in window.view.sheet.shown]
        print(rows[0].score.title, shown, window.messages.text.text())
        assert not importlib.util.find_spec("jax")
        window.leave()
        return
    QTimer.singleShot(200, lambda: step(window))

if __name__ == "__main__":
    Window.show = lambda window, show=Window.show: (show(window), QTimer.singleShot(0, lambda: step(window)))
    entry_points(group="gui_scripts")["mvs-studio"].load()()
"""


def check(way):
    with tempfile.TemporaryDirectory() as folder:

        def run(*command, **options):
            return subprocess.run(command, cwd=folder, check=True, timeout=400, text=True, **options)

        run("uv", "venv", "--quiet", "--python", sys.executable, "clean")
        python = Path(folder, "clean", "Scripts/python.exe" if os.name == "nt" else "bin/python")
        if way == "wheel":
            run("uv", "build", "--quiet", "--wheel", "--out-dir", folder, ROOT)
        source = next(Path(folder).glob("*.whl")) if way == "wheel" else f"git+{ROOT.as_uri()}"
        run("uv", "pip", "install", "--quiet", "--python", python, source)
        Path(folder, "lesson.py").write_text(FIRST_LESSON, "utf-8")
        own = {"MVS_CACHE": f"{folder}/cache", "MVS_DATA": f"{folder}/data", "QT_QPA_PLATFORM": "offscreen"}
        printed = run(python, "-I", "lesson.py", env=os.environ | own, stdout=subprocess.PIPE).stdout
        errors = "".join(log.read_text("utf-8") for log in Path(folder, "data").glob("errors.log"))
    print(f"From {way}: {printed.strip()}")
    assert "[True, True, True]" in printed and not errors, errors


if __name__ == "__main__":
    for way in sys.argv[1:] or ("wheel", "git"):
        check(way)
