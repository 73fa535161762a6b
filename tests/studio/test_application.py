import subprocess
import sys
from pathlib import Path

from PySide6.QtGui import QFileOpenEvent

from mvs_engine.api import write_score
from mvs_studio.launching import FileOpener, icon

# Runs the real entry point, and closes its window as soon as a harmonisation is under way.
CLOSE_IN_MID_JOB = """
from PySide6.QtWidgets import QApplication
from mvs_studio import app, window

def refresh(self, original=window.Window._refresh):
    original(self)
    if self.studio.document.tune and not self.studio.document.versions:
        self.studio.jobs.changed.connect(lambda: watch(self))
        self.main_bar.harmonise.click()

def watch(self):
    if self.isVisible() and any("Harmonising" in job.activity for job in self.studio.jobs.running.values()):
        self.hide()
        print("closing with", len([take for take in self.studio.document.rows if not take.outcome]), "unfinished")
        self.close()
        QApplication.quit()

window.Window._refresh = refresh
app.main()
"""


def test_closing_in_mid_job_exits_cleanly(tmp_path, tunes, bach):
    write_score(tunes["Aurelia"], tmp_path / "tune.mid")
    command = [sys.executable, "-u", "-c", CLOSE_IN_MID_JOB, tmp_path / "tune.mid"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    complaints = [line for line in done.stderr.splitlines() if "propagateSizeHints" not in line]
    assert (done.returncode, done.stdout, complaints) == (0, "closing with 3 unfinished\n", [])


def test_help_and_the_first_screen_wait_for_no_library_that_they_do_not_need():
    def imported(code):
        script = f"import atexit, sys; atexit.register(lambda: print(*sys.modules)); {code}"
        return set(subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split())

    slow = {"numba", "music21", "pyqtgraph", "jax", "fpdf", "joblib"}
    assert imported("import mvs_studio.window") & {*slow, "mvs_studio.window"} == {"mvs_studio.window"}
    # Two background threads that both came upon it first would break each other's import.
    assert "colorama.win32" in imported("import mvs_studio.window")
    for_help = imported("from mvs_studio.cli import main; main(['--help'])")
    assert for_help & {*slow, "numpy", "PySide6", "verovio", "usage:"} == {"usage:"}


def test_the_installed_command_leaves_with_all_its_output_and_its_status(tmp_path, tunes):
    def mvs(*arguments):
        done = subprocess.run([Path(sys.executable).with_name("mvs"), *arguments], capture_output=True, text=True)
        return done.returncode, (done.stdout.split() or [""])[0], bool(done.stderr)

    write_score(tunes["Dundee"], tune := tmp_path / "tune.musicxml")
    assert mvs("info", tune) == (0, "Dundee", False)
    assert mvs("--help") == (0, "usage:", False)
    assert mvs("info", tmp_path / "missing.mid") == (1, "", True)
    assert mvs("no-such-command") == (2, "", True)


def test_a_file_that_the_desktop_sends_is_opened(user, tunes, tmp_path):
    write_score(tunes["Dundee"], tmp_path / "tune.musicxml")
    assert FileOpener(user.window).eventFilter(user.window, QFileOpenEvent(str(tmp_path / "tune.musicxml")))
    user.settle()
    assert user.score(0).title.startswith("Dundee")
    assert not icon().pixmap(32).isNull()


def test_the_profile_fills_its_place_though_it_is_made_late(user, bach):
    user.window.files.open_path(Path(bach.pieces[0].path))
    user.settle()
    assert user.window.profile.size() == user.window.music.widget(1).size()
